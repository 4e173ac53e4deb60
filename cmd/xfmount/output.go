package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"xfmount/internal/console"
	"xfmount/internal/printable"
)

// printLine writes one line of results, with any untrusted text in it made harmless.
func printLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, printable.Line(fmt.Sprintf(format, args...)))
}

func printJSON[T any](out io.Writer, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(out, printable.JSON(text.String()))
	return err
}

// count writes "1 file" or "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// results prints a stream of results as lines, or gathers them for one JSON array.
type results[T any] struct {
	*app
	bar   *console.Progress
	print func(T)
	all   []T
	count int
}

func (r *results[T]) add(result T) error {
	if r.count++; r.json {
		r.all = append(r.all, result)
		return nil
	}
	if console.IsTerminal(r.stdout) {
		r.bar.End() // the results themselves show that work goes on
	}
	r.print(result)
	return nil
}

func (r *results[T]) finish() error {
	if r.bar.End(); r.json {
		return printJSON(r.stdout, append([]T{}, r.all...))
	}
	return nil
}
