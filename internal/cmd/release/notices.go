package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"xfmount/internal/mount"
)

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)([.-].*)?$`)

// notices gathers the licences of Go and of every module that is linked for the target.
func (t target) notices() ([]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	modules, err := output(t.environment(), "go", "list", "-deps", "-f", format, mainPackage)
	if err != nil {
		return nil, err
	}
	root, err := output(nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	text.WriteString("On Windows, mounts use " + mount.WinFspNotice + "\nWinFsp is not included. These are, each under its own licence:\n")
	for _, module := range slices.Compact(slices.Sorted(strings.Lines("Go\t" + root + modules))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(module), "\t")
		licences, err := licencesIn(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintf(&text, "\n%s\n%s\n%s", name, strings.Repeat("=", len(name)), licences)
	}
	return text.Bytes(), nil
}

// licencesIn joins the licence files of a module. One without any cannot be shipped.
func licencesIn(dir string) (text []byte, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n%s\n", bytes.TrimRight(data, "\r\n"))
	}
	if text == nil {
		return nil, fmt.Errorf("%s has no licence file", dir)
	}
	return text, nil
}
