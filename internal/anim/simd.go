package anim

import (
	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// groupSize is how many joints are stored together: all their x, then y, then z.
const groupSize = 4

// simdClip is a clip that stores every joint at every frame.
type simdClip struct {
	frames int
	// joints, with the extra ones, and moving, the slots for translations, are whole groups.
	joints, moving int
	// bits is the width of a rotation's component, and 0 for floats.
	bits int

	rotations, translations, scales, tracks []byte
	fixed, fixedJoints, movingJoints        []byte
	constantScale, constantTracks           bool
	trackCount                              int
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func (r *setReader) readSIMD(c *clip, buffer *cr2w.Value, data []byte) error {
	s := &simdClip{
		frames: count(buffer, "numFrames"), joints: roundUp(count(buffer, "numJoints"), groupSize),
		moving: count(buffer, "numTranslationsToEvalAlignedToSimd"), bits: count(buffer, "quantizationBits"),
		constantScale: buffer.Field("isScaleConstant").Bool(false), constantTracks: buffer.Field("isTrackConstant").Bool(false),
		trackCount: count(buffer, "numTracks"),
	}
	if s.bits > 16 || s.moving%groupSize != 0 || s.moving > maxJoints || s.trackCount > 1<<16 {
		return fault.Malformedf("it claims %d bits for rotations, %d moving joints and %d tracks", s.bits, s.moving, s.trackCount)
	}
	trackKeys := s.trackCount
	if !s.constantTracks {
		trackKeys *= s.frames
	}
	if err := r.spend(s.frames*(1+s.joints*int(propertyCount)) + trackKeyCost*trackKeys); err != nil {
		return err
	}
	if err := s.cut(data, count(buffer, "numTranslationsToCopy")); err != nil {
		return err
	}
	hints := &c.extras.Hints
	hints.PreferSIMD, hints.MaxRotationCompression, hints.SIMDQuantizationBits = true, min(s.bits, 1), s.bits
	times := make([]float32, s.frames)
	for frame := range times {
		times[frame] = seconds(float32(frame) * (c.duration / float32(max(s.frames-1, 1))))
	}
	s.readTracks(&c.extras, times)
	if s.frames > 0 {
		s.readJoints(c, times)
	}
	return nil
}

func (s *simdClip) cut(data []byte, fixedCount int) error {
	rotations, scales, tracks := s.frames*s.joints*16, s.frames*s.joints*12, s.frames*4*roundUp(s.trackCount, groupSize)
	if s.bits > 0 {
		rotations = roundUp(s.frames*s.joints*3*s.bits, 16*8) / 8
	}
	if s.constantScale {
		scales = 16
	}
	if s.constantTracks {
		tracks = 4 * min(s.trackCount, 1)
	}
	parts, err := cut(data, rotations, s.frames*s.moving*12, scales, tracks, fixedCount*12, fixedCount*2, s.moving*2)
	if err != nil {
		return err
	}
	s.rotations, s.translations, s.scales, s.tracks = parts[0], parts[1], parts[2], parts[3]
	s.fixed, s.fixedJoints, s.movingJoints = parts[4], parts[5], parts[6]
	return nil
}

func (s *simdClip) readTracks(extras *clipExtras, times []float32) {
	for track := range s.trackCount {
		if s.constantTracks {
			extras.ConstTrackKeys = append(extras.ConstTrackKeys, trackKey{track, 0, finite(floatAt(s.tracks, 0))})
			continue
		}
		for frame, time := range times {
			stored := floatAt(s.tracks, frame*roundUp(s.trackCount, groupSize)+track)
			extras.TrackKeys = append(extras.TrackKeys, trackKey{track, time, finite(stored)})
		}
	}
}

func (s *simdClip) readJoints(c *clip, times []float32) {
	fixedSlots, movingSlots := slotsOf(s.fixedJoints), slotsOf(s.movingJoints)
	c.channels = make([]channel, 0, c.jointCount*int(propertyCount))
	for joint := range c.jointCount {
		fixedSlot, isFixed := fixedSlots[joint]
		movingSlot, isMoving := movingSlots[joint]
		at := [propertyCount]func(frame int) value{
			translation: func(frame int) value {
				if isMoving {
					return grouped(s.translations, frame*s.moving+movingSlot, 3)
				} else if isFixed {
					return threeFloats(s.fixed[12*fixedSlot:])
				}
				return value{}
			},
			rotation: func(frame int) value { return s.rotation(frame*s.joints + joint) },
			scale: func(frame int) value {
				if s.constantScale {
					return threeFloats(s.scales)
				}
				return grouped(s.scales, frame*s.joints+joint, 3)
			},
		}
		for p := range propertyCount {
			keys := make([]key, len(times))
			for frame, time := range times {
				keys[frame] = key{time, p.toGLTF(at[p](frame))}
			}
			c.channels = append(c.channels, channel{joint: joint, property: p, keys: inOrder(keys)})
		}
	}
}

// slotsOf turns a list of 16-bit joint numbers round.
func slotsOf(joints []byte) map[int]int {
	slots := map[int]int{}
	for slot := range len(joints) / 2 {
		slots[int(int16(le.Uint16(joints[2*slot:])))] = slot
	}
	return slots
}

// place is where a component of the nth value lies among groups of values with width components.
func place(n, component, width int) int {
	return (n/groupSize*width+component)*groupSize + n%groupSize
}

func grouped(data []byte, n, width int) (v value) {
	for component := range width {
		v[component] = floatAt(data, place(n, component, width))
	}
	return v
}

func (s *simdClip) rotation(n int) (v value) {
	if s.bits == 0 {
		return grouped(s.rotations, n, 4)
	}
	largest := uint32(1)<<s.bits - 1
	for component := range 3 {
		bit := place(n, component, 3) * s.bits
		var word [4]byte
		copy(word[:], s.rotations[bit/8:])
		v[component] = fraction(le.Uint32(word[:])>>(bit%8)&largest, largest)
	}
	return expandRotation(v, false)
}
