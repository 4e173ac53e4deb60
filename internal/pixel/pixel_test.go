package pixel

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomData(c Chain, seed byte) []byte {
	data := make([]byte, c.Size())
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func sameRows(a, b Image) bool { return slices.EqualFunc(a.Rows, b.Rows, bytes.Equal) }

func fill(m Image, area image.Rectangle, texel ...byte) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		copy(m.Rows[y][area.Min.X*len(texel):], slices.Repeat(texel, area.Dx()))
	}
}

func TestAnyRectangleEqualsTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for format := R8; format <= BC7; format++ {
		c := Chain{Format: format, Width: 23, Height: 18, Mips: 1}
		s, size := c.Surface(randomData(c, 1), 0), int(format.Layout())
		whole := s.Image().Flipped()
		for range 50 {
			x, y := random.IntN(23), random.IntN(18)
			part := NewImage(format.Layout(), 1+random.IntN(23-x), 1+random.IntN(18-y))
			s.DecodeFlipped(part.Rows, x, y)
			for i, row := range part.Rows {
				if !bytes.HasPrefix(whole.Rows[y+i][x*size:], row) {
					t.Fatalf("%s: %d x %d at %d, %d differs", format, part.Width(), part.Height(), x, y)
				}
			}
		}
		if !sameRows(FromImage(s.NRGBA(true)), whole.In(rgba)) {
			t.Errorf("%s: NRGBA differs", format)
		}
	}
}

func TestKnownTexels(t *testing.T) {
	for _, c := range []struct {
		format       Format
		stored, want string
	}{
		{RG8, "\x01\x02", "\x01\x02\x00\xff"},
		{BGRA8, "\x01\x02\x03\x04", "\x03\x02\x01\x04"},
		{R16, "\x01\x02", "\x02\x01\x02\x01\x02\x01\xff\xff"},
		{RGB10A2, "\xff\x03\x00\x60", "\xff\xff\x00\x00\x80\x20\x55\x55"},
		{R16Float, "\x00\x38", "\xbc"}, // 0.5 is 188 in sRGB
		{RGBA16Float, "\x00\x7c\x00\xbc\x01\x7e\x00\x38", "\xff\x00\x00\x80"},
		{RG32Float, "\x00\x00\x00\x3f\x00\x00\x00\x40", "\xbc\xff\x00\xff"},
		{RGB9E5, "\x00\x01\x01\x80", "\xff\xbc\x00\xff"},
	} {
		if got := (Surface{c.format, 1, 1, []byte(c.stored)}).Image().Rows[0]; string(got) != c.want {
			t.Errorf("%s: got % x, want % x", c.format, got, c.want)
		}
	}
}

func TestBC6HPreviewShowsItsValues(t *testing.T) {
	c := Chain{Format: BC6HSigned, Width: 30, Height: 9, Mips: 1}
	s := c.Surface(randomData(c, 2), 0)
	img := s.Image()
	for i, v := range s.Values() {
		got, linear := float64(img.Rows[i/30][i%30*4+1]), min(max(float64(v[1]), 0), 1)
		if got+1 < 255 && toLinear((got+1)/255) < linear || got > 0 && toLinear((got-1)/255) > linear {
			t.Fatalf("texel %d shows %g for %g", i, got, v[1])
		}
	}
}

func TestUncompressedFormatsLoseNothing(t *testing.T) {
	for format := R8; format <= R32UInt; format++ {
		c := Chain{Format: format, Width: 9, Height: 5, Mips: 1}
		if data := randomData(c, 3); !bytes.Equal(c.Encode(c.Surface(data, 0).Image(), Linear), data) {
			t.Errorf("%s changes on the way back", format)
		}
	}
}

func TestMipsAverageByMeaning(t *testing.T) {
	for _, c := range []struct {
		meaning   Meaning
		row, want []byte
	}{
		{Linear, []byte{0, 10, 0, 0, 200, 20, 0, 100}, []byte{100, 15, 0, 50}},
		{Linear, []byte{0, 0, 0, 0, 30, 0, 0, 0, 90, 0, 0, 255}, []byte{40, 0, 0, 85}},
		{SRGB, []byte{0, 7, 0, 0, 255, 7, 0, 100}, []byte{188, 7, 0, 50}},
		{Normal, []byte{255, 128, 0, 255, 128, 255, 0, 255}, []byte{218, 218, 0, 255}},
	} {
		chain := Chain{Format: RGBA8, Width: len(c.row) / 4, Height: 1, Mips: 2}
		if got := chain.Surface(chain.Encode(Image{rgba, [][]byte{c.row}}, c.meaning), 1).Data; !bytes.Equal(got, c.want) {
			t.Errorf("meaning %d: %v gives %v, want %v", c.meaning, c.row, got, c.want)
		}
	}
}

func TestUpdatedMipsEqualFreshOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		width, height := 1+random.IntN(70), 1+random.IntN(70)
		c := Chain{Format: RGBA8, Width: width, Height: height, Mips: FullMips(width, height)}
		picture := c.Surface(randomData(c, 4), 0).Image()
		data := c.Encode(picture, SRGB)
		x, y := random.IntN(width), random.IntN(height)
		fill(picture, image.Rect(x, y, min(x+3, width), min(y+2, height)), 1, 2, 3, 4)
		if !bytes.Equal(c.Update(data, Edit{Picture: picture, Meaning: SRGB}).Data, c.Encode(picture, SRGB)) {
			t.Fatalf("%d x %d, painted at %d, %d", width, height, x, y)
		}
	}
}

