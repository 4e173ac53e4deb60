package convert_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/convert"
	"xfmount/internal/corpus"
	"xfmount/internal/cr2w"
	"xfmount/internal/pixel"
	"xfmount/internal/texture"
	"xfmount/names"
)

func pictureResource(path string, data []byte) convert.Resource {
	return convert.Resource{Path: path, Content: bytes.NewReader(data)}
}

// pictureBytes reads what a To method returns.
func pictureBytes(t testing.TB) func(convert.Content, error) []byte {
	return func(content convert.Content, err error) []byte {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		data := make([]byte, content.Size())
		if _, err := io.ReadFull(io.NewSectionReader(content, 0, content.Size()), data); err != nil {
			t.Fatal(err)
		}
		return data
	}
}

func decodePicture(t testing.TB, data []byte) *image.NRGBA {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if nrgba, ok := img.(*image.NRGBA); ok {
		return nrgba
	}
	out := image.NewNRGBA(img.Bounds())
	draw.Draw(out, out.Rect, img, image.Point{}, draw.Src)
	return out
}

func encodePicture(t testing.TB, img image.Image) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&out, img); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func pictureOf(t testing.TB, resource []byte) *image.NRGBA {
	t.Helper()
	return decodePicture(t, pictureBytes(t)(new(convert.Converter).ToPNG(pictureResource("a.xbm", resource))))
}

func pictureDigest(img *image.NRGBA) string {
	return fmt.Sprintf("%dx%d %s", img.Rect.Dx(), img.Rect.Dy(), corpus.Digest(img.Pix))
}

func psnr(a, b *image.NRGBA) float64 {
	var sum float64
	for i := range a.Pix {
		d := float64(a.Pix[i]) - float64(b.Pix[i])
		sum += d * d
	}
	return 10 * math.Log10(255*255*float64(len(a.Pix))/sum)
}

func TestCorpusTexturesMatchDirectXTexAndSaveUnchanged(t *testing.T) {
	var c convert.Converter
	for _, e := range corpus.Entries(t) {
		if e.Image == "" && !strings.HasSuffix(e.Path, ".xbm") {
			continue
		}
		data := e.Bytes(t)
		file := pictureBytes(t)(c.ToPNG(pictureResource(e.Path, data)))
		if got := pictureDigest(decodePicture(t, file)); e.Image != "" && got != e.Image {
			t.Errorf("%s: pixels are %s, want %s", e, got, e.Image)
		}
		if len(file) > 5<<20 {
			continue // to keep the test short
		}
		if result, err := c.FromPNG(convert.Edit{Saved: file, Current: data}); err != nil || result.Resource != nil {
			t.Errorf("%s: its own PNG is an edit: %v", e, err)
		}
		dds := pictureBytes(t)(c.ToDDS(pictureResource(e.Path, data)))
		if result, err := c.FromDDS(convert.Edit{Saved: dds, Current: data}); err != nil || result.Resource != nil {
			t.Errorf("%s: its own DDS is an edit: %v", e, err)
		}
	}
}

func TestCorpusTexturesKeepWhatIsNotPainted(t *testing.T) {
	c := convert.Converter{Level: compression.Fast}
	for _, e := range corpus.Entries(t) {
		var width, height int
		if _, _ = fmt.Sscanf(e.Image, "%dx%d", &width, &height); min(width, height) < 16 || width*height >= 1<<20 {
			continue
		}
		data := e.Bytes(t)
		want, paint := pictureOf(t, data), color.Black
		if want.Pix[0] < 128 {
			paint = color.White
		}
		area := image.Rect(0, 0, width/2&^3, height-height/2&^3) // blocks count from the bottom
		draw.Draw(want, area, image.NewUniform(paint), image.Point{}, draw.Src)
		result, err := c.FromPNG(convert.Edit{Saved: encodePicture(t, want), Current: data})
		if err != nil || result.Resource == nil {
			t.Fatalf("%s: not imported: %v", e, err)
		}
		got, below := pictureOf(t, result.Resource), want.PixOffset(0, area.Max.Y)
		if got.NRGBAAt(1, 1).R != want.Pix[0] || !bytes.Equal(got.Pix[below:], want.Pix[below:]) {
			t.Errorf("%s: the paint is missing, or more than it changed", e)
		}
	}
}

