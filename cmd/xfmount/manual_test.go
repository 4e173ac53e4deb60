package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/commands.md, and add to api/commands.txt")

const projectRoot = "../.."

var (
	codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	word      = regexp.MustCompile(`"[^"]*"|\S+`)
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(projectRoot, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func manualPages(t *testing.T) (pages []string) {
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		files, _ := filepath.Glob(filepath.Join(projectRoot, pattern))
		for _, file := range files {
			pages = append(pages, strings.TrimPrefix(filepath.ToSlash(file), projectRoot+"/"))
		}
	}
	if len(pages) == 0 {
		t.Fatal("there are no pages")
	}
	return pages
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)
	for _, page := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			if !exists(filepath.Join(projectRoot, filepath.Dir(page), match[1])) {
				t.Errorf("%s links to %s, which does not exist", page, match[1])
			}
		}
	}
}

const generatedMark = "<!-- The rest is made from the help by: go test ./cmd/xfmount -run CommandsPage -update -->\n"

func TestCommandsPageMatchesTheHelp(t *testing.T) {
	page := readPage(t, "docs/commands.md")
	written, _, _ := strings.Cut(page, generatedMark)
	want := written + generatedMark + commandReference()
	if *update {
		if err := os.WriteFile(filepath.Join(projectRoot, "docs/commands.md"), []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if page != want {
		t.Error("docs/commands.md is out of date: run this test with -update")
	}
}

func commandReference() string {
	var out bytes.Buffer
	root := (&app{}).rootCommand()
	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(sourceFlags).register(shared)
	out.WriteString("\n## Flags that most commands share\n")
	writeFlagTable(&out, func(visit func(*pflag.Flag)) {
		root.PersistentFlags().VisitAll(visit)
		shared.VisitAll(visit)
	})
	eachCommand(root, func(cmd *cobra.Command) {
		if cmd == root {
			return
		}
		text := strings.TrimSuffix(cmd.Short, ".") + "."
		if cmd.Long != "" {
			text = cmd.Long
		}
		text = strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(text)
		fmt.Fprintf(&out, "\n## %s\n\n`%s %s`\n\n%s\n\n```sh\n%s\n```\n", strings.TrimPrefix(cmd.CommandPath(), "xfmount "),
			cmd.Parent().CommandPath(), cmd.Use, text, strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
		writeFlagTable(&out, func(visit func(*pflag.Flag)) {
			cmd.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) {
				if shared.Lookup(f.Name) == nil {
					visit(f)
				}
			})
		})
	})
	return out.String()
}

func writeFlagTable(out *bytes.Buffer, visitAll func(func(*pflag.Flag))) {
	header := "\n| Flag | Meaning |\n|---|---|\n"
	visitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "false", "[]", "0", "default"}, f.DefValue) {
			usage += " (default: " + strings.Trim(f.DefValue, "[]") + ")"
		}
		cell := strings.NewReplacer("|", `\|`).Replace
		fmt.Fprintf(out, "%s| `%s` | %s |\n", header, cell(name), cell(usage))
		header = ""
	})
}
