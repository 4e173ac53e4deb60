package cr2w

import "slices"

// A Razer Chroma animation stores a kind and a device, which together decide how
// many colours a frame has. Unpacked, it has one number for both, and a count in each frame.

type chromaDevice struct {
	kind, device byte
	colors       int
}

var (
	chromaDevices = []chromaDevice{{0, 0, 5}, {0, 1, 5}, {0, 2, 15}, {1, 0, 6 * 22}, {1, 1, 4 * 5}, {1, 2, 9 * 7}, {1, 3, 8 * 24}}

	chroma = record(
		field("Version", u32),
		field("Device", numberedEnum(2,
			"DE_ChromaLink", "DE_Headset", "DE_Mousepad", "DE_Keyboard", "DE_Keypad", "DE_Mouse", "DE_KeyboardExtended")),
		field("Frames", arrayOf(record(
			field("Duration", f32),
			field("Colors", arrayOf(record(field("R", u8), field("G", u8), field("B", u8), constant(u8, 0)), formU8)),
		), formU32)),
	)
)

const (
	chromaDeviceAt = 4
	chromaFramesAt = 10
)

func unpackChroma(content []byte) ([]byte, bool) {
	if len(content) < chromaFramesAt {
		return nil, false
	}
	index := slices.IndexFunc(chromaDevices, func(d chromaDevice) bool {
		return d.kind == content[chromaDeviceAt] && d.device == content[chromaDeviceAt+1]
	})
	if index < 0 {
		return nil, false
	}
	colors := chromaDevices[index].colors
	if (len(content)-chromaFramesAt)%(4+4*colors) != 0 {
		return nil, false
	}
	out := slices.Clone(content[:chromaFramesAt])
	le.PutUint16(out[chromaDeviceAt:], uint16(index))
	for frame := range slices.Chunk(content[chromaFramesAt:], 4+4*colors) {
		out = append(append(append(out, frame[:4]...), byte(colors)), frame[4:]...)
	}
	return out, true
}

func packChroma(e *encoder, content []byte) []byte {
	index := int(le.Uint16(content[chromaDeviceAt:]))
	if index >= len(chromaDevices) {
		e.failf("there is no Chroma device %d", index)
		return nil
	}
	d := chromaDevices[index]
	out := slices.Clone(content[:chromaFramesAt])
	out[chromaDeviceAt], out[chromaDeviceAt+1] = d.kind, d.device
	for frame := range slices.Chunk(content[chromaFramesAt:], 5+4*d.colors) {
		if int(frame[4]) != d.colors {
			e.failf("a frame has %d colours, and this device needs %d", frame[4], d.colors)
			return nil
		}
		out = append(append(out, frame[:4]...), frame[5:]...)
	}
	return out
}
