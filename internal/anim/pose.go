package anim

import (
	"math"

	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
)

// property is what a channel moves. The values are those of a key's id.
type property int

const (
	translation property = iota
	rotation
	scale
	propertyCount
)

var propertyForms = [propertyCount]struct {
	path  string
	shape gltf.Shape
}{{"translation", gltf.Vec3}, {"rotation", gltf.Vec4}, {"scale", gltf.Vec3}}

// value is a translation, a quaternion or a scale.
type value [4]float32

// pose is a joint's transform relative to its parent, in glTF's axes.
type pose [propertyCount]value

var restingPose = pose{rotation: {3: 1}, scale: {1, 1, 1}}

// toGLTF turns a stored value from Z up to Y up, and makes it one that glTF allows.
func (p property) toGLTF(v value) value {
	if p == rotation {
		return unit(value{v[0], v[2], -v[1], v[3]})
	}
	v = value{finite(v[0]), finite(v[2]), finite(v[1])}
	if p == translation {
		v[2] = -v[2]
		return v
	}
	for axis, factor := range v[:3] {
		if math.Abs(float64(factor)-1) < 1e-7 {
			v[axis] = 1
		}
	}
	return v
}

// add applies an additive clip's key to the rest pose.
func (p property) add(rest, key value) value {
	switch p {
	case translation:
		return value{finite(rest[0] + key[0]), finite(rest[1] + key[1]), finite(rest[2] + key[2])}
	case scale:
		return value{finite(rest[0] * key[0]), finite(rest[1] * key[1]), finite(rest[2] * key[2])}
	default:
		return unit(value{
			rest[3]*key[0] + rest[0]*key[3] + rest[1]*key[2] - rest[2]*key[1],
			rest[3]*key[1] - rest[0]*key[2] + rest[1]*key[3] + rest[2]*key[0],
			rest[3]*key[2] + rest[0]*key[1] - rest[1]*key[0] + rest[2]*key[3],
			rest[3]*key[3] - rest[0]*key[0] - rest[1]*key[1] - rest[2]*key[2],
		})
	}
}

func unit(q value) value {
	return gltf.UnitQuaternion([4]float64{float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])})
}

// expandRotation makes a quaternion of the three numbers that keys store.
func expandRotation(v value, negative bool) value {
	d := v[0]*v[0] + v[1]*v[1] + v[2]*v[2]
	factor, r := float32(math.Sqrt(float64(max(2-d, 0)))), 1-d
	if r == 1 {
		return restingPose[rotation]
	}
	if negative {
		r = -r
	}
	return value{v[0] * factor, v[1] * factor, v[2] * factor, r}
}

func finite(f float32) float32 {
	if f-f != 0 {
		return 0
	}
	return f
}

// seconds makes a stored time one that glTF allows.
func seconds(f float32) float32 { return max(finite(f), 0) }

func floatAt(data []byte, i int) float32 { return math.Float32frombits(le.Uint32(data[4*i:])) }

func threeFloats(data []byte) value {
	return value{floatAt(data, 0), floatAt(data, 1), floatAt(data, 2)}
}

// readVector reads a Vector3 or a Vector4, and gives fallback for what is omitted.
func readVector(v *cr2w.Value, fallback float32) value {
	return value{v.Field("X").Float(fallback), v.Field("Y").Float(fallback), v.Field("Z").Float(fallback), v.Field("W").Float(fallback)}
}

func readQuaternion(v *cr2w.Value) value {
	return value{v.Field("i").Float(0), v.Field("j").Float(0), v.Field("k").Float(0), v.Field("r").Float(1)}
}
