package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestResultsGoIntoTheirRows(t *testing.T) {
	const output = `goos: linux
BenchmarkTargetDecode
BenchmarkTargetDecode-2   	       1	  5000 ns/op	         0.8500 at-least	         0.9132 ratio
BenchmarkTargetImport/small-edit-2     1	  7000 ns/op	         0.2500 at-most	         0.3000 ratio
BenchmarkTargetMemory     1	  7000 ns/op	         150.0 at-most	         61.70 ratio
BenchmarkTargetBare-2     1	  7000 ns/op
PASS
`
	before, rows, after := cutTable("# Title\n\n" + tableHead +
		"| An edit | 9 | ≤ 9 | `Import/small-edit` |\n" +
		"| Not run | 1.00 | ≥ 1 | `Other` |\n" +
		"| Decoding | | | `Decode` |\n\nThe end.\n")
	want := "# Title\n\n" + tableHead +
		"| An edit | **0.30 (miss)** | ≤ 0.25 | `Import/small-edit` |\n" +
		"| Not run | 1.00 | ≥ 1 | `Other` |\n" +
		"| Decoding | 0.91 | ≥ 0.85 | `Decode` |\n" +
		"| Memory | 62 | ≤ 150 | `Memory` |\n\nThe end.\n"
	if diff := cmp.Diff(want, before+rows.with(parseResults(output)).String()+after); diff != "" {
		t.Error(diff)
	}
}

func TestThePageHasNoRowWithoutABenchmark(t *testing.T) {
	const root = "../../../"
	text, err := os.ReadFile(root + page)
	if err != nil {
		t.Fatal(err)
	}
	packages, err := findBenchmarks(os.DirFS(root), regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	var declared []string
	for _, names := range packages {
		declared = append(declared, names...)
	}
	_, rows, _ := cutTable(string(text))
	if len(rows) == 0 {
		t.Error("the page has no table")
	}
	for _, r := range rows {
		if name, _, _ := strings.Cut(r.name, "/"); !slices.Contains(declared, name) {
			t.Errorf("there is no %s%s", prefix, name)
		}
	}
}
