package anim

import (
	"cmp"
	"fmt"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/kark"
)

// clip is one decoded animation.
type clip struct {
	name     string
	duration float32
	// jointCount leaves out the extra joints, which are not in the rig.
	jointCount int
	channels   []channel
	extras     clipExtras
	// motion is the root motion, not decoded yet, or nil.
	motion *cr2w.Value
}

// channel is the keys of one property of a joint, in glTF's axes.
type channel struct {
	joint    int
	property property
	// constant channels have one key, which holds for the whole clip.
	constant bool
	keys     []key
}

type key struct {
	time  float32
	value value
}

// inOrder sorts keys by time, and keeps the later of two at one time.
func inOrder(keys []key) []key {
	slices.SortStableFunc(keys, func(a, b key) int { return cmp.Compare(a.time, b.time) })
	kept := keys[:0]
	for i, k := range keys {
		if i == len(keys)-1 || keys[i+1].time != k.time {
			kept = append(kept, k)
		}
	}
	return kept
}

// clipExtras is version 5 of what WolvenKit needs to import a clip again.
type clipExtras struct {
	Schema struct {
		Type    string `json:"type"`
		Version int    `json:"version"`
	} `json:"schema"`
	AnimationType           string     `json:"animationType"`
	RootMotionType          string     `json:"rootMotionType"`
	FrameClamping           bool       `json:"frameClamping"`
	FrameClampingStartFrame int64      `json:"frameClampingStartFrame"`
	FrameClampingEndFrame   int64      `json:"frameClampingEndFrame"`
	NumExtraJoints          int        `json:"numExtraJoints"`
	NumExtraTracks          int        `json:"numExtraTracks"`
	ConstTrackKeys          []trackKey `json:"constTrackKeys"`
	TrackKeys               []trackKey `json:"trackKeys"`
	FallbackFrameIndices    []int      `json:"fallbackFrameIndices"`
	Hints                   struct {
		PreferSIMD             bool `json:"preferSIMD"`
		MaxRotationCompression int  `json:"maxRotationCompression"`
		SIMDQuantizationBits   int  `json:"simdQuantizationBits"`
	} `json:"optimizationHints"`
	// AnimEvents is always null, which makes an import keep the resource's own.
	AnimEvents *struct{} `json:"animEvents"`
}

// trackKey is a value of one of the rig's float tracks.
type trackKey struct {
	Track int     `json:"trackIndex"`
	Time  float32 `json:"time"`
	Value float32 `json:"value"`
}

// setReader decodes the clips of a set within its limits.
type setReader struct {
	chunks *cr2w.Value
	// buffers holds those read so far, since many clips lie in one.
	buffers                      map[*cr2w.Value][]byte
	bufferBytes, keys, nameBytes int
	sorting                      [][propertyCount]channel
}

func readClips(set *cr2w.Value) ([]*clip, error) {
	r := &setReader{chunks: set.Field("animationDataChunks"), buffers: map[*cr2w.Value][]byte{}}
	var clips []*clip
	for _, entry := range set.Field("animations").Items() {
		animation := entry.Field("animation").Target()
		if animation == nil {
			continue
		}
		c := &clip{name: animation.Field("name").Text("None"), motion: animation.Field("motionExtraction").Target()}
		if err := r.read(c, animation); err != nil {
			return nil, fmt.Errorf("clip %s: %w", c.name, err)
		}
		clips = append(clips, c)
	}
	return clips, nil
}

// count reads a number of things.
func count(owner *cr2w.Value, name string) int { return int(uint32(owner.Field(name).Uint(0))) }

func (r *setReader) read(c *clip, animation *cr2w.Value) error {
	buffer := animation.Field("animBuffer").Target()
	joints := count(buffer, "numJoints")
	if r.nameBytes += len(c.name); r.nameBytes > maxNameBytes || joints > maxJoints {
		return fault.OverLimitf("it has more than %d joints, or the clips' names take more than %d MiB", maxJoints, maxNameBytes>>20)
	}
	if err := r.spend(channelCost*(joints+1) + buffer.Field("fallbackFrameIndices").Len() + motionSize(c.motion)); err != nil {
		return err
	}
	c.extras = readExtras(animation, buffer)
	c.duration, c.jointCount = seconds(buffer.Field("duration").Float(0)), max(joints-c.extras.NumExtraJoints, 0)
	data, err := r.data(buffer)
	if err != nil {
		return err
	}
	switch class := buffer.Class(); class {
	case "":
		return nil
	case "animAnimationBufferCompressed":
		return r.readCompressed(c, buffer, data)
	case "animAnimationBufferSimd":
		return r.readSIMD(c, buffer, data)
	default:
		return fault.Unsupportedf("its keys are in a %s", class)
	}
}

