package texture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/dds"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	bc7   = Settings{colourGroup, bestColour, trueColour, true, true, true}
	rgba8 = Settings{colourGroup, uncompressed, trueColour, false, true, true}
	white = color.NRGBA{255, 255, 255, 255}
	red   = color.NRGBA{255, 0, 0, 255}
)

func gradient(width, height int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.SetNRGBA(x, y, color.NRGBA{uint8(3 * x), uint8(5 * y), uint8(x * y), 255})
		}
	}
	return img
}

func painted(img *image.NRGBA, area image.Rectangle, c color.Color) *image.NRGBA {
	out := &image.NRGBA{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}
	draw.Draw(out, area, image.NewUniform(c), image.Point{}, draw.Src)
	return out
}

func encoded(img image.Image) []byte {
	var file bytes.Buffer
	must(0, png.Encode(&file, img))
	return file.Bytes()
}

func xbm(img image.Image, s Settings) []byte {
	return must(New(pixel.FromImage(img), s, compression.Fast))
}

func opened(resource []byte) *Texture {
	return must(Open(bytes.NewReader(resource), int64(len(resource))))
}

type content interface {
	io.ReaderAt
	Size() int64
}

func readAll(c content) ([]byte, error) { return io.ReadAll(io.NewSectionReader(c, 0, c.Size())) }

func shown(resource []byte) *image.NRGBA { return decoded(opened(resource).PNG()) }

func decoded(c content) *image.NRGBA {
	return must(png.Decode(bytes.NewReader(must(readAll(c))))).(*image.NRGBA)
}

func edit(saved, current []byte, served ...[]byte) Edit {
	return Edit{Path: "base/a.xbm", Saved: saved, Current: current, Served: served, Level: compression.Fast, Warnf: func(string, ...any) {}}
}

// altered returns a resource with a change to its root and its blob.
func altered(resource []byte, change func(root, blob *cr2w.Value)) []byte {
	file, t, err := parse(resource)
	must(0, err)
	change(t.root, t.blob)
	return must(file.Save(compression.Fast))
}

// ofSlices makes a texture of 2 x 2 slices, in which slice i is the colour i+1 throughout.
func ofSlices(class, kind string, n int) []byte {
	_, t, err := parse(xbm(gradient(2, 2), rgba8))
	must(0, err)
	var data []byte
	for i := range n {
		data = append(data, slices.Repeat([]byte{byte(i + 1)}, t.Size())...)
	}
	t.buffer.SetBytes(data)
	t.blob.At("header", "textureInfo").Set("type", cr2w.Enum("GpuWrapApieTextureType", kind)).Set("sliceCount", cr2w.Uint16(uint16(n)))
	holder := "renderTextureResource"
	if class == probeClass {
		holder = "textureData"
	}
	return must(cr2w.New(cr2w.Struct(class).Set(holder, t.root.Field("renderTextureResource"))).Save(compression.Fast))
}

func identityLUT(n int) []byte {
	h := dds.Header{Chain: pixel.Chain{Format: pixel.RGBA32Float, Width: n, Height: n, Depth: n, Mips: 1}, Slices: 1}
	file := h.Bytes()
	for i := range n * n * n {
		for _, level := range []int{i % n, i / n % n, i / n / n, n - 1} {
			file = binary.LittleEndian.AppendUint32(file, math.Float32bits(float32(level)/float32(n-1)))
		}
	}
	return must(ImportDDS(edit(file, xbm(gradient(1, 1), rgba8)))).Resource
}

func TestBottomRowIsStoredFirst(t *testing.T) {
	img := gradient(5, 3)
	resource := xbm(img, rgba8)
	if !bytes.Equal(shown(resource).Pix, img.Pix) || !bytes.Equal(must(opened(resource).Image(5)).Pix, img.Pix) {
		t.Error("the picture changed")
	}
	if !bytes.HasPrefix(must(opened(resource).data()), img.Pix[2*img.Stride:]) {
		t.Error("the data does not start with the bottom row")
	}
}

func TestImageTakesTheNearestMip(t *testing.T) {
	tex := opened(xbm(gradient(64, 32), bc7))
	for side, want := range map[int]int{1: 1, 16: 16, 17: 32, 1000: 64} {
		if got := must(tex.Image(side)).Rect.Dx(); got != want {
			t.Errorf("for %d: %d wide, want %d", side, got, want)
		}
	}
}

