package bake

import "math"

// srgbSteps is enough for every byte to have a step of its own.
const srgbSteps = 1 << 13

var (
	fromByte, fromSRGB [256]float32
	toSRGB             [srgbSteps + 1]byte
)

func init() {
	step := 0
	for i := range 256 {
		fromByte[i], fromSRGB[i] = float32(i)/255, Linear(float32(i)/255)
		for end := Linear((float32(i) + 0.5) / 255); step <= srgbSteps && float32(step) < end*srgbSteps; step++ {
			toSRGB[step] = byte(i)
		}
	}
}

// Linear decodes an sRGB value from 0 to 1.
func Linear(v float32) float32 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return float32(math.Pow((float64(v)+0.055)/1.055, 2.4))
}

// Clamp brings any number, even one that is none, between 0 and 1.
func Clamp(v float32) float32 {
	if v > 1 {
		return 1
	} else if v > 0 {
		return v
	}
	return 0
}

// Mix goes a share of the way from a to b.
func Mix(a, b, share float32) float32 { return a + (b-a)*share }

func linearByte(v float32) byte { return byte(Clamp(v)*255 + 0.5) }

func srgbByte(v float32) byte { return toSRGB[int(Clamp(v)*srgbSteps+0.5)] }

func store(dst []byte, t Texel, srgb bool) {
	if p := (*[4]byte)(dst); srgb {
		*p = [4]byte{srgbByte(t[0]), srgbByte(t[1]), srgbByte(t[2]), linearByte(t[3])}
	} else {
		*p = [4]byte{linearByte(t[0]), linearByte(t[1]), linearByte(t[2]), linearByte(t[3])}
	}
}

// FlatNormal is the texel of a normal map that changes nothing.
var FlatNormal = Texel{0.5, 0.5, 1, 1}

// Normal turns a texel of one of the game's normal maps, which hold only X and Y, into glTF's.
func Normal(stored Texel, strength float32) Texel {
	return encodeNormal(unit((2*stored[0]-1)*strength, (2*stored[1]-1)*strength))
}

// unit completes a unit vector.
func unit(x, y float32) (_, _, z float32) {
	square := x*x + y*y
	if square > 1 {
		length := sqrt(square)
		return x / length, y / length, 0
	}
	return x, y, sqrt(1 - square)
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// encodeNormal inverts green, which in the game points down the picture.
func encodeNormal(x, y, z float32) Texel { return Texel{0.5 + x/2, 0.5 - y/2, 0.5 + z/2, 1} }
