package jsonimport

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/internal/jsontree"
	"xfmount/internal/kark"
	"xfmount/internal/yardstick"
)

type sample struct{ content, text, edited []byte }

// samples returns every eighth resource of each kind with its JSON, as served and with one number changed.
func samples(b *testing.B, o Options, keep func(text string) bool) (list []sample) {
	perKind := map[string]int{}
	for _, e := range corpus.Entries(b) {
		if perKind[path.Ext(e.Path)]++; e.JSON == "" || perKind[path.Ext(e.Path)]%8 != 1 {
			continue
		}
		content := e.Bytes(b)
		text := textOf(b, content, o)
		root, _ := jsontree.Parse(text)
		if numbers := editableNumbers(root, nil); len(numbers) > 0 && keep(text) {
			list = append(list, sample{content, []byte(text), []byte(withValue(text, numbers[len(numbers)/2], otherValue(numbers[len(numbers)/2])))})
		}
	}
	return list
}

func againstUnmarshal(b *testing.B, list []sample, subject func(sample) error) {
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
	yardstick.AtLeast(b, times.Speed(), 2)
}

func benchmarkImport(b *testing.B, keep func(text string) bool) {
	o := withPack(b)
	list := samples(b, o, keep)
	b.Run("new", func(b *testing.B) {
		againstUnmarshal(b, list, func(s sample) error {
			f, err := Create(s.text, o)
			if err == nil {
				_, err = f.Save(kark.Default)
			}
			return err
		})
	})
	b.Run("edit", func(b *testing.B) {
		againstUnmarshal(b, list, func(s sample) error {
			f, _, err := Patch(s.edited, s.content, nil, o)
			if err == nil {
				_, err = f.Save(kark.Default)
			}
			return err
		})
	})
}

// isMostlyBase64 tells textures, meshes and the like, whose time goes into Kraken, which has targets of its own.
func isMostlyBase64(text string) bool {
	size := 0
	for line := range strings.Lines(text) {
		if strings.Contains(line[:min(len(line), 200)], `"Bytes": `) {
			size += len(line)
		}
	}
	return 2*size > len(text)
}

func BenchmarkTargetJSONToResource(b *testing.B) {
	benchmarkImport(b, func(text string) bool { return !isMostlyBase64(text) })
}

func BenchmarkBase64ToResource(b *testing.B) { benchmarkImport(b, isMostlyBase64) }

// BenchmarkScaling edits and reverses a list, at the usual length and at ten and a hundred times that.
func BenchmarkScaling(b *testing.B) {
	for _, length := range []int{1000, 10_000, 100_000} {
		names, picks := make([]string, length), make([]any, length)
		for i := range names {
			names[i], picks[i] = fmt.Sprint(i), length-1-i
		}
		content := lamps(b, names...)
		text := withBulbs(b, strings.Replace(textOf(b, content, Options{}), `"watts": 0`, `"watts": 1`, length/2), picks...)
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				mustPatch(b, text, content, Options{})
			}
		})
	}
}
