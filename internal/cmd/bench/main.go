// Bench runs the benchmarks that have a target, and prints each result beside it as a Markdown table.
//
//	go run ./internal/cmd/bench [-write] [PATTERN]
//
// Run it in the repository's root. PATTERN is a regular expression for the names after
// "BenchmarkTarget". The rows take their words and order from docs/performance.md, and
// -write puts the results there. It fails if a benchmark does, but not for a miss.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	page   = "docs/performance.md"
	prefix = "BenchmarkTarget"
)

func main() {
	write := flag.Bool("write", false, "put the results into "+page)
	flag.Parse()
	if err := run(flag.Arg(0), *write); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(pattern string, write bool) error {
	text, err := os.ReadFile(page)
	if err != nil {
		return fmt.Errorf("run this in the repository's root: %w", err)
	}
	wanted, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return err
	}
	packages, err := findBenchmarks(os.DirFS("."), wanted)
	if err != nil {
		return err
	} else if len(packages) == 0 {
		return fmt.Errorf("no benchmark matches %q", pattern)
	}
	var results []result
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		output, failure := runPackage(dir, packages[dir])
		results, err = append(results, parseResults(output)...), errors.Join(err, failure)
	}
	before, rows, after := cutTable(string(text))
	rows = rows.with(results)
	fmt.Print(slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !r.fresh }))
	if write {
		err = errors.Join(err, os.WriteFile(page, []byte(before+rows.String()+after), 0o666))
	}
	return err
}

var declaration = regexp.MustCompile(`(?m)^func ` + prefix + `(\w+)\(`)

// findBenchmarks returns the wanted names by their package's folder. Reading the
// sources is far quicker than building every package's tests to ask them.
func findBenchmarks(root fs.FS, wanted *regexp.Regexp) (map[string][]string, error) {
	packages := map[string][]string{}
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, name)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			if dir := path.Dir(name); wanted.Match(match[1]) {
				packages[dir] = append(packages[dir], string(match[1]))
			}
		}
		return err
	})
	return packages, err
}

var skip = regexp.MustCompile(`(?m)^.*\n *--- SKIP.*\n`) // with the reason before it

func runPackage(dir string, names []string) (string, error) {
	began := time.Now()
	cmd := exec.Command("go", "test", "./"+dir, "-v", "-vet=off", "-run=^$", "-benchtime=1x", "-timeout=1h",
		"-bench=^"+prefix+"("+strings.Join(names, "|")+")$")
	output, err := cmd.CombinedOutput()
	fmt.Fprintf(os.Stderr, "%s: %s\n%s", dir, time.Since(began).Round(time.Second), bytes.Join(skip.FindAll(output, -1), nil))
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", dir, err, output)
	}
	return string(output), err
}
