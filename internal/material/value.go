package material

import (
	"math"
	"slices"

	"xfmount/internal/cr2w"
)

type kind uint8

const (
	nothing kind = iota
	scalar
	colour
	vector
	reference
	word
)

// value is what a parameter is set to.
type value struct {
	name    string
	kind    kind
	numbers [4]float32 // bytes, for a colour
	ref     Ref
	word    string
}

// Values holds a material's parameters in order.
type Values []value

var (
	colourFields = [4]string{"Red", "Green", "Blue", "Alpha"}
	vectorFields = [4]string{"X", "Y", "Z", "W"}
)

func (l *Library) readValue(in Resource, name string, v *cr2w.Value) value {
	switch {
	case v.Kind() == cr2w.KindFloat:
		return number(name, Float(v, 0))
	case v.Kind() == cr2w.KindInt || v.Kind() == cr2w.KindUint || v.Kind() == cr2w.KindBool:
		return number(name, float32(v.Int(0)))
	case v.Kind() == cr2w.KindRef:
		return value{name: name, kind: reference, ref: l.Ref(in, v)}
	case v.Kind() == cr2w.KindName:
		return value{name: name, kind: word, word: v.Text("None")}
	case v.Class() == "Color":
		return value{name: name, kind: colour, numbers: Colour(v)}
	case v.Class() == "Vector4":
		read := value{name: name, kind: vector}
		for i, field := range vectorFields {
			read.numbers[i] = Float(v.Field(field), 0)
		}
		return read
	}
	return value{name: name}
}

// Float reads a number. One that is omitted or not finite gives fallback.
func Float(v *cr2w.Value, fallback float32) float32 {
	if f := v.Float(fallback); math.Abs(float64(f)) <= math.MaxFloat32 {
		return f
	}
	return fallback
}

// Colour reads the four bytes of a Color.
func Colour(v *cr2w.Value) (bytes [4]float32) {
	for i, field := range colourFields {
		bytes[i] = float32(uint8(v.Field(field).Uint(0)))
	}
	return bytes
}

func (vs Values) index(name string) int {
	return slices.IndexFunc(vs, func(v value) bool { return v.name == name })
}

func (vs Values) with(v value) Values {
	if i := vs.index(v.name); i >= 0 {
		vs[i] = v
	} else if len(vs) < maxValues {
		vs = append(vs, v)
	}
	return vs
}

func (vs Values) numbers(name string, k kind, fallback [4]float32) [4]float32 {
	if i := vs.index(name); i >= 0 && vs[i].kind == k {
		return vs[i].numbers
	}
	return fallback
}

// Has reports whether there is a parameter of that name.
func (vs Values) Has(name string) bool { return vs.index(name) >= 0 }

// Number returns a scalar, or else fallback.
func (vs Values) Number(name string, fallback float32) float32 {
	return vs.numbers(name, scalar, [4]float32{fallback})[0]
}

// Vector returns a vector, or else one that is fallback all through.
func (vs Values) Vector(name string, fallback float32) [4]float32 {
	return vs.numbers(name, vector, [4]float32{fallback, fallback, fallback, fallback})
}

// Colour returns the bytes of a colour, or else those of an opaque grey.
func (vs Values) Colour(name string, grey float32) [4]float32 {
	return vs.numbers(name, colour, [4]float32{grey, grey, grey, 255})
}

// Ref returns a reference, or else an empty one.
func (vs Values) Ref(name string) Ref {
	if i := vs.index(name); i >= 0 {
		return vs[i].ref
	}
	return Ref{}
}