func TestBC7IsAsGoodAsWhatModsShip(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(corpus.Path(t, "imports/png"), "*.png"))
	if len(files) == 0 {
		t.Fatal("no PNGs in the corpus")
	}
	c := convert.Converter{Level: compression.Fast}
	for _, file := range files {
		name := "imports/png/" + strings.TrimSuffix(filepath.Base(file), ".png")
		saved, shipped := corpus.ReadFile(t, name+".png"), corpus.ReadFile(t, name+".xbm")
		source := decodePicture(t, saved)
		floor := psnr(source, pictureOf(t, shipped))
		for way, current := range map[string][]byte{"anew": nil, "over the shipped one": shipped} {
			result, err := c.FromPNG(convert.Edit{Path: "a.xbm", Saved: saved, Current: current})
			if err != nil {
				t.Fatal(err)
			}
			got := psnr(source, pictureOf(t, result.Resource))
			t.Logf("%s %s: %.2f dB, shipped %.2f", name, way, got, floor)
			if got < floor-0.5 {
				t.Errorf("%s %s is too poor", name, way)
			}
		}
	}
}

// A new texture is described as WolvenKit describes one.
func TestNewTextureEqualsAShippedOneButForItsData(t *testing.T) {
	shipped := corpus.ReadFile(t, "imports/png/variant02.xbm")
	old, err := texture.Open(bytes.NewReader(shipped), int64(len(shipped)))
	if err != nil {
		t.Fatal(err)
	}
	made, err := texture.New(pixel.NewImage(old.Format.Layout(), old.Width, old.Height), old.Settings, compression.Fast)
	if err != nil {
		t.Fatal(err)
	}
	withoutData := func(resource []byte) []byte {
		file, err := cr2w.Parse(resource)
		if err != nil {
			t.Fatal(err)
		}
		file.Root().At("renderTextureResource", "renderResourceBlobPC", "textureData").SetBytes([]byte("none"))
		saved, err := file.Save(compression.Fast)
		if err != nil {
			t.Fatal(err)
		}
		return saved
	}
	if got, want := withoutData(made), withoutData(shipped); !bytes.Equal(got, want) {
		t.Errorf("got\n%q\nwant\n%q", got, want)
	}
}

func TestCorpusMasks(t *testing.T) {
	c := convert.Converter{Level: compression.Fast}
	for _, e := range corpus.Entries(t, ".mlmask") {
		data := e.Bytes(t)
		parts, err := c.MaskLayers(pictureResource(e.Path, data))
		if err != nil || len(parts) != len(e.Layers) {
			t.Fatalf("%s: %d layers, want %d: %v", e, len(parts), len(e.Layers), err)
		}
		layer := func(resource []byte, i int) []byte {
			return pictureBytes(t)(c.ToMaskLayer(pictureResource(e.Path, resource), parts[i]))
		}
		want := decodePicture(t, layer(data, 1))
		draw.Draw(want, image.Rectangle{Max: want.Rect.Max.Div(2)}, image.NewUniform(color.Gray{Y: 77}), image.Point{}, draw.Src)
		painted, err := c.FromMaskLayer(convert.Edit{Part: parts[1], Saved: encodePicture(t, want), Current: data})
		if err != nil {
			t.Fatal(err)
		}
		if got := decodePicture(t, layer(painted.Resource, 1)); got.Rect != want.Rect || psnr(got, want) < 45 {
			t.Errorf("%s: the painted layer is %v, want %v, or too far off", e, got.Rect, want.Rect)
		}
		for i, digest := range e.Layers {
			file := layer(data, i)
			if got := pictureDigest(decodePicture(t, file)); got != digest {
				t.Errorf("%s: layer %d is %s, want %s", e, i, got, digest)
			}
			if i != 1 && !bytes.Equal(layer(painted.Resource, i), file) {
				t.Errorf("%s: painting layer 1 changed layer %d", e, i)
			}
			if result, err := c.FromMaskLayer(convert.Edit{Part: parts[i], Saved: file, Current: data}); err != nil || result.Resource != nil {
				t.Errorf("%s: its own layer %d is an edit: %v", e, i, err)
			}
		}
	}
}

// sheetDepot finds the resources of one mod.
type sheetDepot struct {
	t   *testing.T
	mod *corpus.Archive
}

func (d sheetDepot) Open(path string) (convert.Resource, error) {
	for _, e := range d.mod.Entries {
		if e.Hash == names.Hash(path) {
			return convert.Resource{Path: e.Path, Content: e.Open(d.t)}, nil
		}
	}
	return convert.Resource{}, fs.ErrNotExist
}

func TestEveryListedAtlasPartOpens(t *testing.T) {
	total := 0
	for _, e := range corpus.Entries(t, ".inkatlas") {
		c, atlas := convert.Converter{Depot: sheetDepot{t, e.Archive}}, pictureResource(e.Path, e.Bytes(t))
		parts, err := c.AtlasParts(atlas)
		if err != nil {
			t.Fatalf("%s: %v", e, err)
		}
		for _, part := range parts {
			decodePicture(t, pictureBytes(t)(c.ToAtlasPart(atlas, part)))
		}
		total += len(parts)
	}
	if t.Log(total, "parts"); total == 0 {
		t.Error("no atlas has parts")
	}
}
