package demo

import (
	"math"

	"xfmount/internal/mesh"
)

// point is a place on an outline, in metres from the axis and from the floor.
type point struct{ radius, height float64 }

const (
	segments    = 64
	shadeBottom = 0.08
	shadeTop    = 0.38
)

// The outlines run upwards. A point that is given twice makes a sharp edge.
var (
	footOutline = []point{
		{0, 0}, {0.125, 0}, {0.125, 0}, {0.125, 0.012}, {0.125, 0.012}, {0.105, 0.02}, {0.075, 0.032}, {0.066, 0.045},
		{0.075, 0.058}, {0.105, 0.068}, {0.112, 0.072}, {0.112, 0.072}, {0.112, 0.086}, {0.112, 0.086}, {0, 0.086},
	}
	capOutline = []point{
		{0, 0.374}, {0.118, 0.374}, {0.118, 0.374}, {0.118, 0.386}, {0.118, 0.386}, {0.08, 0.396}, {0.045, 0.414},
		{0.02, 0.434}, {0.01, 0.45}, {0.018, 0.458}, {0.022, 0.47}, {0.016, 0.482}, {0, 0.488},
	}
)

func shadeOutline() (outline []point) {
	const rings = 24
	for i := range rings + 1 {
		t := float64(i) / rings
		outline = append(outline, point{0.1 + 0.055*math.Sin(t*math.Pi), shadeBottom + t*(shadeTop-shadeBottom)})
	}
	return outline
}

// lathe turns an outline around the vertical axis. The texture wraps around it once.
func lathe(outline []point) (part mesh.Part) {
	for i, p := range outline {
		before, after := outline[max(i-1, 0)], outline[min(i+1, len(outline)-1)]
		outward, upward := after.height-before.height, before.radius-after.radius
		length := math.Hypot(outward, upward)
		for s := range segments + 1 {
			u := float64(s) / segments
			sin, cos := math.Sincos((2*u - 1) * math.Pi)
			part.Positions = append(part.Positions, xyz(p.radius*sin, p.height, p.radius*cos))
			part.Normals = append(part.Normals, xyz(outward/length*sin, upward/length, outward/length*cos))
			part.UVs = append(part.UVs, [2]float32{float32(u), 1 - float32(i)/float32(len(outline)-1)})
			if i > 0 && s > 0 && p != before {
				top := uint32(i*(segments+1) + s)
				bottom := top - segments - 1
				part.Indices = append(part.Indices, bottom-1, bottom, top, bottom-1, top, top-1)
			}
		}
	}
	return part
}

func xyz(x, y, z float64) [3]float32 { return [3]float32{float32(x), float32(y), float32(z)} }

func join(a, b mesh.Part) mesh.Part {
	for _, index := range b.Indices {
		a.Indices = append(a.Indices, index+uint32(len(a.Positions)))
	}
	a.Positions, a.Normals, a.UVs = append(a.Positions, b.Positions...), append(a.Normals, b.Normals...), append(a.UVs, b.UVs...)
	return a
}