func TestUpdateKeepsOtherBlocksInEveryMip(t *testing.T) {
	for _, format := range []Format{BC1, BC2, BC3, BC4, BC5, BC7} {
		c := Chain{Format: format, Width: 64, Height: 64, Mips: 7}
		data := randomData(c, 5) // no encoder would give these blocks again
		picture := c.Surface(data, 0).Image().In(rgba)
		if c.Update(data, Edit{Picture: picture}).Data != nil {
			t.Errorf("%s: an unchanged picture is an edit", format)
		}
		fill(picture, image.Rect(40, 20, 44, 24), 255, 255, 255, 255)
		after := c.Update(data, Edit{Picture: picture}).Data
		for mip := range c.Mips {
			was, now := c.Surface(data, mip), c.Surface(after, mip)
			touched := !bytes.Equal(was.unit(40>>mip, 20>>mip), now.unit(40>>mip, 20>>mip))
			if n := Differences(was.Data, now.Data, format.UnitBytes()); n > 1 || n == 1 != touched || mip < 2 && !touched {
				t.Errorf("%s, mip %d: %d blocks changed; the painted one: %t", format, mip, n, touched)
			}
		}
		if again := c.Update(after, Edit{Picture: picture}); again.Data != nil {
			t.Errorf("%s: saving the picture again is an edit", format)
		}
	}
}

func TestChannelsThatAreNotStored(t *testing.T) {
	for format, texel := range map[Format][]byte{BC1: {0, 0, 0, 0}, BC5: {0, 0, 9, 255}, BC4: {0, 9, 0, 255}} {
		c := Chain{Format: format, Width: 4, Height: 4, Mips: 1}
		picture := NewImage(rgba, 4, 4)
		fill(picture, image.Rect(0, 0, 4, 4), texel...)
		if got := c.Update(make([]byte, c.Size()), Edit{Picture: picture}); got.Data != nil || !got.Dropped {
			t.Errorf("%s: %+v", format, got)
		}
	}
}

func TestHolesCanBeCutWhereThereAreSome(t *testing.T) {
	c, picture := Chain{Format: BC1Alpha, Width: 8, Height: 4, Mips: 1}, NewImage(rgba, 8, 4)
	fill(picture, image.Rect(0, 0, 7, 4), 255, 255, 255, 255)
	data := c.Encode(picture, Linear)
	c.Format = BC1
	fill(picture, image.Rect(0, 0, 1, 1), 255, 255, 255, 0)
	if data = c.Update(data, Edit{Picture: picture}).Data; data == nil || c.Surface(data, 0).Image().Rows[0][3] != 0 {
		t.Error("the texel is still opaque")
	}
}

func TestSixteenBitsSurviveAnEightBitEditor(t *testing.T) {
	c := Chain{Format: RGBA16, Width: 8, Height: 8, Mips: 1}
	data := randomData(c, 6)
	picture := c.Surface(data, 0).Image().In(rgba)
	fill(picture, image.Rect(0, 0, 1, 1), 1, 2, 3, 4)
	got := c.Update(data, Edit{Picture: picture}).Data
	if want := append([]byte{1, 1, 2, 2, 3, 3, 4, 4}, data[8:]...); !bytes.Equal(got, want) {
		t.Error("more than the painted texel changed")
	}
}

func TestEveryKindOfPNGGivesTheSameTexels(t *testing.T) {
	area := image.Rect(0, 0, 2, 1)
	greys, faint := []byte{10, 10, 10, 255, 200, 200, 200, 255}, []byte{10, 20, 30, 0, 200, 100, 50, 3}
	doubled := func(pix []byte) (out []byte) {
		for _, v := range pix {
			out = append(out, v, v)
		}
		return out
	}
	for _, c := range []struct {
		img  image.Image
		want []byte
	}{
		{&image.Gray{Pix: []byte{10, 200}, Stride: 2, Rect: area}, greys},
		{&image.Gray16{Pix: doubled([]byte{10, 200}), Stride: 4, Rect: area}, greys},
		{&image.RGBA{Pix: greys, Stride: 8, Rect: area}, greys},
		{&image.RGBA64{Pix: doubled(greys), Stride: 16, Rect: area}, greys},
		{&image.NRGBA{Pix: faint, Stride: 8, Rect: area}, faint},
		{&image.NRGBA64{Pix: doubled(faint), Stride: 16, Rect: area}, faint},
		{&image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: area, Palette: color.Palette{color.NRGBA{200, 100, 50, 3}, color.NRGBA{10, 20, 30, 0}}}, faint},
	} {
		var file bytes.Buffer
		if err := png.Encode(&file, c.img); err != nil {
			t.Fatal(err)
		}
		got, err := ReadPNG(file.Bytes())
		if err != nil || !bytes.Equal(got.In(rgba).Rows[0], c.want) {
			t.Errorf("%T: got %v, %v", c.img, got, err)
		}
	}
}

func TestSRGBBytesSurviveLinearLight(t *testing.T) {
	for v, linear := range srgb().linear {
		if got := srgb().byteOf[int(math.Round(float64(linear)))]; int(got) != v {
			t.Errorf("%d comes back as %d", v, got)
		}
	}
}

func TestShrunkAveragesSquaresUpToTheEdge(t *testing.T) {
	s := Surface{Format: RGBA8, Width: 3, Height: 5, Data: make([]byte, 3*5*4)}
	for i := range 3 * 5 {
		s.Data[4*i] = byte(10*(i/3) + 2*(i%3))
	}
	got := s.Shrunk(2, true)
	for i, want := range []byte{41, 44, 26, 29, 6, 9} {
		if got.Pix[4*i] != want {
			t.Errorf("texel %d is %d, want %d", i, got.Pix[4*i], want)
		}
	}
}
