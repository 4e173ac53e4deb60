package pngfile

import (
	"bytes"
	"errors"
	"hash/adler32"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"xfmount/internal/fault"
)

// noise returns a file of random pixels, those pixels, and a count of the rows made.
func noise(h Header) (*File, []byte, *atomic.Int64) {
	pix, made := make([]byte, h.rowBytes()*h.Height), new(atomic.Int64)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(pix)
	fill := func(rows [][]byte, y int) {
		made.Add(int64(len(rows)))
		for i, row := range rows {
			copy(row, pix[(y+i)*h.rowBytes():])
		}
	}
	return New(h, func() (Source, error) { return Source{Fill: fill}, nil }), pix, made
}

func checkPixels(t *testing.T, file, want []byte) {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	var got []byte
	switch img := img.(type) {
	case *image.Gray:
		got = img.Pix
	case *image.NRGBA:
		got = img.Pix
	case *image.NRGBA64:
		got = img.Pix
	}
	if !bytes.Equal(got, want) {
		t.Errorf("a %T of %v has other pixels than its source", img, img.Bounds())
	}
}

func TestBothFormsHoldTheSourcePixels(t *testing.T) {
	for _, h := range []Header{
		{Width: 1, Height: 1, Layout: Grey},
		{Width: 333, Height: 1001, Layout: RGBA, Phase: 1, SRGB: true},
		{Width: 4096, Height: 7, Layout: RGBA, Phase: 3},
		{Width: 65534, Height: 2, Layout: Grey},
		{Width: 65535, Height: 2, Layout: Grey},
		{Width: 16384, Height: 5, Layout: RGBA16, Phase: 2},
	} {
		f, pix, _ := noise(h)
		stored, err := io.ReadAll(io.NewSectionReader(f, 0, f.Size()+1))
		if err != nil || int64(len(stored)) != f.Size() {
			t.Fatalf("%+v: read %d of %d bytes: %v", h, len(stored), f.Size(), err)
		}
		checkPixels(t, stored, pix)
		if tagged := bytes.Contains(stored[:60], []byte("sRGB")); tagged != h.SRGB {
			t.Errorf("%+v: sRGB chunk: %t", h, tagged)
		}
		var compressed bytes.Buffer
		if err := f.WriteCompressed(&compressed); err != nil {
			t.Fatal(err)
		}
		checkPixels(t, compressed.Bytes(), pix)
	}
}

func TestAnyRangeEqualsTheWhole(t *testing.T) {
	h := Header{Width: 9, Height: 6, Layout: RGBA, Phase: 2}
	f, _, _ := noise(h)
	whole := make([]byte, f.Size())
	if _, err := f.ReadAt(whole, 0); err != nil {
		t.Fatal(err)
	}
	f, _, _ = noise(h)
	if err := iotest.TestReader(io.NewSectionReader(f, 0, f.Size()), whole); err != nil {
		t.Error(err)
	}
}

func TestKernelReadsMakeEachRowOnce(t *testing.T) {
	for _, size := range []int{128 << 10, 1 << 20} {
		f, pix, made := noise(Header{Width: 2000, Height: 1501, Layout: RGBA, Phase: 1})
		file := make([]byte, f.Size())
		for window := 0; window < len(file); window += 4 * size {
			var reads sync.WaitGroup
			for at := window + 3*size; at >= window; at -= size {
				if at < len(file) {
					reads.Go(func() { _, _ = f.ReadAt(file[at:min(at+size, len(file))], int64(at)) })
				}
			}
			reads.Wait()
		}
		checkPixels(t, file, pix)
		if made.Load() != 1501 || f.Memory() > 100 {
			t.Errorf("reads of %d bytes made %d rows of 1501 and left %d bytes held", size, made.Load(), f.Memory())
		}
	}
}

func TestReadingTheEndFirstHoldsLittle(t *testing.T) {
	f, pix, _ := noise(Header{Width: 2048, Height: 2048, Layout: RGBA})
	file := make([]byte, f.Size())
	end := len(file) - 20
	if _, err := f.ReadAt(file[end:], int64(end)); err != nil || f.Memory() > maxHeld+bandTarget {
		t.Fatalf("holds %d bytes: %v", f.Memory(), err)
	}
	if _, err := f.ReadAt(file[:end], 0); err != nil {
		t.Fatal(err)
	}
	checkPixels(t, file, pix)
}

func TestHeaderNeedsNoPixels(t *testing.T) {
	broken := errors.New("broken")
	f := New(Header{Width: 8, Height: 8, Layout: RGBA}, func() (Source, error) { return Source{}, broken })
	if _, err := f.ReadAt(make([]byte, 33), 0); err != nil {
		t.Errorf("reading the header: %v", err)
	}
	if _, err := f.ReadAt(make([]byte, 200), 0); !errors.Is(err, broken) {
		t.Errorf("reading pixels: %v", err)
	}
}

func FuzzAdler(f *testing.F) {
	f.Add(slices.Repeat([]byte{255}, 70000), uint(33333))
	f.Add(slices.Repeat([]byte{255}, 5<<20), uint(5<<20-1))
	f.Add([]byte(strings.Repeat("a few different bytes", 40)), uint(301))
	f.Fuzz(func(t *testing.T, data []byte, cut uint) {
		head, tail := data[:cut%uint(len(data)+1)], data[cut%uint(len(data)+1):]
		sum := startOfStream.join(sumBytes(head), len(head)).join(sumPortable(tail), len(tail))
		if want := adler32.Checksum(data); sum.checksum() != want {
			t.Errorf("got %08x, want %08x", sum.checksum(), want)
		}
	})
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	start := func(h Header) string { return string(New(h, nil).preamble) }
	for data, want := range map[string]string{
		"":                                  "empty",
		"\xff\xd8\xff\xe0":                  "JPEG",
		"RIFF\x00\x00\x00\x00WEBP":          "WebP",
		"\x00TRUEVISION-XFILE.\x00":         "TGA",
		"hello":                             "not a PNG",
		signature:                           "cut short",
		start(Header{4, 4, RGBA, false, 0}): "cut short",
		start(Header{9000, 9000, RGBA, false, 0}): "too short",
		start(Header{16385, 1, RGBA, false, 0}):   "scale it down",
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) || fault.KindOf(err) == fault.IO {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}