// spend counts keys against the limits before they are decoded.
func (r *setReader) spend(keys int) error {
	if r.keys += keys; keys > maxClipKeys || r.keys > maxSetKeys {
		return fault.OverLimitf("there are more than %d keys in the clip, or %d in the set", maxClipKeys, maxSetKeys)
	}
	return nil
}

func readExtras(animation, buffer *cr2w.Value) clipExtras {
	extras := clipExtras{
		AnimationType:           animation.Field("animationType").Text("Normal"),
		RootMotionType:          "Unknown",
		FrameClamping:           animation.Field("frameClamping").Bool(false),
		FrameClampingStartFrame: animation.Field("frameClampingStartFrame").Int(-1),
		FrameClampingEndFrame:   animation.Field("frameClampingEndFrame").Int(-1),
		NumExtraJoints:          count(buffer, "numExtraJoints"),
		NumExtraTracks:          count(buffer, "numExtraTracks"),
		ConstTrackKeys:          []trackKey{},
		TrackKeys:               []trackKey{},
		FallbackFrameIndices:    []int{},
	}
	extras.Schema.Type, extras.Schema.Version = "wkit.cp2077.gltf.anims", 5
	for _, frame := range buffer.Field("fallbackFrameIndices").Items() {
		extras.FallbackFrameIndices = append(extras.FallbackFrameIndices, int(uint16(frame.Uint(0))))
	}
	return extras
}

// data returns a clip's keys from the first of three places that has any.
func (r *setReader) data(buffer *cr2w.Value) ([]byte, error) {
	for _, name := range []string{"inplaceCompressedBuffer", "defferedBuffer"} {
		if own := buffer.Field(name); own.Size() > 0 {
			return r.bytes(own)
		}
	}
	const none = 0xFFFFFFFF
	address := buffer.Field("dataAddress")
	index, offset, size := address.Field("unkIndex").Uint(none), address.Field("fsetInBytes").Uint(none), address.Field("zeInBytes").Uint(none)
	if index == none || size == 0 {
		return nil, nil
	}
	if index >= uint64(r.chunks.Len()) {
		return nil, fault.Malformedf("its keys are in data chunk %d of %d", index, r.chunks.Len())
	}
	chunk, err := r.bytes(r.chunks.Index(int(index)).Field("buffer"))
	if err != nil {
		return nil, err
	}
	if offset > uint64(len(chunk)) || size > uint64(len(chunk))-offset {
		return nil, fault.Malformedf("its keys run past the end of data chunk %d", index)
	}
	return chunk[offset:][:size], nil
}

func (r *setReader) bytes(buffer *cr2w.Value) ([]byte, error) {
	if data, ok := r.buffers[buffer]; ok {
		return data, nil
	}
	if r.bufferBytes+buffer.Size() > maxBufferBytes {
		return nil, fault.OverLimitf("the clips take more than %d MiB", maxBufferBytes>>20)
	}
	data, err := buffer.Bytes()
	if err == nil && buffer.IsFramed() && kark.IsFrame(data) { // some tools compress twice
		data, err = kark.Decode(data, max(maxBufferBytes-r.bufferBytes, 0))
	}
	r.buffers[buffer], r.bufferBytes = data, r.bufferBytes+len(data)
	return data, err
}

// cut splits data into sections of the given sizes, which must all be there.
func cut(data []byte, sizes ...int) ([][]byte, error) {
	sections, rest := make([][]byte, len(sizes)), data
	for i, size := range sizes {
		if size > len(rest) {
			return nil, fault.Malformedf("its %d bytes are too few for the keys that it counts", len(data))
		}
		sections[i], rest = rest[:size], rest[size:]
	}
	return sections, nil
}
