package bake

import (
	"image"
	"slices"
)

// Multilayer is a material of layers, the lowest first, over a normal map of the whole surface.
type Multilayer struct {
	Layers         []Layer
	Normal         Map
	NormalTiling   Tiling
	NormalStrength float32
}

// Result is a baked material as glTF has it.
type Result struct {
	// Colour is sRGB. Finish has roughness in green and metalness in blue.
	Colour, Finish, Normal *image.NRGBA
}

// sum is what the layers have put on a texel so far, and how much of it they cover.
type sum struct{ red, green, blue, roughness, metalness, normalX, normalY, covered float32 }

// Bake flattens the material over texture coordinates 0 to 1, on all cores.
func (m *Multilayer) Bake(size image.Point) Result {
	bounds := image.Rectangle{Max: size}
	out := Result{image.NewNRGBA(bounds), image.NewNRGBA(bounds), image.NewNRGBA(bounds)}
	coats := make([]coat, len(m.Layers))
	for i, l := range m.Layers {
		coats[i] = newCoat(l, size)
	}
	global := m.Normal.sampler(m.NormalTiling, size)
	inBands(size.Y, func(top, bottom int) {
		sums, mask, normals := make([]sum, size.X), make([]float32, size.X), make([]Texel, size.X)
		for y := top; y < bottom; y++ {
			clear(sums)
			for i := range slices.Backward(coats) {
				coats[i].add(sums, mask, y)
			}
			global.row(normals, y)
			for x := range sums {
				s, at := &sums[x], y*out.Colour.Stride+4*x
				store(out.Colour.Pix[at:], Texel{s.red, s.green, s.blue, 1}, true)
				store(out.Finish.Pix[at:], Texel{1, s.roughness / 255, s.metalness / 255, 1}, false)
				store(out.Normal.Pix[at:], m.reorient(normals[x], s.normalX/127, s.normalY/127), false)
			}
		}
	})
	return out
}

// reorient lays the layers' normal over the global one, as if that were the flat surface.
func (m *Multilayer) reorient(global Texel, layerX, layerY float32) Texel {
	tx, ty, tz := unit((2*global[0]-1)*m.NormalStrength, (2*global[1]-1)*m.NormalStrength)
	sx, sy, sz := unit(-layerX, -layerY)
	tz++
	along := (tx*sx + ty*sy + tz*sz) / tz
	return encodeNormal(tx*along-sx, ty*along-sy, tz*along-sz) // a rotation, so still of length 1
}

// coat is a layer made ready for one size of bake.
type coat struct {
	Layer
	mask        grid
	tile, blend lookup
	steepness   float32
}

// lookup is the nearest texel of a map for each column and row. The map's size matches its tiling.
type lookup struct{ across, down []int32 }

func newLookup(g grid) lookup {
	nearest := func(taps []tap) []int32 {
		texels := make([]int32, len(taps))
		for i, t := range taps {
			texels[i] = t.nearest()
		}
		return texels
	}
	return lookup{nearest(g.across), nearest(g.down)}
}

func newCoat(l Layer, size image.Point) coat {
	const hardStep = 1e-4
	c := coat{
		Layer: l, steepness: 1 / max(l.Contrast, hardStep),
		tile:  newLookup(l.Tiling.grid(size, l.Tile.size)),
		blend: newLookup(l.BlendTiling.grid(size, l.Microblend.Size())),
	}
	if l.Mask != nil {
		c.mask = edgedGrid(size, l.Mask.Rect.Max)
	}
	return c
}

// add gives the layer its share of what the layers above it have left uncovered.
func (c *coat) add(sums []sum, mask []float32, y int) {
	if c.Mask != nil {
		c.mask.maskRow(mask, c.Mask, y)
	} else {
		for x := range mask {
			mask[x] = 255
		}
	}
	blend := []byte{3: linearByte(c.Microblend.Flat[3])}
	if p := c.Microblend.Picture; p != nil {
		blend = p.Pix[int(c.blend.down[y])*p.Stride:]
	}
	texels := c.Tile.texels[int(c.tile.down[y])*c.Tile.size.X:]
	for x, m := range mask {
		s := &sums[x]
		if m == 0 || s.covered >= 1 {
			continue
		}
		edge := 1 - fromByte[blend[4*c.blend.across[x]+3]]
		share := Clamp(Clamp(edge+(m*(1.0/255)-edge)*c.steepness) * c.Opacity)
		if left := 1 - s.covered; share > left {
			share = left
		}
		t := &texels[c.tile.across[x]]
		s.covered += share
		s.red += share * fromSRGB[t.red]
		s.green += share * fromSRGB[t.green]
		s.blue += share * fromSRGB[t.blue]
		s.roughness += share * float32(t.roughness)
		s.metalness += share * float32(t.metalness)
		s.normalX += share * float32(t.normalX)
		s.normalY += share * float32(t.normalY)
	}
}
