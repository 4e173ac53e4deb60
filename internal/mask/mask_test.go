package mask

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"xfmount/compression"
	"xfmount/internal/bcn"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
	"xfmount/internal/texture"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// speckles has two levels, which BC4 keeps exactly, so any shift shows.
func speckles(width, height int, seed uint64) *image.Gray {
	img, random := image.NewGray(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(seed, 0))
	for i := range img.Pix {
		img.Pix[i] = uint8(random.IntN(2) * 200)
	}
	return img
}

func painted(img *image.Gray, area image.Rectangle, level uint8) *image.Gray {
	out := &image.Gray{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}
	draw.Draw(out, area, image.NewUniform(color.Gray{Y: level}), image.Point{}, draw.Src)
	return out
}

func same(a, b *image.Gray) bool { return a.Rect == b.Rect && bytes.Equal(a.Pix, b.Pix) }

func maskOf(layers ...*image.Gray) []byte {
	var pictures []pixel.Image
	for _, img := range layers {
		pictures = append(pictures, pixel.FromImage(img))
	}
	return must(New(pictures, compression.Fast))
}

func opened(resource []byte) *Mask {
	return must(Open(bytes.NewReader(resource), int64(len(resource))))
}

func layerOf(resource []byte, index int) *image.Gray {
	file := must(opened(resource).PNG(index))
	return must(png.Decode(io.NewSectionReader(file, 0, file.Size()))).(*image.Gray)
}

func save(img image.Image, index int, current []byte, served ...[]byte) (texture.Result, error) {
	var file bytes.Buffer
	must(0, png.Encode(&file, img))
	return Import(texture.Edit{Saved: file.Bytes(), Current: current, Served: served, Level: compression.Fast, Warnf: func(string, ...any) {}}, index)
}

// scrambled has random tiles, shifts and blocks, as no encoder of ours would write them.
func scrambled(g geometry, seed byte) *Mask {
	source := rand.NewChaCha8([32]byte{seed})
	random, d := rand.New(source), newDraft(g, 3)
	for tile := range d.tiles {
		for layer := range uint8(3) {
			if random.IntN(2) == 0 || layer == 0 && tile < g.fullTiles() {
				continue
			}
			cell := make([]byte, g.cellPitch()*g.cell()/4)
			_, _ = source.Read(cell)
			d.set(tile, use{d.intern(cell), layer, shifts(random.IntN(3) | random.IntN(3)<<4)})
		}
	}
	return must(d.assemble())
}

var geometries = []geometry{
	{64, 64, 16, 16, 14}, {64, 64, 64, 64, 14}, {128, 128, 4, 4, 14}, {100, 37, 50, 18, 14}, {100, 100, 30, 30, 18},
	{128, 64, 32, 8, 14}, {57, 57, 28, 28, 14}, {30, 30, 0, 0, 14}, {20, 20, 45, 33, 14}, {1, 1, 1, 1, 2},
}

// texel follows the format's definition, one texel at a time.
func (m *Mask) texel(layer, x, y int) uint8 {
	full, low := m.tilesAt(x/m.tile, y/m.tile)
	for _, tile := range []int{full, low} {
		if d, ok := m.find(tile, layer); ok {
			x, y = d.column()*m.cell()+1+x>>d.shifts().x()%m.tile, d.row()*m.cell()+1+y>>d.shifts().y()%m.tile
			rows := pixel.NewImage(1, 4, 4).Rows
			bcn.MaskRounding.DecodeBC4((*bcn.Rows)(rows), m.atlas[y/4*m.atlasPitch()+x/4*blockBytes:][:blockBytes])
			return rows[y%4][x%4]
		}
	}
	return 0
}

func TestLayersFollowTheDefinition(t *testing.T) {
	for _, g := range geometries {
		m := scrambled(g, 1)
		resource := must(m.newFile().Save(compression.Fast))
		for layer := range m.Layers {
			img := layerOf(resource, layer)
			for i, got := range img.Pix {
				x, y := i%img.Stride*g.width/img.Rect.Dx(), i/img.Stride*g.height/img.Rect.Dy()
				if want := m.texel(layer, x, y); got != want {
					t.Fatalf("%v, layer %d at %d, %d: got %d, want %d", g, layer, x, y, got, want)
				}
			}
			if !same(img, must(opened(resource).Layer(layer))) {
				t.Errorf("%v: layer %d differs from its PNG", g, layer)
			}
		}
	}
}

func TestAnySizeThatExportsImports(t *testing.T) {
	for _, g := range geometries {
		resource := must(scrambled(g, 2).newFile().Save(compression.Fast))
		for layer := range 3 {
			size := layerOf(resource, layer).Rect.Size()
			want := painted(speckles(size.X, size.Y, 3), image.Rect(0, 0, 1, 1), 200)
			after := must(save(want, layer, resource)).Resource
			got := layerOf(after, layer)
			// Shifts cannot undo a ratio that is no power of two, so such a layer is scaled to the full size.
			if ratio := g.width / size.X; bits.OnesCount(uint(ratio)) != 1 {
				scaled := slices.Concat(pixel.FromImage(want).Resized(g.width, g.height).Rows...)
				near := func(a, b uint8) bool { return max(a, b)-min(a, b) < 24 }
				if !slices.EqualFunc(got.Pix, scaled, near) {
					t.Errorf("%v: layer %d of %v is not scaled in place", g, layer, size)
				}
			} else if !same(got, want) {
				t.Errorf("%v: layer %d of %v comes back otherwise, as %v", g, layer, size, got.Rect)
			}
			for other := range 3 {
				if other != layer && !same(layerOf(after, other), layerOf(resource, other)) {
					t.Errorf("%v: saving layer %d changed layer %d", g, layer, other)
				}
			}
		}
	}
}

