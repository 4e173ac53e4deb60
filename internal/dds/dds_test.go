package dds

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"xfmount/internal/fault"
	"xfmount/internal/pixel"
)

var samples = []Header{
	{Chain: pixel.Chain{Format: pixel.BC3, Width: 10, Height: 6, Depth: 1, Mips: 4}, Slices: 1, SRGB: true, Premultiplied: true},
	{Chain: pixel.Chain{Format: pixel.BC6H, Width: 4, Height: 4, Depth: 1, Mips: 1}, Slices: 6, Cube: true},
	{Chain: pixel.Chain{Format: pixel.RGBA32Float, Width: 2, Height: 2, Depth: 4, Mips: 3}, Slices: 1},
	{Chain: pixel.Chain{Format: pixel.R8, Width: 3, Height: 1, Depth: 1, Mips: 2}, Slices: 3},
}

func TestFilesReadBack(t *testing.T) {
	for _, h := range samples {
		data := slices.Repeat([]byte{1, 2, 3}, h.DataSize())
		f, want := New(h, func() ([]byte, error) { return data, nil }), append(h.Bytes(), data[:h.DataSize()]...)
		if err := iotest.TestReader(io.NewSectionReader(f, 0, f.Size()), want); err != nil {
			t.Error(err)
		}
		if got, stored, err := Parse(want); err != nil || got != h || !bytes.Equal(stored, want[148:]) {
			t.Errorf("got %+v, %v; want %+v", got, err, h)
		}
		if _, _, err := Parse(want[:len(want)-1]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("a short file gives %v", err)
		}
	}
}

func TestHeaderFields(t *testing.T) {
	header := samples[0].Bytes()
	for at, want := range map[int]uint32{4: 124, 8: 0xa1007, 12: 6, 16: 10, 20: 96, 28: 4, 76: 32, 80: 4, 108: 0x401008, 128: 78, 132: 3, 140: 1, 144: 2} {
		if got := binary.LittleEndian.Uint32(header[at:]); got != want {
			t.Errorf("at %d: got %#x, want %#x", at, got, want)
		}
	}
}

func TestOldHeaders(t *testing.T) {
	for _, c := range []struct {
		old    legacyHeader
		format pixel.Format
		want   string
	}{
		{legacyHeader{FormatFlags: formatFourCC, FourCC: [4]byte([]byte("DXT1"))}, pixel.BC1, "abcdefgh"},
		{legacyHeader{Masks: masks{24, 0xff0000, 0xff00, 0xff, 0}}, pixel.BGRA8, "abc\xffdef\xff"},
		{legacyHeader{Masks: masks{32, 0xff, 0xff00, 0xff0000, 0}}, pixel.RGBA8, "abc\xffefg\xff"},
		{legacyHeader{Masks: masks{8, 0xff, 0, 0, 0}}, pixel.R8, "ab"},
	} {
		c.old.Magic, c.old.Width, c.old.Height = [4]byte([]byte(magic)), 2, 1
		file, _ := binary.Append(nil, binary.LittleEndian, c.old)
		if h, data, err := Parse(append(file, "abcdefgh"...)); err != nil || h.Format != c.format || string(data) != c.want {
			t.Errorf("got %s, %q, %v; want %s, %q", h.Format, data, err, c.format, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, h := range samples {
		f.Add(append(h.Bytes(), make([]byte, h.DataSize())...))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		h, data, err := Parse(file)
		if err != nil && fault.KindOf(err) == fault.IO || err == nil && len(data) != h.DataSize() {
			t.Errorf("%+v with %d bytes: %v", h, len(data), err)
		}
	})
}
