package bake

import (
	"image"
	"math"
)

// Levels is a scale and a bias applied to a value, and then another of each.
type Levels struct{ In, Out [2]float32 }

// Unchanged are the levels that leave a value as it is.
var Unchanged = Levels{In: [2]float32{1, 0}, Out: [2]float32{1, 0}}

func (l Levels) apply(v float32) float32 {
	return Clamp(Clamp(v*l.In[0]+l.In[1])*l.Out[0] + l.Out[1])
}

// Substance is what a layer is made of, such as steel or leather.
type Substance struct {
	Colour, Normal, Roughness, Metalness Map

	Tint           [3]float32
	NormalStrength float32
	// TintLevels picks by roughness where the tint applies. If Out is zero, that is everywhere.
	TintLevels, RoughLevels, MetalLevels Levels
}

// Tile is one repeat of a Substance, worked out once for all the places that show it.
type Tile struct {
	size   image.Point
	texels []tileTexel
}

// tileTexel has its colour in sRGB, and its normal in 127ths.
type tileTexel struct {
	red, green, blue, roughness, metalness uint8
	normalX, normalY                       int8
	_                                      uint8
}

// Footprint is how many texels of a bake with this side one repeat of a map covers.
func (t Tiling) Footprint(side int) int {
	repeats := max(math.Abs(float64(t.Scale[0])), math.Abs(float64(t.Scale[1])))
	if repeats > 1 {
		return max(int(float64(side)/repeats), 1)
	}
	return side
}

// Tile works the substance out at up to side texels, which should match its Footprint.
func (s *Substance) Tile(side int) Tile {
	maps := []Map{s.Colour, s.Normal, s.Roughness, s.Metalness}
	size := Extent(side, maps...)
	tile := Tile{size, make([]tileTexel, size.X*size.Y)}
	signed := func(v float32) int8 { return int8(int(Clamp((v-0.5)*s.NormalStrength+0.5)*254+0.5) - 127) }
	eachTexel(size, maps, func(x, y int, in []Texel) {
		colour, normal, roughness, metalness := in[0], in[1], in[2][0], in[3][0]
		tinted := float32(1)
		if s.TintLevels.Out != [2]float32{} {
			tinted = s.TintLevels.apply(roughness)
		}
		channel := func(i int) uint8 { return srgbByte(colour[i] * Mix(1, s.Tint[i], tinted)) }
		tile.texels[y*size.X+x] = tileTexel{
			red: channel(0), green: channel(1), blue: channel(2),
			roughness: linearByte(s.RoughLevels.apply(roughness)), metalness: linearByte(s.MetalLevels.apply(metalness)),
			normalX: signed(normal[0]), normalY: signed(normal[1]),
		}
	})
	return tile
}

// Layer is one coat of a multilayered material.
type Layer struct {
	Tile   Tile
	Tiling Tiling
	// Mask says where the layer is, and is nil for everywhere. Its bounds start at the origin.
	Mask    *image.Gray
	Opacity float32
	// Microblend's alpha frays the mask's edges, the more so the lower Contrast is.
	Microblend  Map
	BlendTiling Tiling
	Contrast    float32
}

// edgedGrid is the taps of a picture in a mask or a ramp, which unlike a texture ends at its edges.
func edgedGrid(output, source image.Point) grid {
	g := Once.grid(output, source)
	for _, taps := range [][]tap{g.across, g.down} {
		for i, t := range taps {
			if t.far < t.near && i < len(taps)/2 {
				taps[i].near = t.far
			} else if t.far < t.near {
				taps[i].far = t.near
			}
		}
	}
	return g
}

// maskRow fills dst with a row of a mask, from 0 to 255.
func (g grid) maskRow(dst []float32, mask *image.Gray, y int) {
	down := g.down[y]
	upper, lower := mask.Pix[int(down.near)*mask.Stride:], mask.Pix[int(down.far)*mask.Stride:]
	for x, t := range g.across {
		a, b, c, d := upper[t.near], upper[t.far], lower[t.near], lower[t.far]
		if dst[x] = float32(a); a != b || a != c || a != d {
			dst[x] = Mix(Mix(float32(a), float32(b), t.share), Mix(float32(c), float32(d), t.share), down.share)
		}
	}
}

// Fit returns a mask that is no larger than a bake of this side needs.
func Fit(mask *image.Gray, side int) *image.Gray {
	size := image.Pt(min(mask.Rect.Dx(), side), min(mask.Rect.Dy(), side))
	if size == mask.Rect.Max {
		return mask
	}
	out, g, row := image.NewGray(image.Rectangle{Max: size}), edgedGrid(size, mask.Rect.Max), make([]float32, size.X)
	for y := range size.Y {
		g.maskRow(row, mask, y)
		for x, v := range row {
			out.Pix[y*out.Stride+x] = byte(v + 0.5)
		}
	}
	return out
}
