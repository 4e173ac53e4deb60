// Package pixeltest makes pictures for tests and benchmarks.
package pixeltest

import (
	"image"
	"math"
	"math/rand/v2"
)

// Photo has what a photograph has: shading at several scales, edges and grain.
func Photo(width, height int) *image.NRGBA {
	img, random := image.NewNRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for y := range height {
		for x := range width {
			u, v := float64(x), float64(y)
			shape := math.Sin(u/61+2*math.Sin(v/83)) * math.Cos(v/47+math.Sin(u/29))
			light := 120 + 50*shape + 14*math.Sin(u/5+v/7)*math.Sin(v/3-u/11) + 3*random.NormFloat64()
			tint := [3]float64{1.15, 0.95, 0.7}
			if shape > 0.35 {
				tint = [3]float64{0.55, 0.9, 1.1}
			}
			texel := img.Pix[img.PixOffset(x, y):]
			for c := range tint {
				texel[c] = uint8(min(max(light*tint[c]+1.5*random.NormFloat64(), 0), 255))
			}
			texel[3] = 255
		}
	}
	return img
}