func TestWrongHeadersOfRealFiles(t *testing.T) {
	good := xbm(gradient(16, 16), bc7)
	data := must(opened(good).data())
	for name, c := range map[string]struct {
		change func(root, blob *cr2w.Value)
		mips   int
	}{
		"a larger root":     {func(root, _ *cr2w.Value) { root.Set("width", cr2w.Uint32(64)) }, 5},
		"no table":          {func(_, blob *cr2w.Value) { blob.Field("header").Remove("mipMapInfo") }, 5},
		"a doubled buffer":  {func(_, blob *cr2w.Value) { blob.Field("textureData").SetBytes(slices.Repeat(data, 2)) }, 5},
		"a short buffer":    {func(_, blob *cr2w.Value) { blob.Field("textureData").SetBytes(data[:330]) }, 2},
		"too few mips told": {func(_, blob *cr2w.Value) { blob.At("header", "textureInfo").Set("mipCount", cr2w.Uint8(3)) }, 5},
	} {
		resource := altered(good, c.change)
		if mips := opened(resource).Mips; mips != c.mips || !bytes.Equal(shown(resource).Pix, shown(good).Pix) {
			t.Errorf("%s: %d mips, want %d, or another picture", name, mips, c.mips)
		}
		saved := encoded(painted(shown(good), image.Rect(0, 0, 4, 4), red))
		if got := shown(must(ImportPNG(edit(saved, resource))).Resource).NRGBAAt(0, 0); got != red {
			t.Errorf("%s: painted red, got %v", name, got)
		}
	}
}

