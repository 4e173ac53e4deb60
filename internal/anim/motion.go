package anim

import (
	"math"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// motion is the movement of a whole character, in the game's axes.
type motion struct {
	// kind is what WolvenKit's rootMotionType calls the way it was stored.
	kind                    string
	translations, rotations []key
}

// motionSize is at least the number of keys that a motion extraction has.
func motionSize(extraction *cr2w.Value) (size int) {
	for _, name := range []string{"posKeysData", "rotKeysData"} {
		size += extraction.Field(name).Len() / rawKeySize
	}
	for _, name := range []string{"posFrames", "rotFrames", "frames"} {
		size += 2 * extraction.Field(name).Len()
	}
	return size
}

// applyRootMotion replaces the channels of the first joint.
func (c *clip) applyRootMotion() error {
	m, err := readMotion(c.motion)
	if err != nil || len(m.translations)+len(m.rotations) == 0 {
		c.extras.RootMotionType = "None"
		return err
	}
	c.extras.RootMotionType = m.kind
	c.channels = slices.DeleteFunc(c.channels, func(ch channel) bool { return ch.joint == 0 })
	for _, ch := range []channel{{property: rotation, keys: m.rotations}, {property: translation, keys: m.translations}} {
		for i, k := range ch.keys {
			ch.keys[i] = key{seconds(k.time), ch.property.toGLTF(k.value)}
		}
		if ch.keys = inOrder(ch.keys); len(ch.keys) > 0 {
			c.channels = slices.Insert(c.channels, 0, ch)
		}
	}
	return nil
}

func readMotion(v *cr2w.Value) (motion, error) {
	duration := v.Field("duration").Float(1)
	switch class := v.Class(); class {
	case "":
		return motion{}, nil
	case "animSplineCompressedMotionExtraction":
		return motion{
			"TransformSplineSparseFrames",
			splineKeys(v.Field("posKeysData"), translation, duration), splineKeys(v.Field("rotKeysData"), rotation, duration),
		}, nil
	case "animLinearCompressedMotionExtraction":
		return motion{
			"TransformLinearSparseFrames",
			timedKeys(v.Field("posTime"), v.Field("posFrames"), readPosition), timedKeys(v.Field("rotTime"), v.Field("rotFrames"), readQuaternion),
		}, nil
	case "animPlaneUncompressedMotionExtraction":
		return evenFrames("TransformLinearSparseFrames", v, func(frame *cr2w.Value) (value, value) {
			stored := readPosition(frame)
			return value{stored[0], stored[1]}, heading(stored[2])
		}), nil
	case "animUncompressedMotionExtraction":
		return evenFrames("TransformLinearSparseFrames", v, func(frame *cr2w.Value) (value, value) {
			stored := readPosition(frame)
			return stored, heading(stored[3])
		}), nil
	case "animUncompressedAllAnglesMotionExtraction":
		return evenFrames("TransformLinearEveryFrame", v, func(frame *cr2w.Value) (value, value) {
			return readPosition(frame.Field("position")), readQuaternion(frame.Field("orientation"))
		}), nil
	default:
		return motion{}, fault.Unsupportedf("its root motion is a %s", class)
	}
}

func readPosition(v *cr2w.Value) value { return readVector(v, 0) }

// heading is a turn about the vertical.
func heading(degrees float32) value {
	sin, cos := math.Sincos(float64(degrees) * math.Pi / 360)
	return value{2: float32(sin), 3: float32(cos)}
}

// splineKeys reads raw keys out of an array of bytes.
func splineKeys(array *cr2w.Value, p property, duration float32) []key {
	var cursor cr2w.Cursor
	var scratch cr2w.Value
	cursor.Reset(array)
	keys := make([]key, array.Len()/rawKeySize)
	for i := range keys {
		var record [rawKeySize]byte
		for at := range record {
			record[at] = byte(cursor.Next(&scratch).Uint(0))
		}
		if keys[i] = (key{timeAt(record[:], duration), threeFloats(record[4:])}); p == rotation {
			keys[i].value = expandRotation(keys[i].value, keyID(le.Uint16(record[2:])).isNegative())
		}
	}
	return keys
}

func timedKeys(times, frames *cr2w.Value, read func(*cr2w.Value) value) []key {
	keys := make([]key, min(times.Len(), frames.Len()))
	for i := range keys {
		keys[i] = key{times.Index(i).Float(0), read(frames.Index(i))}
	}
	return keys
}

// evenFrames spreads frames over the duration, ends included.
func evenFrames(kind string, v *cr2w.Value, read func(*cr2w.Value) (position, orientation value)) motion {
	m, frames, duration := motion{kind: kind}, v.Field("frames").Items(), v.Field("duration").Float(1)
	for i, frame := range frames {
		time := float32(i) / float32(max(len(frames)-1, 1)) * duration
		position, orientation := read(frame)
		m.translations, m.rotations = append(m.translations, key{time, position}), append(m.rotations, key{time, orientation})
	}
	return m
}
