package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// result is what one benchmark reported through package yardstick.
type result struct {
	name          string
	value, target float64
	atMost        bool
}

// resultLine matches a name, without the number of cores after it, and the pairs of value and unit.
var resultLine = regexp.MustCompile(`(?m)^` + prefix + `(\S+?)(?:-\d+)?[ \t]+\d+[ \t]+(.*)$`)

func parseResults(output string) (results []result) {
	for _, line := range resultLine.FindAllStringSubmatch(output, -1) {
		metrics := map[string]float64{}
		for fields := strings.Fields(line[2]); len(fields) >= 2; fields = fields[2:] {
			if value, err := strconv.ParseFloat(fields[0], 64); err == nil {
				metrics[fields[1]] = value
			}
		}
		for _, bound := range []string{"at-least", "at-most"} {
			if target, ok := metrics[bound]; ok {
				results = append(results, result{line[1], metrics["ratio"], target, bound == "at-most"})
			}
		}
	}
	return results
}

func (r result) cells() (value, target string) {
	digits := 2
	if r.value >= 20 {
		digits = 0
	}
	value = strconv.FormatFloat(r.value, 'f', digits, 64)
	met, sign := r.value >= r.target, "≥"
	if r.atMost {
		met, sign = r.value <= r.target, "≤"
	}
	if !met {
		value = "**" + value + " (miss)**"
	}
	return value, fmt.Sprintf("%s %g", sign, r.target)
}

const tableHead = "| Measured | Result | Target | Benchmark |\n|---|--:|--:|---|\n"

type row struct {
	measured, value, target, name string
	// fresh is set if the value is from this run.
	fresh bool
}

type table []row

// cutTable finds the table in a page. A page that has none gets it at its end.
func cutTable(text string) (before string, rows table, after string) {
	before, after, _ = strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), tableHead)
	for line := range strings.Lines(after) {
		cells := strings.Split(line, "|")
		if len(cells) != 6 {
			break
		}
		cell := func(i int) string { return strings.TrimSpace(cells[i]) }
		rows = append(rows, row{measured: cell(1), value: cell(2), target: cell(3), name: strings.Trim(cell(4), "`")})
		after = after[len(line):]
	}
	return before, rows, after
}

// with fills results in. One that has no row yet gets a new one, for its author to put words to.
func (t table) with(results []result) table {
	for _, r := range results {
		i := slices.IndexFunc(t, func(old row) bool { return old.name == r.name })
		if i < 0 {
			i, t = len(t), append(t, row{measured: r.name, name: r.name})
		}
		t[i].value, t[i].target = r.cells()
		t[i].fresh = true
	}
	return t
}

func (t table) String() string {
	var text strings.Builder
	text.WriteString(tableHead)
	for _, r := range t {
		fmt.Fprintf(&text, "| %s | %s | %s | `%s` |\n", r.measured, r.value, r.target, r.name)
	}
	return text.String()
}
