package convert_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"testing"

	"xfmount/convert"
	"xfmount/internal/corpus"
	"xfmount/internal/kark"
	"xfmount/internal/mesh/meshtest"
	"xfmount/internal/yardstick"
)

// serveGLB converts a resource and reads the result as a mount does.
func serveGLB(b *testing.B, resource convert.Content, block []byte) {
	glb, err := new(convert.Converter).ToGLB(convert.Resource{Content: resource})
	for at := int64(0); err == nil; at += int64(len(block)) {
		_, err = glb.ReadAt(block, at)
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
}

// storedBuffers returns a resource's buffers as the archive has them.
func storedBuffers(resource []byte) (buffers [][]byte) {
	const tableHeader, recordSize = 40 + 5*12, 24
	word := func(at int) int { return int(binary.LittleEndian.Uint32(resource[at:])) }
	for i := range word(tableHeader + 4) {
		record := word(tableHeader) + i*recordSize
		buffers = append(buffers, resource[word(record+8):][:word(record+12)])
	}
	return buffers
}

// BenchmarkTargetMeshToGLB has the least that any converter must do as its yardstick:
// decompress the segments into memory that is ready, and copy the output once.
func BenchmarkTargetMeshToGLB(b *testing.B) {
	entries, block := corpus.Entries(b, ".mesh"), make([]byte, 128<<10)
	var frames, outputs [][]byte
	for _, e := range entries {
		for _, buffer := range storedBuffers(e.Bytes(b)) {
			if kark.IsFrame(buffer) {
				frames = append(frames, buffer)
			}
		}
		outputs = append(outputs, glbOf(b, new(convert.Converter), e.Open(b)))
	}
	room := make([]byte, 64<<20)
	times := yardstick.OneCore(b, func() {
		for _, e := range entries {
			serveGLB(b, e.Open(b), block)
		}
	}, func() {
		for _, e := range entries {
			if _, err := e.Open(b).ReadAt(block[:1], 0); err != nil { // decompresses the body
				b.Fatal(err)
			}
		}
		for _, frame := range frames {
			if size, _ := kark.Size(frame); kark.DecodeInto(room[:size], frame) != nil {
				b.Fatal("a buffer does not decompress")
			}
		}
		for _, output := range outputs {
			copy(room, output)
		}
	})
	b.ReportMetric(times.Subject.Seconds()*1000/float64(len(entries)), "ms/mesh")
	yardstick.AtMost(b, times.Cost(), 3)
}

// hair makes a skinned garment of about the given number of vertices.
func hair(b *testing.B, vertices int) *bytes.Reader {
	design := meshtest.Skinned()
	design.Parts = nil
	part := meshtest.Weighted(meshtest.Sheet(250), 8)
	part.GarmentOffsets = part.Positions
	for range vertices / len(part.Positions) {
		design.Parts = append(design.Parts, part)
	}
	return bytes.NewReader(meshtest.Build(b, design))
}

// BenchmarkTargetMeshMemory counts, in MiB, all that serving 500,000 vertices allocates, freed or not.
func BenchmarkTargetMeshMemory(b *testing.B) {
	resource, block := hair(b, 500_000), make([]byte, 128<<10)
	var before, after runtime.MemStats
	for b.Loop() {
		runtime.ReadMemStats(&before)
		serveGLB(b, resource, block)
		runtime.ReadMemStats(&after)
	}
	yardstick.AtMost(b, float64(after.TotalAlloc-before.TotalAlloc)/(1<<20), 150)
}

// BenchmarkTargetMeshTenTimes compares one mesh with ten of a tenth its size.
func BenchmarkTargetMeshTenTimes(b *testing.B) {
	small, large, block := hair(b, 125_000), hair(b, 1_250_000), make([]byte, 128<<10)
	times := yardstick.OneCore(b, func() { serveGLB(b, large, block) }, func() {
		for range 10 {
			serveGLB(b, small, block)
		}
	})
	yardstick.AtMost(b, times.Cost(), 1.5)
}
