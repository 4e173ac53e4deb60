package gltf

import (
	"encoding/binary"
	"math"
)

var le = binary.LittleEndian

// Component is the type of one number.
type Component int

// The component types.
const (
	Int8    Component = 5120
	Uint8   Component = 5121
	Int16   Component = 5122
	Uint16  Component = 5123
	Uint32  Component = 5125
	Float32 Component = 5126
)

// size is in bytes, and 0 for an unknown type.
func (c Component) size() int {
	switch c {
	case Int8, Uint8:
		return 1
	case Int16, Uint16:
		return 2
	case Uint32, Float32:
		return 4
	}
	return 0
}

// Shape is the type of one row of numbers.
type Shape string

// The shapes.
const (
	Scalar Shape = "SCALAR"
	Vec2   Shape = "VEC2"
	Vec3   Shape = "VEC3"
	Vec4   Shape = "VEC4"
	Mat4   Shape = "MAT4"
)

// Width is the count of numbers in a row, and 0 for an unknown shape.
func (s Shape) Width() int {
	switch s {
	case Scalar:
		return 1
	case Vec2:
		return 2
	case Vec3:
		return 3
	case Vec4:
		return 4
	case Mat4:
		return 16
	}
	return 0
}

// Array is the data of an accessor, produced on demand.
type Array struct {
	Shape      Shape
	Component  Component
	Normalized bool
	Count      int
	// Min and Max are required for positions and key times. See WithBounds.
	Min, Max []float64
	// Fill writes every byte of dst, which holds a whole number of little-endian
	// rows, starting with row first. It may be called concurrently.
	Fill func(dst []byte, first int)
	// Retained is the memory, in bytes, that only Fill keeps alive.
	Retained int
}

func (a Array) rowSize() int { return a.Shape.Width() * a.Component.size() }

// Floats is an Array over values, which must not change afterwards.
func Floats(shape Shape, values []float32) Array {
	return over(shape, Float32, values, func(dst []byte, src []float32) {
		for i, v := range src {
			le.PutUint32(dst[4*i:], math.Float32bits(v))
		}
	})
}

// Uint16s is an Array over values, which must not change afterwards.
func Uint16s(shape Shape, values []uint16) Array {
	return over(shape, Uint16, values, func(dst []byte, src []uint16) {
		for i, v := range src {
			le.PutUint16(dst[2*i:], v)
		}
	})
}

// Uint32s is an Array over values, which must not change afterwards.
func Uint32s(shape Shape, values []uint32) Array {
	return over(shape, Uint32, values, func(dst []byte, src []uint32) {
		for i, v := range src {
			le.PutUint32(dst[4*i:], v)
		}
	})
}

func over[T any](shape Shape, c Component, values []T, put func(dst []byte, src []T)) Array {
	width := shape.Width()
	return Array{
		Shape: shape, Component: c, Count: len(values) / width, Retained: len(values) * c.size(),
		Fill: func(dst []byte, first int) { put(dst, values[first*width:][:len(dst)/c.size()]) },
	}
}

// Matrices is an Array of matrices.
func Matrices(list []Matrix) Array {
	values := make([]float32, 0, 16*len(list))
	for _, m := range list {
		for _, v := range m {
			values = append(values, float32(v))
		}
	}
	return Floats(Mat4, values)
}

// WithBounds returns a, which must have rows, with Min and Max set.
func (a Array) WithBounds() Array {
	width, values := a.Shape.Width(), a.Values()
	a.Min, a.Max = make([]float64, width), make([]float64, width)
	for axis := range width {
		low, high := values[axis], values[axis]
		for i := axis; i < len(values); i += width {
			low, high = min(low, values[i]), max(high, values[i])
		}
		a.Min[axis], a.Max[axis] = float64(low), float64(high)
	}
	return a
}

// Values returns all the numbers, as a reader of the finished file would see them.
func (a Array) Values() []float32 {
	data := make([]byte, a.Count*a.rowSize())
	a.Fill(data, 0)
	values := make([]float32, a.Count*a.Shape.Width())
	decodeFloats(values, data, a.Component, a.Normalized)
	return values
}

// decodeFloats reads len(dst) numbers that lie back to back in src.
func decodeFloats(dst []float32, src []byte, c Component, normalized bool) {
	if c == Float32 {
		for i := range dst {
			dst[i] = math.Float32frombits(le.Uint32(src[4*i:]))
		}
		return
	}
	size := c.size()
	for i := range dst {
		value, largest := decodeInteger(src[size*i:], c)
		if dst[i] = float32(value); normalized {
			dst[i] = max(dst[i]/largest, -1)
		}
	}
}

func decodeInteger(src []byte, c Component) (value int64, largest float32) {
	switch c {
	case Int8:
		return int64(int8(src[0])), math.MaxInt8
	case Uint8:
		return int64(src[0]), math.MaxUint8
	case Int16:
		return int64(int16(le.Uint16(src))), math.MaxInt16
	case Uint16:
		return int64(le.Uint16(src)), math.MaxUint16
	default:
		return int64(le.Uint32(src)), math.MaxUint32
	}
}
