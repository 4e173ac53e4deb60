// Package bake computes pictures from other pictures: the maps of a multilayered
// material, and any that follow from a formula for each texel.
//
// Pictures have their top row first and repeat in both directions.
// All arithmetic is in linear light.
package bake

import (
	"image"
	"math"

	"xfmount/internal/parallel"
)

// Texel is red, green, blue and alpha, usually from 0 to 1.
type Texel = [4]float32

// Map is a picture to sample, or one value everywhere.
type Map struct {
	// Picture is nil for a flat map. Its bounds start at the origin.
	Picture *image.NRGBA
	SRGB    bool
	Flat    Texel
}

// Size is 1 by 1 for a flat map.
func (m Map) Size() image.Point {
	if m.Picture == nil {
		return image.Pt(1, 1)
	}
	return m.Picture.Rect.Max
}

// Tiling says which part of a map lies on a surface, in the game's texture
// coordinates, which run upwards: a point uv shows Offset + Scale*uv.
type Tiling struct{ Scale, Offset [2]float32 }

// Once lays a map on the surface as it is.
var Once = Tiling{Scale: [2]float32{1, 1}}

// tap is a place between two neighbouring texels.
type tap struct {
	near, far int32
	share     float32 // of far
}

// nearest returns the closer of the two.
func (t tap) nearest() int32 {
	if t.share < 0.5 {
		return t.near
	}
	return t.far
}

// taps locates each of count texels along an axis in a map with side texels.
func (t Tiling) taps(axis, count, side int) []tap {
	scale, offset := float64(t.Scale[axis]), float64(t.Offset[axis])
	if axis == 1 {
		offset = 1 - scale - offset
	}
	taps := make([]tap, count)
	for i := range taps {
		at := offset + scale*(float64(i)+0.5)/float64(count)
		if at -= math.Floor(at); math.IsNaN(at) {
			at = 0
		}
		whole, share := math.Modf(at*float64(side) + float64(side) - 0.5)
		taps[i] = tap{int32(int(whole) % side), int32((int(whole) + 1) % side), float32(share)}
	}
	return taps
}

// grid is the taps of an output picture in a map.
type grid struct{ across, down []tap }

func (t Tiling) grid(output, source image.Point) grid {
	return grid{t.taps(0, output.X, source.X), t.taps(1, output.Y, source.Y)}
}

// sampler reads a map at the size of an output picture.
type sampler struct {
	Map
	grid
	direct bool // texel for texel
}

func (m Map) sampler(t Tiling, size image.Point) sampler {
	return sampler{m, t.grid(size, m.Size()), t == Once && size == m.Size()}
}

func (s *sampler) row(dst []Texel, y int) {
	if s.Picture == nil {
		for x := range dst {
			dst[x] = s.Flat
		}
		return
	}
	curve := &fromByte
	if s.SRGB {
		curve = &fromSRGB
	}
	line := func(y int32) []byte { return s.Picture.Pix[int(y)*s.Picture.Stride:] }
	if s.direct {
		for x, src := 0, line(int32(y)); x < len(dst); x++ {
			p := (*[4]byte)(src[4*x:])
			dst[x] = Texel{curve[p[0]], curve[p[1]], curve[p[2]], fromByte[p[3]]}
		}
		return
	}
	down := s.down[y]
	upper, lower := line(down.near), line(down.far)
	for x, t := range s.across {
		a, b := (*[4]byte)(upper[4*t.near:]), (*[4]byte)(upper[4*t.far:])
		c, d := (*[4]byte)(lower[4*t.near:]), (*[4]byte)(lower[4*t.far:])
		for i, curve := range [4]*[256]float32{curve, curve, curve, &fromByte} {
			dst[x][i] = Mix(Mix(curve[a[i]], curve[b[i]], t.share), Mix(curve[c[i]], curve[d[i]], t.share), down.share)
		}
	}
}

// Extent is the size that loses nothing of any of the maps, but is at most side texels long.
func Extent(side int, maps ...Map) image.Point {
	size := image.Pt(1, 1)
	for _, m := range maps {
		size = image.Pt(max(size.X, m.Size().X), max(size.Y, m.Size().Y))
	}
	return image.Pt(min(size.X, side), min(size.Y, side))
}

// Paint makes a picture whose every texel is shade of the maps' texels in the same place.
// It calls shade on all cores.
func Paint(size image.Point, srgb bool, maps []Map, shade func(in []Texel) Texel) *image.NRGBA {
	out := image.NewNRGBA(image.Rectangle{Max: size})
	eachTexel(size, maps, func(x, y int, in []Texel) {
		store(out.Pix[y*out.Stride+4*x:], shade(in), srgb)
	})
	return out
}

func eachTexel(size image.Point, maps []Map, visit func(x, y int, in []Texel)) {
	samplers := make([]sampler, len(maps))
	for i, m := range maps {
		samplers[i] = m.sampler(Once, size)
	}
	inBands(size.Y, func(top, bottom int) {
		rows, in := make([]Texel, len(maps)*size.X), make([]Texel, len(maps))
		for y := top; y < bottom; y++ {
			for i := range samplers {
				samplers[i].row(rows[i*size.X:][:size.X], y)
			}
			for x := range size.X {
				for i := range in {
					in[i] = rows[i*size.X+x]
				}
				visit(x, y, in)
			}
		}
	})
}

func inBands(height int, work func(top, bottom int)) {
	const rows = 64
	parallel.For((height+rows-1)/rows, func(i int) { work(i*rows, min((i+1)*rows, height)) })
}

// MiddleRow fills dst with the map's colours from left to right, halfway down.
func (m Map) MiddleRow(dst []Texel) {
	size := image.Pt(len(dst), 1)
	s := sampler{Map: m, grid: edgedGrid(size, m.Size())}
	s.row(dst, 0)
}
