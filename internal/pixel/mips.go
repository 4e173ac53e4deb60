package pixel

import "math"

// Meaning says what a texture's values stand for, which decides how they are averaged for mips.
type Meaning uint8

const (
	// Linear values are averaged as they are.
	Linear Meaning = iota
	// SRGB colour is averaged in linear light.
	SRGB
	// Normal has a unit vector's X and Y in red and green; their average is a unit vector again.
	Normal
)

// span is the texels along one side that a texel of the next mip covers: two, or
// parts of three where the side is odd.
type span struct {
	first   int
	weights []float32
}

func spans(from, to int) []span {
	out, weights := make([]span, to), make([]float32, 0, from+to)
	for i := range out {
		// In these units a source texel is `to` long and a target texel `from`.
		start, end, n := i*from, (i+1)*from, len(weights)
		for t := start / to; t*to < end; t++ {
			weights = append(weights, float32(min(end, (t+1)*to)-max(start, t*to))/float32(from))
		}
		out[i] = span{start / to, weights[n:]}
	}
	return out
}

// reducer makes the texels of a mip from the one above it.
type reducer struct {
	source        Image
	columns, rows []span
	meaning       Meaning
	curve         *srgbTables
}

func newReducer(source Image, sourceWidth, width, height int, meaning Meaning) *reducer {
	if source.Layout != rgba { // formats of the other layouts have no sRGB or normal variant
		meaning = Linear
	}
	return &reducer{source, spans(sourceWidth, width), spans(source.Height(), height), meaning, srgb()}
}

// sample is a texel's channels in the space where they are averaged.
type sample struct{ r, g, b, a float32 }

func (r *reducer) read(p []byte) sample {
	switch {
	case r.meaning == SRGB:
		return sample{r.curve.linear[p[0]], r.curve.linear[p[1]], r.curve.linear[p[2]], float32(p[3])}
	case r.meaning == Normal:
		x, y := float32(p[0])/127.5-1, float32(p[1])/127.5-1
		return sample{x, y, float32(math.Sqrt(float64(max(0, 1-x*x-y*y)))), 0}
	case r.source.Layout == rgba:
		return sample{float32(p[0]), float32(p[1]), float32(p[2]), float32(p[3])}
	case r.source.Layout == grey:
		return sample{r: float32(p[0])}
	}
	w := words(p)
	return sample{float32(w[0]), float32(w[1]), float32(w[2]), float32(w[3])}
}

// round sends halves to the even side, or each level would be a little brighter than the last.
func round(v float32) uint16 { return uint16(math.RoundToEven(float64(v))) }

func (r *reducer) write(p []byte, s sample) {
	switch {
	case r.meaning == SRGB:
		byteOf := &r.curve.byteOf
		p[0], p[1], p[2], p[3] = byteOf[round(s.r)], byteOf[round(s.g)], byteOf[round(s.b)], byte(round(s.a))
	case r.meaning == Normal:
		scale := 127.5 / float32(math.Sqrt(float64(s.r*s.r+s.g*s.g+s.b*s.b))+1e-9)
		p[0], p[1], p[2], p[3] = byte(round(s.r*scale+127.5)), byte(round(s.g*scale+127.5)), 0, 255
	case r.source.Layout == rgba:
		p[0], p[1], p[2], p[3] = byte(round(s.r)), byte(round(s.g)), byte(round(s.b)), byte(round(s.a))
	case r.source.Layout == grey:
		p[0] = byte(round(s.r))
	default:
		putWords(p, [4]uint16{round(s.r), round(s.g), round(s.b), round(s.a)})
	}
}

// average writes texel (x, y) of the mip to p.
func (r *reducer) average(p []byte, x, y int) {
	var sum sample
	size, across, down := int(r.source.Layout), r.columns[x], r.rows[y]
	for j, wy := range down.weights {
		row := r.source.Rows[down.first+j][across.first*size:]
		for i, wx := range across.weights {
			s, w := r.read(row[i*size:]), wx*wy
			sum = sample{sum.r + s.r*w, sum.g + s.g*w, sum.b + s.b*w, sum.a + s.a*w}
		}
	}
	r.write(p, sum)
}

// reduce returns the whole of the next mip.
func reduce(source Image, width, height int, meaning Meaning) Image {
	r, out := newReducer(source, source.Width(), width, height, meaning), NewImage(source.Layout, width, height)
	inBands(height, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			for x := range width {
				r.average(out.Rows[y][x*int(out.Layout):], x, y)
			}
		}
	})
	return out
}

// Resized returns the picture at another size, each texel the average of the area it covers.
func (m Image) Resized(width, height int) Image { return reduce(m, width, height, Linear) }
