package texture

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"xfmount/internal/fault"
	"xfmount/internal/fb/fbtest"
	"xfmount/internal/pixel"
)

func sample(headerSize, kind, images, number int) fbtest.Texture {
	chain := pixel.Chain{Format: formats[uint32(number)].Format, Width: 32, Height: 32, Mips: 6}
	if kind == kindVolume {
		chain.Mips = 1
	}
	return fbtest.Texture{Name: "a", Chunk: fbtest.GUID(1), HeaderSize: headerSize, Kind: kind, Images: images, Number: number, Chain: chain, FirstMip: 2}
}

func open(resource, chunk []byte) Texture {
	header, _ := ParseHeader(resource)
	return Texture{Header: header, Pixels: bytes.NewReader(chunk)}
}

func export(t *testing.T, texture Texture) (file []byte, picture *image.NRGBA) {
	t.Helper()
	content, err := texture.PNG()
	if err == nil {
		file, err = io.ReadAll(io.NewSectionReader(content, 0, content.Size()))
	}
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	picture = image.NewNRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return file, picture
}

func encode(picture image.Image) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, picture)
	return file.Bytes()
}

func stacked(width, height, images int) *image.NRGBA {
	all := image.NewNRGBA(image.Rect(0, 0, width, height*images))
	for n := range images {
		draw.Draw(all, all.Rect.Add(image.Pt(0, n*height)), fbtest.Picture(width, height, n), image.Point{}, draw.Src)
	}
	return all
}

func TestEveryFormatOpensAndSavingItIsNoEdit(t *testing.T) {
	for number := range formats {
		texture := open(sample(180, kindFlat, 1, int(number)).Build())
		file, _ := export(t, texture)
		if result, err := texture.Import(file); err != nil || result.Chunk != nil {
			t.Errorf("format %d: saving it unchanged is an edit: %v", number, err)
		}
	}
}

func TestEveryHeaderAndKind(t *testing.T) {
	for size := range layouts {
		for kind, images := range []int{kindFlat: 1, kindCube: 6, kindVolume: 3, kindArray: 2} {
			spec := sample(int(size), kind, images, 23)
			texture := open(spec.Build())
			if _, picture := export(t, texture); !bytes.Equal(picture.Pix, stacked(32, 32, images).Pix) {
				t.Errorf("%+v shows another picture", spec)
			}
			// A picture of another size gives the texture that would have been made at that size.
			spec.Width, spec.Height, spec.FirstMip = 64, 64, 0
			if spec.Mips > 1 {
				spec.Mips = 7
			}
			resource, chunk := spec.Build()
			result, err := texture.Import(encode(stacked(64, 64, images)))
			if err != nil || !bytes.Equal(result.Resource, resource) || !bytes.Equal(result.Chunk, chunk) {
				t.Errorf("%+v: got the header\n%x, want\n%x: %v", spec, result.Resource, resource, err)
			}
		}
	}
}

func TestAnEditKeepsTheOtherBlocks(t *testing.T) {
	spec := sample(180, kindArray, 3, 66)
	resource, chunk := spec.Build()
	_, picture := export(t, open(resource, chunk))
	red := color.NRGBA{255, 0, 0, 255}
	draw.Draw(picture, image.Rect(8, 40, 12, 44), image.NewUniform(red), image.Point{}, draw.Src)
	result, err := open(resource, chunk).Import(encode(picture))
	if err != nil {
		t.Fatal(err)
	}
	changed := 0
	for at := 0; at < len(chunk); at += 16 {
		if !bytes.Equal(chunk[at:at+16], result.Chunk[at:at+16]) {
			changed++
		}
	}
	_, after := export(t, open(result.Resource, result.Chunk))
	if got := after.NRGBAAt(9, 41); changed < 2 || changed > spec.Mips || got.R < 250 || got.G > 5 {
		t.Errorf("%d blocks changed, and the texel is %v", changed, got)
	}
	spec.FirstMip = 0
	if want, _ := spec.Build(); !bytes.Equal(result.Resource, want) {
		t.Errorf("the header is %x", result.Resource)
	}
}

func TestATailShowsItsLargestWholeMip(t *testing.T) {
	resource, chunk := sample(180, kindFlat, 1, 18).Build()
	texture := open(resource, chunk[4*32*32+1:])
	if _, err := texture.PNG(); !errors.Is(err, fault.Malformed) {
		t.Errorf("a chunk that is cut short gives %v", err)
	}
	texture.Tail = true
	file, picture := export(t, texture)
	if !bytes.Equal(picture.Pix, chunk[4*(32*32+16*16):][:4*8*8]) {
		t.Errorf("it shows %v", picture.Rect)
	}
	if result, err := texture.Import(file); err != nil || result.Chunk != nil {
		t.Errorf("saving it unchanged is an edit: %v", err)
	}
	if result, err := texture.Import(encode(stacked(32, 32, 1))); err != nil || !bytes.Equal(result.Chunk, chunk) {
		t.Errorf("a picture of the full size does not give the whole chunk: %v", err)
	}
}

func TestRefusedPictures(t *testing.T) {
	for want, c := range map[string]struct {
		spec          fbtest.Texture
		width, height int
	}{
		"preview":        {sample(180, kindFlat, 1, 64), 32, 32},
		"multiples of 4": {sample(180, kindFlat, 1, 54), 30, 32},
		"multiple of 6":  {sample(180, kindCube, 6, 18), 32, 32},
		"square":         {sample(180, kindCube, 6, 18), 32, 48},
	} {
		if _, err := open(c.spec.Build()).Import(encode(stacked(c.width, c.height, 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func checkAny(t *testing.T, resource, chunk []byte, tail bool) {
	if _, err := ParseHeader(resource); err != nil {
		return
	}
	texture := open(resource, chunk)
	texture.Tail = tail
	if _, err := texture.PNG(); err == nil {
		export(t, texture)
		_, _ = texture.Import(encode(stacked(32, 32, 1)))
	}
}

func TestDamagedHeaders(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	resource, chunk := sample(180, kindFlat, 1, 54).Build()
	for i := range 500 {
		checkAny(t, fbtest.Damage(random, resource), chunk, i%2 == 0)
	}
}

func FuzzTexture(f *testing.F) {
	for kind, images := range []int{1, 6, 3, 2} {
		resource, chunk := sample([]int{180, 140, 132}[kind%3], kind, images, 54).Build()
		f.Add(resource, chunk, kind == 0)
	}
	f.Fuzz(checkAny)
}
