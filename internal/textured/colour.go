package textured

import (
	"cmp"
	"slices"

	"xfmount/internal/bake"
	"xfmount/internal/cr2w"
	"xfmount/internal/material"
)

func shade(level float32) bake.Texel { return bake.Texel{level, level, level, 1} }

var white, grey, black = shade(1), shade(bake.Linear(0.5)), shade(0)

// gradient is a colour, in linear light, for each byte.
type gradient [256]bake.Texel

func (g *gradient) at(v float32) bake.Texel { return g[int(bake.Clamp(v)*255+0.5)] }

// readGradient takes stops in any order. Their bytes are interpolated, and then decoded.
func readGradient(entries *cr2w.Value, neutral bake.Texel) *gradient {
	type stop struct {
		at    float32
		bytes [4]float32
	}
	var stops []stop
	for i := range min(entries.Len(), maxStops) {
		stops = append(stops, stop{material.Float(entries.Index(i).Field("value"), 0), material.Colour(entries.Index(i).Field("color"))})
	}
	slices.SortStableFunc(stops, func(a, b stop) int { return cmp.Compare(a.at, b.at) })
	var g gradient
	for i := range g {
		if g[i] = neutral; len(stops) == 0 {
			continue
		}
		at := float32(i) / 255
		next, _ := slices.BinarySearchFunc(stops, at, func(s stop, at float32) int { return cmp.Compare(s.at, at) })
		from, to := stops[max(next-1, 0)], stops[min(next, len(stops)-1)]
		g[i] = linear(mix(from.bytes, to.bytes, bake.Clamp((at-from.at)/(to.at-from.at))))
	}
	return &g
}

// linear decodes the bytes of a colour.
func linear(bytes [4]float32) bake.Texel {
	return bake.Texel{bake.Linear(bytes[0] / 255), bake.Linear(bytes[1] / 255), bake.Linear(bytes[2] / 255), bytes[3] / 255}
}

func mix(a, b bake.Texel, share float32) bake.Texel {
	return bake.Texel{bake.Mix(a[0], b[0], share), bake.Mix(a[1], b[1], share), bake.Mix(a[2], b[2], share), bake.Mix(a[3], b[3], share)}
}

// tinted multiplies two colours, and gives the product an alpha.
func tinted(a, b bake.Texel, alpha float32) bake.Texel {
	return bake.Texel{a[0] * b[0], a[1] * b[1], a[2] * b[2], alpha}
}
