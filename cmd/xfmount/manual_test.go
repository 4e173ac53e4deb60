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

	"github.com/rogpeppe/go-internal/testscript"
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

// recipeStage is what the recipes assume: the sample mod, and a game that Steam knows of, with one mod installed.
const recipeStage = `
[!mount] skip 'no FUSE or WinFsp'
[!linux] skip 'the stand-in for Steam is laid out as on Linux'
env GAME='.home/.local/share/Steam/steamapps/common/Cyberpunk 2077'
mkdir $GAME/archive/pc/content $GAME/archive/pc/mod
cp Lantern.archive $GAME/archive/pc/content/basegame_1_engine.archive
exits 0 extract Lantern.archive -o .other --as raw,json --match en-us.json
replace .other/demo/lantern/en-us.json.json Skyline Broken
exits 0 pack .other -o Installed.archive
cp Installed.archive $GAME/archive/pc/mod/Installed.archive
mv Lantern.archive MyMod.archive
`

const steamFiles = `
-- .home/.local/share/Steam/steamapps/appmanifest_1091500.acf --
"AppState" { "installdir" "Cyberpunk 2077" }
`

// handSteps turn what a recipe's comments tell the reader to do into script.
var handSteps = map[*regexp.Regexp]string{
	regexp.MustCompile(`^# browse (\S+)$`):                     "! painted $1",
	regexp.MustCompile(`^# paint on (\S+)$`):                   "paint $1",
	regexp.MustCompile(`^# change "(.*)" to "(.*)" in (\S+)$`): "replace $3 '$1' '$2'",
	regexp.MustCompile(`^# copy (\S+) to ((\S+)/\S+)$`):        "mkdir $3\ncp $1 $2",
	regexp.MustCompile(`^# the mount is killed$`):              "end KILL any\nexits 0 unmount mnt",
}

// TestRecipes runs each recipe of the manual, and looks for the output that it shows.
func TestRecipes(t *testing.T) {
	dir := t.TempDir()
	for _, recipe := range strings.Split(readPage(t, "docs/recipes.md"), "\n## ")[1:] {
		title, _, _ := strings.Cut(recipe, "\n")
		script := recipeStage
		for _, block := range codeBlock.FindAllStringSubmatch(recipe, -1) {
			if block[1] == "text" {
				script += "shown '" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(block[2])), "\n", `\n`) + "'\n"
				continue
			}
			for line := range strings.Lines(block[2]) {
				script += scriptLine(t, strings.TrimSpace(line)) + "\n"
			}
		}
		name := strings.NewReplacer(" ", "_", ",", "").Replace(title) + ".txtar"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script+steamFiles), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	params := scriptParams(t, dir)
	params.Cmds["note"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Setenv("SHOWN", ts.Getenv("SHOWN")+ts.ReadFile("stdout"))
	}
	params.Cmds["shown"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if !regexp.MustCompile(args[0]).MatchString(ts.Getenv("SHOWN")) {
			ts.Fatalf("the commands printed:\n%s", ts.Getenv("SHOWN"))
		}
		ts.Setenv("SHOWN", "")
	}
	testscript.Run(t, params)
}

func scriptLine(t *testing.T, line string) string {
	for step, script := range handSteps {
		if step.MatchString(line) {
			return step.ReplaceAllString(line, script)
		}
	}
	command, status, expectsFailure := strings.Cut(strings.ReplaceAll(line, `"`, "'"), "# exit status ")
	args, ok := strings.CutPrefix(command, "xfmount ")
	switch {
	case !ok:
		t.Fatalf("no test can follow %q", line)
	case strings.HasPrefix(args, "mount "):
		return args
	case !expectsFailure:
		status = "0"
	}
	return "exits " + status + " " + args + "\nnote"
}

// TestShownCommandsAreValid parses every command line in the manual and in the help.
func TestShownCommandsAreValid(t *testing.T) {
	var shown strings.Builder
	for _, page := range manualPages(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(readPage(t, page), -1) {
			if block[1] != "text" {
				shown.WriteString(block[2])
			}
		}
	}
	eachCommand((&app{}).rootCommand(), func(cmd *cobra.Command) {
		if shown.WriteString(cmd.Example + "\n"); cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	})
	for line := range strings.Lines(shown.String()) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), "  ") // a remark may follow
		line, _, _ = strings.Cut(line, " > ")
		words := word.FindAllString(line, -1)
		if len(words) < 2 || words[0] != "xfmount" || words[1] == "completion" {
			continue
		}
		cmd, args, err := (&app{}).rootCommand().Find(words[1:])
		if err == nil {
			if err = cmd.ParseFlags(args); err == nil {
				err = cmd.ValidateArgs(cmd.Flags().Args())
			}
		}
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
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