func TestSlicesAreLaidOut(t *testing.T) {
	cross := "\x00\x03\x00\x00" + "\x02\x05\x01\x06" + "\x00\x04\x00\x00"
	for _, c := range []struct {
		resource []byte
		want     string
	}{
		{ofSlices(cubeClass, "TEXTYPE_CUBE", 6), cross},
		{ofSlices(probeClass, "TEXTYPE_CUBE", 6), cross},
		{ofSlices(arrayClass, "TEXTYPE_ARRAY", 3), "\x01\x02\x03"},
	} {
		img, got := shown(c.resource), ""
		for y := 1; y < img.Rect.Dy(); y += 2 {
			for x := 1; x < img.Rect.Dx(); x += 2 {
				got += string(rune(img.NRGBAAt(x, y).R))
			}
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		file := must(readAll(opened(c.resource).DDS()))
		if result, err := ImportDDS(edit(file, c.resource)); err != nil || result.Resource != nil {
			t.Errorf("its own DDS is an edit: %v", err)
		}
	}
}

func TestLUTIsAHaldPreview(t *testing.T) {
	lut := identityLUT(5)
	img := shown(lut)
	if got, want := img.NRGBAAt(63+64*3, 8*42+1), (color.NRGBA{255, 45, 170, 255}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if result, err := ImportPNG(edit(encoded(img), lut)); err != nil || result.Resource != nil {
		t.Errorf("the unchanged preview is an edit: %v", err)
	}
	_, err := ImportPNG(edit(encoded(painted(img, image.Rect(0, 0, 1, 1), red)), lut))
	if err == nil || !strings.Contains(err.Error(), "a.xbm.dds") {
		t.Errorf("a changed preview gives %v", err)
	}
}

func TestNewTextureGetsSettingsFromItsName(t *testing.T) {
	glass, grey := image.NewUniform(color.NRGBA{255, 255, 255, 128}), image.NewUniform(color.Gray{Y: 255})
	for _, c := range []struct {
		name, want string
		paint      image.Image
		red        uint8
	}{
		{"wall", "BC7 true 4", glass, 255},
		{"Wall_N02", "BC5 false 4", glass, 255},
		{"wall_r", "BC4 false 4", grey, 255},
		{"skin_rm01", "BC7 false 4", image.NewUniform(red), 255},
		{"a_data", "RGBA8 false 1", glass, 255},
		{"a_lut", "RGBA16 false 1", glass, 255},
		{"gun_icon", "BC3 true 1", glass, 188},
		{"decal_logo", "BC7 true 4", glass, 188},
		{"decal_m", "BC4 false 4", glass, 255},
	} {
		img := image.NewNRGBA(image.Rect(0, 0, 8, 8))
		draw.Draw(img, img.Rect, c.paint, image.Point{}, draw.Src)
		e := edit(encoded(img), nil)
		e.Path = "normal_maps/" + c.name + ".xbm"
		tex := opened(must(ImportPNG(e)).Resource)
		got, r := fmt.Sprint(tex.Format, tex.SRGB, tex.Mips), must(tex.Image(8)).Pix[0]
		if got != c.want || r < c.red-1 || r-1 > c.red {
			t.Errorf("%s: got %s with red %d, want %s with %d", c.name, got, r, c.want, c.red)
		}
	}
}

func TestNewSizeKeepsSettingsAndClearsBias(t *testing.T) {
	old := altered(xbm(gradient(16, 16), bc7), func(root, _ *cr2w.Value) { root.Field("setup").Set("platformMipBiasPC", cr2w.Uint8(1)) })
	e, warning := edit(encoded(gradient(34, 8)), old), ""
	e.Warnf = func(format string, args ...any) { warning = fmt.Sprintf(format, args...) }
	if got := must(ImportPNG(e)).Resource; !bytes.Equal(must(readAll(opened(got).DDS())), must(readAll(opened(xbm(gradient(34, 8), bc7)).DDS()))) ||
		opened(got).root.Field("width").Uint(0) != 34 || opened(got).root.At("setup", "platformMipBiasPC") != nil {
		t.Error("it is not what a new texture would be")
	}
	if !strings.Contains(warning, "multiples of 4") {
		t.Errorf("the warning is %q", warning)
	}
}

func TestStaleFilesRevertNothing(t *testing.T) {
	left, right := image.Rect(0, 0, 8, 8), image.Rect(16, 0, 24, 8)
	first := xbm(gradient(32, 16), bc7)
	paint := func(resource []byte, area image.Rectangle, c color.Color) []byte {
		return must(ImportPNG(edit(encoded(painted(shown(resource), area, c)), resource))).Resource
	}
	second := paint(first, left, red)
	for name, way := range map[string]struct {
		file func(resource []byte) []byte
		save func(Edit) (Result, error)
	}{
		"PNG": {func(r []byte) []byte { return encoded(shown(r)) }, ImportPNG},
		"DDS": {func(r []byte) []byte { return must(readAll(opened(r).DDS())) }, ImportDDS},
	} {
		if got := must(way.save(edit(way.file(first), second, first, second))); got.Resource != nil {
			t.Errorf("%s: an untouched old file is an edit", name)
		}
		got := must(way.save(edit(way.file(paint(first, right, white)), second, first, second)))
		if img := shown(got.Resource); got.Overlaps || img.NRGBAAt(0, 0) != red || img.NRGBAAt(16, 0) != white {
			t.Errorf("%s: separate edits were not both kept, or overlap: %t", name, got.Overlaps)
		}
		got = must(way.save(edit(way.file(paint(first, left, white)), second, first)))
		if !got.Overlaps || shown(got.Resource).NRGBAAt(0, 0) != white {
			t.Errorf("%s: the later edit did not win, or no overlap was told", name)
		}
		resized := xbm(gradient(8, 8), bc7)
		if got := must(way.save(edit(way.file(first), resized, first))); got.Resource != nil {
			t.Errorf("%s: an untouched file undoes a new size", name)
		}
		if got := must(way.save(edit(way.file(second), resized, first))); !got.Overlaps || opened(got.Resource).Width != 32 {
			t.Errorf("%s: an edit of the old size did not win, or no overlap was told", name)
		}
	}
}

func TestSavingTheSamePictureAgainOverlapsNothing(t *testing.T) {
	first := xbm(gradient(32, 16), bc7)
	picture := shown(first)
	draw.Draw(picture, image.Rect(1, 1, 14, 14), gradient(200, 200), image.Pt(150, 150), draw.Src)
	second := must(ImportPNG(edit(encoded(picture), first))).Resource
	if got := must(ImportPNG(edit(encoded(picture), second, first))); got.Resource != nil || got.Overlaps {
		t.Errorf("it is an edit, or overlaps: %t", got.Overlaps)
	}
}

func TestDDSIsStoredAsItIs(t *testing.T) {
	for format, want := range map[pixel.Format]pixel.Format{
		pixel.BC7: pixel.BC7, pixel.BC1: pixel.BC1, pixel.BC6HSigned: pixel.BC6HSigned, pixel.R16Float: pixel.R16Float,
		pixel.R32Float: pixel.R32Float, pixel.BGRA8: pixel.RGBA8, pixel.BC2: pixel.RGBA8, pixel.RG16: pixel.RGBA16,
	} {
		h := dds.Header{Chain: pixel.Chain{Format: format, Width: 8, Height: 4, Depth: 1, Mips: 3}, Slices: 1}
		data := gradient(16, 16).Pix[:h.Size()]
		tex := opened(must(ImportDDS(edit(append(h.Bytes(), data...), xbm(gradient(16, 16), bc7)))).Resource)
		if tex.Format != want || tex.Mips != 3 || !tex.Settings.Gamma || !bytes.Equal(must(tex.Image(2)).Pix, h.Surface(data, 2).NRGBA(true).Pix) {
			t.Errorf("%s became %+v, or its texels changed", format, tex.Header)
		}
	}
}

// countingReader counts the bytes that are read.
type countingReader struct {
	io.ReaderAt
	n int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.n += len(p)
	return r.ReaderAt.ReadAt(p, offset)
}

func TestLargeTextureIsServedInLittleMemory(t *testing.T) {
	chain := pixel.Chain{Format: pixel.BC1, Width: 8192, Height: 8192, Depth: 1, Mips: 1}
	data := slices.Repeat(gradient(512, 64).Pix, chain.Size()/(512*64*4))
	resource := altered(xbm(gradient(4, 4), bc7), func(root, _ *cr2w.Value) {
		replaceImage(root, Settings{Group: colourGroup, Compression: "TCM_DXTNoAlpha", RawFormat: trueColour}, chain, data)
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	source := &countingReader{ReaderAt: bytes.NewReader(resource)}
	file := must(Open(source, int64(len(resource)))).PNG()
	if file.Size() < 8192*8192*4 || source.n > 8192 {
		t.Errorf("a size of %d took reading %d bytes", file.Size(), source.n)
	}
	for at, piece := int64(0), make([]byte, 128<<10); at < file.Size(); at += int64(len(piece)) {
		must(file.ReadAt(piece[:min(int64(len(piece)), file.Size()-at)], at))
	}
	runtime.ReadMemStats(&after)
	if beyond := int(after.TotalAlloc-before.TotalAlloc) - len(data); beyond > 100<<20 || file.Memory() > int64(len(data))+1<<20 {
		t.Errorf("allocated %d bytes beyond the data, and holds %d", beyond, file.Memory())
	}
}

func seedResources() [][]byte {
	return [][]byte{
		xbm(gradient(6, 5), bc7), xbm(gradient(3, 2), rgba8), identityLUT(2),
		xbm(gradient(4, 4), Settings{colourGroup, "TCM_DXTNoAlpha", trueColour, false, false, true}),
		ofSlices(cubeClass, "TEXTYPE_CUBE", 6), ofSlices(probeClass, "TEXTYPE_CUBE", 6), ofSlices(arrayClass, "TEXTYPE_ARRAY", 2),
	}
}

func checkKind(t *testing.T, err error) {
	t.Helper()
	if err != nil && (fault.KindOf(err) == fault.Bug || fault.KindOf(err) == fault.IO) {
		t.Error(err)
	}
}

func FuzzExport(f *testing.F) {
	for _, seed := range seedResources() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, resource []byte) {
		_, tex, err := parse(resource)
		if checkKind(t, err); err != nil || tex.StoredSize() > 1<<20 {
			return
		}
		file, err := readAll(tex.PNG())
		if checkKind(t, err); err == nil {
			must(png.Decode(bytes.NewReader(file)))
		}
		_, err = readAll(tex.DDS())
		checkKind(t, err)
		_, err = tex.Image(2)
		checkKind(t, err)
	})
}

func FuzzImport(f *testing.F) {
	seeds := seedResources()
	for i, seed := range seeds {
		f.Add(encoded(gradient(6, 5)), seed, seeds[0])
		f.Add(must(readAll(opened(seeds[i/2]).DDS())), seed, seed)
	}
	f.Fuzz(func(t *testing.T, saved, current, served []byte) {
		for _, save := range []func(Edit) (Result, error){ImportPNG, ImportDDS} {
			result, err := save(edit(saved, current, served))
			if checkKind(t, err); err == nil && result.Resource != nil {
				must(readAll(opened(result.Resource).PNG()))
			}
		}
	})
}
