package main

import (
	"fmt"
	"html"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/cpuguy83/go-md2man/v2/md2man"
)

// completionFiles says what each shell's script is called, and where Debian keeps it.
var completionFiles = []struct{ shell, name, debianPath string }{
	{"bash", "xfmount.bash", "usr/share/bash-completion/completions/xfmount"},
	{"fish", "xfmount.fish", "usr/share/fish/vendor_completions.d/xfmount.fish"},
	{"zsh", "_xfmount", "usr/share/zsh/vendor-completions/_xfmount"},
	{"powershell", "xfmount.ps1", ""},
}

// completions asks a build for this machine for the scripts, in the order of completionFiles.
func completions() (files []file, err error) {
	host := target{runtime.GOOS, runtime.GOARCH}
	for _, c := range completionFiles {
		script, err := output(host.environment(), "go", "run", mainPackage, "completion", c.shell)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: c.name, data: []byte(script)})
	}
	return files, nil
}

// readManual reads the pages that Git tracks, so that no stray file is shipped.
func readManual() (files []file, err error) {
	list, err := output(nil, "git", "ls-files", "LICENSE", "README.md", "INSTALL.md", "docs")
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsSeq(list) {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	return files, nil
}

const manPageHead = `# XFMOUNT 1 "%s" "xfmount %s" "User Commands"

## NAME

xfmount - %s

## SYNOPSIS

**xfmount** *SOURCE*...

**xfmount** *COMMAND* [*FLAG*]... [*ARGUMENT*]...

## DESCRIPTION
`

const summary = "mount game archives as a folder, edit them, get a mod back"

var (
	link     = regexp.MustCompile(`\[([^\]]+)\]\([^)]+\)`)
	tableTop = regexp.MustCompile(`(?m)^\| (.*?) \|.*\n\|---.*\n`)
	tableRow = regexp.MustCompile(`(?m)^\| (.*?) \| (.*) \|$`)
)

// renderManPage turns the page of commands, which a test keeps equal to the program's help, into roff.
func (r release) renderManPage(commands string) []byte {
	_, body, _ := strings.Cut(commands, "\n")
	body = link.ReplaceAllString(body, "$1")
	// Tables are too wide for a terminal, so their rows become definitions.
	body = tableRow.ReplaceAllString(tableTop.ReplaceAllString(body, "${1}:\n\n"), "$1\n: $2\n")
	body = strings.ReplaceAll(body, `\|`, "|")
	page := fmt.Sprintf(manPageHead, r.date.Format(time.DateOnly), r.version, summary) + body
	return []byte(html.UnescapeString(string(md2man.Render([]byte(page)))))
}
