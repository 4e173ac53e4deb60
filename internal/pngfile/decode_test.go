package pngfile

import (
	"bytes"
	"compress/zlib"
	"image"
	"image/png"
	"reflect"
	"testing"
)

// interlaced is a 2 x 2 picture in grey with alpha, whose passes hold one, one and two pixels.
func interlaced() []byte {
	var stream bytes.Buffer
	w := zlib.NewWriter(&stream)
	_, _ = w.Write([]byte{0, 10, 0, 0, 20, 1, 0, 30, 2, 40, 3})
	_ = w.Close()
	file := appendChunk([]byte(signature), "IHDR", []byte{0, 0, 0, 2, 0, 0, 0, 2, 8, 4, 0, 0, 1})
	file = appendChunk(file, "gAMA", []byte{0, 0, 1, 0})
	file = appendChunk(appendChunk(file, "IDAT", stream.Bytes()[:1]), "IDAT", stream.Bytes()[1:])
	return appendChunk(appendChunk(file, "tEXt", []byte("a\x00b")), "IEND", nil)
}

func TestDecodeInterlaced(t *testing.T) {
	img, err := Decode(interlaced())
	if want := []byte{10, 10, 10, 0, 20, 20, 20, 1, 30, 30, 30, 2, 40, 40, 40, 3}; err != nil || !bytes.Equal(img.(*image.NRGBA).Pix, want) {
		t.Errorf("got %v, %v", img, err)
	}
}

// FuzzDecode holds Decode to image/png. It mends the CRCs, so that changes get past them.
func FuzzDecode(f *testing.F) {
	f.Add(interlaced())
	for _, h := range []Header{{Width: 5, Height: 3, Layout: RGBA16}, {Width: 254, Height: 257, Layout: Grey}, {Width: 512, Height: 512, Layout: RGBA}} {
		var file bytes.Buffer
		source, _, _ := noise(h)
		if err := source.WriteCompressed(&file); err != nil {
			f.Fatal(err)
		}
		f.Add(file.Bytes())
		f.Add(file.Bytes()[:file.Len()/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		data = bytes.Clone(data)
		for rest := data[min(len(data), len(signature)):]; len(rest) >= chunkOverhead && int64(be.Uint32(rest)) <= int64(len(rest)-chunkOverhead); {
			size := chunkOverhead + int(be.Uint32(rest))
			sealChunk(rest[:size], string(rest[4:8]))
			rest = rest[size:]
		}
		if config, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && (config.Width > 1024 || config.Height > 1024) {
			return
		}
		got, err := Decode(data)
		want, wantErr := png.Decode(bytes.NewReader(data))
		if wantErr == nil && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("a sound PNG gives other pixels, or %v", err)
		}
	})
}

func TestDecodeNoticesAWrongChecksum(t *testing.T) {
	f, _, _ := noise(Header{Width: 3, Height: 3, Layout: Grey})
	file := make([]byte, f.Size())
	if _, err := f.ReadAt(file, 0); err != nil {
		t.Fatal(err)
	}
	if _, err := Decode(append(file[:len(file)-trailerSize], ending(startOfStream)...)); err == nil {
		t.Error("no error")
	}
}
