package jsonimport

import (
	"encoding/json"
	"fmt"
	"path"
	"runtime"
	"strings"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
	"xfmount/internal/kark"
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

// againstUnmarshal returns the speed of subject as a multiple of json.Unmarshal's.
func againstUnmarshal(b *testing.B, list []sample, subject func(sample) error) float64 {
	each := func(work func(sample) error) func() {
		return func() {
			for _, s := range list {
				if err := work(s); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
	times := yardstick.OneCore(b, each(subject), each(func(s sample) error {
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

func creating(o Options, save func(*cr2w.File) ([]byte, error)) func(sample) error {
	return func(s sample) error {
		f, err := Create(s.text, o)
		if err == nil {
			_, err = save(f)
		}
		return err
	}
}

func editing(o Options) func(sample) error {
	return func(s sample) error {
		f, _, err := Patch(s.edited, s.content, nil, o)
		if err == nil {
			_, err = f.Save(kark.Default)
		}
		return err
	}
}

// BenchmarkTargetJSONToResource leaves out the compression of a new resource's buffers, which has a target of its own.
func BenchmarkTargetJSONToResource(b *testing.B) {
	o := withPack(b)
	list := samples(b, o)
	b.Run("new-uncompressed", func(b *testing.B) {
		yardstick.AtLeast(b, againstUnmarshal(b, list, creating(o, (*cr2w.File).SaveRaw)), 2)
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
	run("new", creating(o, func(f *cr2w.File) ([]byte, error) { return f.Save(kark.Default) }))
	run("new-uncompressed", creating(o, (*cr2w.File).SaveRaw))
	run("edit", editing(o))
}

// BenchmarkScaling edits and reverses a list, and reports how many times the CPU time
// and the memory it takes at ten times the length.
func BenchmarkScaling(b *testing.B) {
	editOf := func(length int) func() {
		names, picks := make([]string, length), make([]any, length)
		for i := range names {
			names[i], picks[i] = fmt.Sprint(i), length-1-i
		}
		content := lamps(b, names...)
		text := withBulbs(b, strings.Replace(textOf(b, content, Options{}), `"watts": 0`, `"watts": 1`, length/2), picks...)
		return func() { mustPatch(b, text, content, Options{}) }
	}
	long, usual := editOf(20_000), editOf(2000)
	b.ReportMetric(yardstick.OneCore(b, long, usual).Cost(), "time-ratio")
	b.ReportMetric(allocatedBy(long)/allocatedBy(usual), "memory-ratio")
}

func allocatedBy(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}
