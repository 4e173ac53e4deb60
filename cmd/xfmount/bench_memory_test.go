//go:build linux && !cgofuse

package main

import (
	"bytes"
	"fmt"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"xfmount/compression"
	"xfmount/convert"
	"xfmount/internal/dds"
	"xfmount/internal/pixel"
	"xfmount/internal/pixel/pixeltest"
	"xfmount/internal/yardstick"
	"xfmount/vfs"
)

// reportPeak uses a new mount, and reports in MiB by how much its memory passed allowance, which is in bytes.
func reportPeak(b *testing.B, allowance int, target float64, use func(*server), args ...string) {
	var peak float64
	for b.Loop() {
		s := mountWith(b, b.TempDir(), args...)
		use(s)
		peak = max(peak, s.peakMiB())
		s.stop()
	}
	yardstick.AtMost(b, peak-float64(allowance)/mebibyte, target)
}

// BenchmarkTargetReadEverything reads each archive's own view, so that no resource hides another.
func BenchmarkTargetReadEverything(b *testing.B) {
	reportPeak(b, vfs.DefaultCacheSize, 300, func(s *server) {
		buffer, read := make([]byte, mebibyte), 0
		check(b, filepath.WalkDir(s.path(".xfmount/archives"), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				read++
				err = readThrough(name, buffer)
			}
			return err
		}))
		if read == 0 {
			b.Fatal("the mount has no files")
		}
	}, corpusFolder(b))
}

// largeTexture returns a BC7 texture with mips. Its blocks have the colours of a photograph
// and random indices, so that it compresses as little as real ones do.
func largeTexture(b *testing.B, side int) []byte {
	const blockSize, sampleSide = 16, 512
	photo := pixeltest.Photo(sampleSide, sampleSide)
	sample := pixel.Chain{Format: pixel.BC7, Width: sampleSide, Height: sampleSide, Mips: 1}.Encode(pixel.FromImage(photo), pixel.Linear)
	header := dds.Header{Chain: pixel.Chain{Format: pixel.BC7, Width: side, Height: side, Mips: pixel.FullMips(side, side)}, Slices: 1}
	data := make([]byte, header.DataSize())
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	for at := 0; at < len(data); at += blockSize {
		copy(data[at:at+blockSize/4], sample[at%len(sample):])
	}
	var small bytes.Buffer
	check(b, png.Encode(&small, photo))
	converter := convert.Converter{Level: compression.Fast}
	result, err := converter.FromPNG(convert.Edit{Path: "a.xbm", Saved: small.Bytes()})
	check(b, err)
	result, err = converter.FromDDS(convert.Edit{Path: "a.xbm", Saved: append(header.Bytes(), data...), Current: result.Resource})
	check(b, err)
	return result.Resource
}

// BenchmarkTargetLargeTexture gives the whole process's memory, less the size of the resource.
func BenchmarkTargetLargeTexture(b *testing.B) {
	resource := largeTexture(b, 8192)
	reportPeak(b, len(resource), 100, func(s *server) {
		check(b, readThrough(s.path("a.png"), make([]byte, mebibyte)))
	}, packFiles(b, map[string][]byte{"a.xbm": resource}))
}

// BenchmarkTargetSixteenReaders opens 1 GiB of PNGs, made from five times the cache's budget
// of stored data. Nobody reads on until all have their first bytes.
func BenchmarkTargetSixteenReaders(b *testing.B) {
	const readers, budget = 16, 64 * mebibyte
	resource, files := largeTexture(b, 4096), map[string][]byte{}
	for i := range readers {
		files[fmt.Sprintf("%d.xbm", i)] = resource
	}
	reportPeak(b, budget, 300, func(s *server) {
		together := func(work func(name string) error) {
			var group errgroup.Group
			for i := range readers {
				group.Go(func() error { return work(s.path(fmt.Sprintf("%d.png", i))) })
			}
			check(b, group.Wait())
		}
		held := make(chan *os.File, readers)
		defer func() {
			for len(held) > 0 {
				check(b, (<-held).Close())
			}
		}()
		together(func(name string) error {
			file, err := os.Open(name)
			if err == nil {
				held <- file
				_, err = file.Read(make([]byte, mebibyte))
			}
			return err
		})
		together(func(name string) error { return readThrough(name, make([]byte, mebibyte)) })
	}, "--cache", fmt.Sprint(budget), packFiles(b, files))
}