func TestSmallEditKeepsDistantTexels(t *testing.T) {
	resource := must(scrambled(geometries[0], 4).newFile().Save(compression.Fast))
	before := layerOf(resource, 1)
	after := layerOf(must(save(painted(before, image.Rect(0, 0, 16, 16), 0), 1, resource)).Resource, 1)
	if tiles := image.Rect(0, 0, 28, 28); after.Pix[0] != 0 || !same(painted(after, tiles, 0), painted(before, tiles, 0)) {
		t.Error("the paint is missing, or tiles that it does not touch changed")
	}
}

func TestOtherSizesAndNewLayers(t *testing.T) {
	low, full := speckles(16, 16, 1), speckles(64, 64, 2)
	resource := maskOf(low, full)
	for _, c := range []struct {
		index       int
		saved, want *image.Gray
	}{
		{0, full, full},
		{1, low, low},
		{2, low, low},
		{1, image.NewGray(full.Rect), image.NewGray(full.Rect)},
		{1, painted(speckles(100, 10, 3), image.Rect(0, 0, 100, 10), 9), painted(full, full.Rect, 9)},
	} {
		if got := layerOf(must(save(c.saved, c.index, resource)).Resource, c.index); !same(got, c.want) {
			t.Errorf("%v as layer %d comes back otherwise, as %v", c.saved.Rect, c.index, got.Rect)
		}
	}
	if _, err := save(low, 3, resource); fault.KindOf(err) != fault.Unsupported {
		t.Errorf("skipping a layer gives %v", err)
	}
}

func TestStaleLayerRevertsNothing(t *testing.T) {
	img, left, right := speckles(64, 64, 1), image.Rect(0, 0, 9, 9), image.Rect(40, 0, 50, 9)
	first := maskOf(img)
	second := must(save(painted(img, left, 0), 0, first)).Resource
	if must(save(img, 0, second, first)).Resource != nil {
		t.Error("an untouched old file is an edit")
	}
	got := must(save(painted(img, right, 0), 0, second, first))
	if got.Overlaps || !same(layerOf(got.Resource, 0), painted(painted(img, left, 0), right, 0)) {
		t.Errorf("separate edits were not both kept, or overlap: %t", got.Overlaps)
	}
	if !must(save(painted(img, left, 99), 0, second, first)).Overlaps {
		t.Error("no overlap was told")
	}
}

func TestNames(t *testing.T) {
	m := &Mask{Layers: 2}
	if got := string(m.List("base/a_1.mlmask")); got != "a_1_layers/a_1_0.png\na_1_layers/a_1_1.png\n" {
		t.Errorf("the list is %q", got)
	}
	if n, err := LayerOf("A_1_12.PNG"); n != 12 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
	if _, err := LayerOf("a_1 copy.png"); err == nil {
		t.Error("a copy is taken for a layer")
	}
}

func TestManyLargeLayersNeedMemoryForOne(t *testing.T) {
	const side, layers = 4096, 20
	d := newDraft(geometry{side, side, side, side, usualTile}, layers)
	cell := d.intern(slices.Repeat([]byte{9, 9, 0, 0, 0, 0, 0, 0}, 16))
	for tile := range d.fullTiles() {
		for layer := range uint8(layers) {
			d.set(tile, use{cell, layer, 0})
		}
	}
	resource, piece := must(must(d.assemble()).newFile().Save(compression.Fast)), make([]byte, 1<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	file := must(opened(resource).PNG(layers - 1))
	must(io.CopyBuffer(struct{ io.Writer }{io.Discard}, io.NewSectionReader(file, 0, file.Size()), piece))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > side*side*5/4 {
		t.Errorf("serving a layer of %d bytes allocated %d", side*side, used)
	}
}

// FuzzMask changes the header's numbers and the buffers, which compression would otherwise shield.
func FuzzMask(f *testing.F) {
	for _, g := range []geometry{{30, 20, 15, 10, 14}, {9, 9, 9, 9, 2}} {
		m := scrambled(g, 5)
		f.Add([]byte{byte(m.atlasWidth), byte(m.atlasHeight), 3, byte(g.width), byte(g.height), byte(g.lowWidth), byte(g.lowHeight), byte(g.tile)},
			[]byte(m.words), m.atlas, uint8(1))
	}
	f.Fuzz(func(t *testing.T, sizes, tiles, atlas []byte, index uint8) {
		made := &Mask{words: tiles, atlas: atlas}
		for i, field := range made.headerFields()[:min(len(sizes), 8)] {
			*field.value = int(sizes[i])
		}
		resource := must(made.newFile().Save(compression.Fast))
		_, m, err := parse(resource)
		if err != nil {
			return
		}
		img, err := m.Layer(int(index))
		if err != nil {
			return
		}
		result, err := save(speckles(img.Rect.Dx(), img.Rect.Dy(), 1), int(index), resource, resource)
		if err != nil && fault.KindOf(err) != fault.Unsupported && fault.KindOf(err) != fault.OverLimit {
			t.Fatal(err)
		}
		if other := (int(index) + 1) % m.Layers; result.Resource != nil && other != int(index) {
			if was, now := layerOf(resource, other), layerOf(result.Resource, other); was.Rect == now.Rect && !same(was, now) {
				t.Errorf("layer %d changed", other)
			}
		}
	})
}
