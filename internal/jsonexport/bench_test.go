package jsonexport

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/internal/cr2w"
	"xfmount/internal/cr2w/cr2wtest"
	"xfmount/internal/schema"
	"xfmount/internal/yardstick"
)

// serve does what a mount does for a reader of the whole sibling, and returns the document.
func serve(b *testing.B, resource []byte, types *schema.Set, block []byte) *Document {
	f, err := cr2w.Parse(resource)
	if err != nil {
		b.Fatal(err)
	}
	document, err := Export(f, Options{Types: types})
	if err != nil {
		b.Fatal(err)
	}
	for offset := int64(0); offset < document.Size(); offset += int64(len(block)) {
		if _, err := document.ReadAt(block, offset); err != nil && !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	}
	return document
}

// BenchmarkTargetExport starts from extracted resources, whose buffers are still compressed.
func BenchmarkTargetExport(b *testing.B) {
	pack, block := typePack(b), make([]byte, 128<<10)
	run := func(name string, types *schema.Set, extensions ...string) {
		b.Run(name, func(b *testing.B) {
			var resources, texts [][]byte
			for i, e := range corpus.Entries(b, extensions...) {
				if e.JSON == "" || i%8 != 0 { // an eighth keeps the texts within memory, and the run short
					continue
				}
				resource := e.Bytes(b)
				text, err := serve(b, resource, types, block).Bytes()
				if err != nil {
					b.Fatal(err)
				}
				resources, texts = append(resources, resource), append(texts, text)
			}
			var indented bytes.Buffer
			times := yardstick.OneCore(b, func() {
				for _, resource := range resources {
					serve(b, resource, types, block)
				}
			}, func() {
				for _, text := range texts {
					indented.Reset()
					if err := json.Indent(&indented, text, "", "  "); err != nil {
						b.Fatal(err)
					}
				}
			})
			yardstick.AtLeast(b, times.Speed(), 3)
		})
	}
	run("all", pack)
	run("all-without-pack", nil)
	run("entities", pack, ".ent", ".app")
	run("meshes", pack, ".mesh")
	run("textures", pack, ".xbm")
}

// BenchmarkTargetExportTenTimes compares one entity with ten of a tenth its size.
func BenchmarkTargetExportTenTimes(b *testing.B) {
	small, large, block := cr2wtest.Save(b, cr2wtest.Crowd(1000)), cr2wtest.Save(b, cr2wtest.Crowd(10_000)), make([]byte, 128<<10)
	times := yardstick.OneCore(b, func() { serve(b, large, nil, block) }, func() {
		for range 10 {
			serve(b, small, nil, block)
		}
	})
	yardstick.AtMost(b, times.Cost(), 1.5)
}

// BenchmarkTargetExportMemory counts all that serving the largest document allocates, freed or not.
func BenchmarkTargetExportMemory(b *testing.B) {
	pack, block := typePack(b), make([]byte, 128<<10)
	var largest []byte
	var size int64
	for _, e := range corpus.Entries(b) {
		if e.JSON == "" {
			continue
		}
		if resource := e.Bytes(b); len(resource) > 1<<20 {
			if document := serve(b, resource, pack, block); document.Size() > size {
				largest, size = resource, document.Size()
			}
		}
	}
	var before, after runtime.MemStats
	for b.Loop() {
		runtime.ReadMemStats(&before)
		serve(b, largest, pack, block)
		runtime.ReadMemStats(&after)
	}
	b.ReportMetric(float64(size)/1e6, "MB")
	yardstick.AtMost(b, float64(after.TotalAlloc-before.TotalAlloc)/float64(size), 2)
}
