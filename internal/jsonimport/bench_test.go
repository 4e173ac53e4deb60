package jsonimport

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/corpus"
	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
	"xfmount/internal/jsontree"
	"xfmount/internal/yardstick"
)

type sample struct{ content, text, edited []byte }

// samples returns every eighth resource of each kind with its JSON, as served and with one number changed.
func samples(b *testing.B, o Options) (list []sample) {
	perKind := map[string]int{}
	for _, e := range corpus.Entries(b) {
		if perKind[path.Ext(e.Path)]++; e.JSON == "" || perKind[path.Ext(e.Path)]%8 != 1 {
			continue
		}
		content := e.Bytes(b)
		text := textOf(b, content, o)
		root, _ := jsontree.Parse(text)
		if numbers := editableNumbers(root, nil); len(numbers) > 0 {
			list = append(list, sample{content, []byte(text), []byte(withValue(text, numbers[len(numbers)/2], otherValue(numbers[len(numbers)/2])))})
		}
	}
	return list
}

func each(b *testing.B, list []sample, work func(sample) error) func() {
	return func() {
		for _, s := range list {
			if err := work(s); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// againstUnmarshal returns the speed of subject as a multiple of json.Unmarshal's.
func againstUnmarshal(b *testing.B, list []sample, subject func(sample) error) float64 {
	times := yardstick.OneCore(b, each(b, list, subject), each(b, list, func(s sample) error {
		var tree any
		return json.Unmarshal(s.text, &tree)
	}))
	return times.Speed()
}

// isMostlyBase64 tells textures, meshes and the like from the rest.
func isMostlyBase64(text string) bool {
	size := 0
	for line := range strings.Lines(text) {
		if strings.Contains(line[:min(len(line), 200)], `"Bytes": `) {
			size += len(line)
		}
	}
	return 2*size > len(text)
}

func creating(o Options, level compression.Level) func(sample) error {
	return func(s sample) error {
		f, err := Create(s.text, o)
		if err == nil {
			_, err = f.Save(level)
		}
		return err
	}
}

func editing(o Options) func(sample) error {
	return func(s sample) error {
		f, _, err := Patch(s.edited, s.content, nil, o)
		if err == nil {
			_, err = f.Save(compression.Default)
		}
		return err
	}
}

// BenchmarkTargetJSONToResource leaves out the compression of a new resource's buffers, which has a target of its own.
func BenchmarkTargetJSONToResource(b *testing.B) {
	o := withPack(b)
	list := samples(b, o)
	b.Run("new-uncompressed", func(b *testing.B) {
		yardstick.AtLeast(b, againstUnmarshal(b, list, creating(o, cr2w.Uncompressed)), 2)
	})
	b.Run("edit", func(b *testing.B) { yardstick.AtLeast(b, againstUnmarshal(b, list, editing(o)), 2) })
}

// BenchmarkImportByKind shows where the time of the target goes, and what compression adds.
func BenchmarkImportByKind(b *testing.B) {
	o := withPack(b)
	kinds := map[bool][]sample{}
	for _, s := range samples(b, o) {
		isBase64 := isMostlyBase64(asString(s.text))
		kinds[isBase64] = append(kinds[isBase64], s)
	}
	run := func(name string, subject func(sample) error) {
		for _, kind := range []string{"structured", "base64"} {
			b.Run(kind+"/"+name, func(b *testing.B) {
				b.ReportMetric(againstUnmarshal(b, kinds[kind == "base64"], subject), "ratio")
			})
		}
	}
	run("new", creating(o, compression.Default))
	run("new-uncompressed", creating(o, cr2w.Uncompressed))
	run("edit", editing(o))
}

// BenchmarkTargetImportTenTimes compares one document with ten of a tenth its size.
func BenchmarkTargetImportTenTimes(b *testing.B) {
	run := func(name string, usualSize int, sampleOf func(size int) sample, subject func(sample) error) {
		b.Run(name, func(b *testing.B) {
			large, small := []sample{sampleOf(10 * usualSize)}, slices.Repeat([]sample{sampleOf(usualSize)}, 10)
			yardstick.AtMost(b, yardstick.OneCore(b, each(b, large, subject), each(b, small, subject)).Cost(), 1.5)
		})
	}
	entity := func(components int) sample {
		content := cr2wtest.Save(b, cr2wtest.Crowd(components))
		text := textOf(b, content, Options{})
		return sample{content, []byte(text), []byte(replaced(b, text, `"part_7"`, `"edited"`))}
	}
	// The hardest of edits changes half the elements of a list, and reverses it.
	reversed := func(length int) sample {
		names, picks := make([]string, length), make([]any, length)
		for i := range names {
			names[i], picks[i] = fmt.Sprint(i), length-1-i
		}
		content := lamps(b, names...)
		text := strings.Replace(textOf(b, content, Options{}), `"watts": 0`, `"watts": 1`, length/2)
		return sample{content: content, edited: []byte(withBulbs(b, text, picks...))}
	}
	run("new", 1000, entity, creating(Options{}, cr2w.Uncompressed))
	run("edit", 1000, entity, editing(Options{}))
	run("reorder", 2000, reversed, editing(Options{}))
}
