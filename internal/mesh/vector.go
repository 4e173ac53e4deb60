package mesh

import (
	"math"
	"slices"
)

// vec is a value of any attribute. Components that it lacks are 0.
//
// Products are wrapped in float32 so that no processor fuses them with a sum,
// which would change the last bit.
type vec [4]float32

// toGame turns glTF's axes into the game's.
func (v vec) toGame() vec { return vec{v[0], -v[2], v[1], v[3]} }

func (v vec) xyz() [3]float32  { return [3]float32(v[:3]) }
func fromXYZ(p [3]float32) vec { return vec{p[0], p[1], p[2]} }
func (v vec) add(w vec) vec    { return vec{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }
func (v vec) sub(w vec) vec    { return vec{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }
func (v vec) times(f float32) vec {
	return vec{float32(v[0] * f), float32(v[1] * f), float32(v[2] * f)}
}
func (v vec) over(f float32) vec { return vec{v[0] / f, v[1] / f, v[2] / f} }
func (v vec) length() float32    { return sqrt(v.dot(v)) }

// unit gives NaN for a vector of no length.
func (v vec) unit() vec { return v.over(v.length()) }

func (v vec) dot(w vec) float32 {
	return float32(v[0]*w[0]) + float32(v[1]*w[1]) + float32(v[2]*w[2])
}

func (v vec) cross(w vec) vec {
	return vec{
		float32(v[1]*w[2]) - float32(v[2]*w[1]),
		float32(v[2]*w[0]) - float32(v[0]*w[2]),
		float32(v[0]*w[1]) - float32(v[1]*w[0]),
	}
}

// unitOr is unit, with a stand-in for a vector that has no direction.
func (v vec) unitOr(fallback vec) vec {
	if length := v.length(); isUsableLength(length) {
		return v.over(length)
	}
	return fallback
}

func isUsableLength(length float32) bool { return length > 1e-18 && length <= math.MaxFloat32 }

// distance is the largest difference in any component.
func (v vec) distance(w vec) float32 {
	return max(abs(v[0]-w[0]), abs(v[1]-w[1]), abs(v[2]-w[2]), abs(v[3]-w[3]))
}

func (v vec) isFinite() bool {
	return isFinite(v[0]) && isFinite(v[1]) && isFinite(v[2]) && isFinite(v[3])
}

func isFinite(f float32) bool { return f-f == 0 }
func abs(f float32) float32   { return math.Float32frombits(math.Float32bits(f) &^ (1 << 31)) }
func sqrt(f float32) float32  { return float32(math.Sqrt(float64(f))) }

func finiteOrZero(f float32) float32 {
	if isFinite(f) {
		return f
	}
	return 0
}

// clamp turns NaN into low.
func clamp(f, low, high float32) float32 {
	switch {
	case f > high:
		return high
	case f >= low:
		return f
	}
	return low
}

func round(f float32) int32 { return int32(math.RoundToEven(float64(f))) }

// box is the bounds of some points.
type box struct{ low, high vec }

func emptyBox() box {
	const far = math.MaxFloat32
	return box{vec{far, far, far}, vec{-far, -far, -far}}
}

func (b *box) isEmpty() bool { return b.low[0] > b.high[0] }

func (b *box) include(points ...vec) {
	for axis := range 3 {
		low, high := b.low[axis], b.high[axis]
		for i := range points {
			f := points[i][axis]
			if f < low {
				low = f
			}
			if f > high {
				high = f
			}
		}
		b.low[axis], b.high[axis] = low, high
	}
}

func (b *box) toGame() box {
	turned := emptyBox()
	if !b.isEmpty() {
		turned.include(b.low.toGame(), b.high.toGame())
	}
	return turned
}

// grid maps stored fractions to values in the game's axes: fraction*scale + offset.
type grid struct{ scale, offset vec }

// equal takes the NaNs of a grid without values as alike.
func (g grid) equal(other grid) bool {
	return slices.Compare(g.scale[:3], other.scale[:3]) == 0 && slices.Compare(g.offset[:3], other.offset[:3]) == 0
}
