package anim

import (
	"math"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// The sizes of keys: a time, an id or track, and the value.
const (
	quantizedKeySize = 10
	rawKeySize       = 16
	trackKeySize     = 8
)

// keyID names what a key moves.
type keyID uint16

func (id keyID) joint() int         { return int(id & 0x1FFF) }
func (id keyID) property() property { return property(id >> 13 & 3) }
func (id keyID) isNegative() bool   { return id>>15 != 0 }

func timeAt(data []byte, duration float32) float32 {
	return float32(le.Uint16(data)) / math.MaxUint16 * duration
}

func (r *setReader) readCompressed(c *clip, buffer *cr2w.Value, data []byte) error {
	quantized, raw, constant := count(buffer, "numAnimKeys"), count(buffer, "numAnimKeysRaw"), count(buffer, "numConstAnimKeys")
	tracks, constantTracks := count(buffer, "numTrackKeys"), count(buffer, "numConstTrackKeys")
	sections, err := cut(data, quantized*quantizedKeySize, raw*rawKeySize, constant*rawKeySize, tracks*trackKeySize, constantTracks*trackKeySize)
	if err != nil {
		return err
	}
	if err := r.spend(quantized + raw + constant + trackKeyCost*(tracks+constantTracks)); err != nil {
		return err
	}
	if !buffer.Field("hasRawRotations").Bool(false) {
		c.extras.Hints.MaxRotationCompression = 1
	}
	c.extras.TrackKeys, c.extras.ConstTrackKeys = make([]trackKey, 0, tracks), make([]trackKey, 0, constantTracks)
	// Constant keys have their time second, and the others first.
	for record := range slices.Chunk(sections[3], trackKeySize) {
		c.extras.TrackKeys = append(c.extras.TrackKeys,
			trackKey{int(le.Uint16(record[2:])), timeAt(record, c.duration), finite(floatAt(record, 1))})
	}
	for record := range slices.Chunk(sections[4], trackKeySize) {
		c.extras.ConstTrackKeys = append(c.extras.ConstTrackKeys,
			trackKey{int(le.Uint16(record)), timeAt(record[2:], c.duration), finite(floatAt(record, 1))})
	}
	return r.readJointKeys(c, sections[0], sections[1], sections[2])
}

func (r *setReader) readJointKeys(c *clip, quantized, raw, constant []byte) (err error) {
	channels := r.emptyChannels(c.jointCount)
	add := func(id keyID, time []byte, v value, isConstant bool) {
		p := id.property()
		if p == propertyCount {
			err = fault.Malformedf("a key of joint %d moves no translation, rotation or scale", id.joint())
		} else if id.joint() < c.jointCount {
			if p == rotation {
				v = expandRotation(v, id.isNegative())
			}
			channels[id.joint()][p].add(key{timeAt(time, c.duration), p.toGLTF(v)}, isConstant)
		}
	}
	for record := range slices.Chunk(quantized, quantizedKeySize) {
		component := func(at int) float32 { return fraction(uint32(le.Uint16(record[at:])), math.MaxUint16) }
		add(keyID(le.Uint16(record[2:])), record, value{component(4), component(6), component(8)}, false)
	}
	for record := range slices.Chunk(raw, rawKeySize) {
		add(keyID(le.Uint16(record[2:])), record, threeFloats(record[4:]), false)
	}
	for record := range slices.Chunk(constant, rawKeySize) {
		add(keyID(le.Uint16(record)), record[2:], threeFloats(record[4:]), true)
	}
	c.keep(channels)
	return err
}

// emptyChannels returns room to sort a clip's keys into. The next clip reuses it.
func (r *setReader) emptyChannels(joints int) [][propertyCount]channel {
	r.sorting = append(r.sorting, make([][propertyCount]channel, max(joints-len(r.sorting), 0))...)
	for joint := range joints {
		for p, ch := range r.sorting[joint] {
			r.sorting[joint][p] = channel{joint: joint, property: property(p), keys: ch.keys[:0]}
		}
	}
	return r.sorting[:joints]
}

// keep copies the channels that have keys into the clip.
func (c *clip) keep(joints [][propertyCount]channel) {
	c.channels = make([]channel, 0, len(joints)*int(propertyCount))
	for _, channels := range joints {
		for _, ch := range channels {
			if ch.keys = slices.Clone(inOrder(ch.keys)); len(ch.keys) > 0 {
				c.channels = append(c.channels, ch)
			}
		}
	}
}

// add takes the moving keys first. A constant counts only where there are none.
func (ch *channel) add(k key, constant bool) {
	switch {
	case !constant:
		ch.keys = append(ch.keys, k)
	case ch.constant || len(ch.keys) == 0:
		ch.keys, ch.constant = append(ch.keys[:0], k), true
	}
}

// fraction maps 0 to -1 and largest to 1.
func fraction(n, largest uint32) float32 { return float32(n)/float32(largest)*2 - 1 }
