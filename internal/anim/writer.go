package anim

import (
	"encoding/json"
	"math"

	"xfmount/internal/gltf"
)

// clipWriter adds clips to a GLB.
type clipWriter struct {
	*gltf.Builder
	rig        *rig
	rootMotion bool
	// accessors finds lists of numbers already added: most channels share their times, and many their values.
	accessors map[gltf.Shape]map[string]int
	numbers   []byte
}

func newClipWriter(r *rig, rootMotion bool) *clipWriter {
	return &clipWriter{
		Builder: gltf.NewBuilder(), rig: r, rootMotion: rootMotion,
		accessors: map[gltf.Shape]map[string]int{gltf.Scalar: {}, gltf.Vec3: {}, gltf.Vec4: {}},
	}
}

func (w *clipWriter) add(c *clip) (err error) {
	if c.extras.AnimationType != "Normal" {
		w.addRestPose(c)
	}
	if w.rootMotion {
		if err := c.applyRootMotion(); err != nil {
			return err
		}
	}
	if len(c.channels) == 0 { // a clip may have only float tracks, and glTF wants a channel
		c.channels = []channel{{property: translation, constant: true, keys: []key{{value: w.rig.bones[0].rest[translation]}}}}
	}
	animation := gltf.Animation{Name: c.name, Channels: make([]gltf.Channel, len(c.channels)), Samplers: make([]gltf.Sampler, len(c.channels))}
	for i, ch := range c.channels {
		animation.Samplers[i] = w.sampler(ch)
		animation.Channels[i] = gltf.Channel{Sampler: i, Target: gltf.ChannelTarget{Node: nodeOf(ch.joint), Path: propertyForms[ch.property].path}}
	}
	animation.Extras, err = json.Marshal(c.extras)
	w.Animations = append(w.Animations, animation)
	return err
}

func (w *clipWriter) addRestPose(c *clip) {
	for _, ch := range c.channels {
		rest := w.rig.bones[ch.joint].rest[ch.property]
		for i, k := range ch.keys {
			ch.keys[i].value = ch.property.add(rest, k.value)
		}
	}
}

func (w *clipWriter) sampler(ch channel) gltf.Sampler {
	sampler, shape := gltf.Sampler{Interpolation: "LINEAR"}, propertyForms[ch.property].shape
	if ch.constant {
		sampler.Interpolation = "STEP"
	}
	for _, k := range ch.keys {
		w.put(k.time)
	}
	sampler.Input = w.flush(gltf.Scalar)
	for _, k := range ch.keys {
		w.put(k.value[:shape.Width()]...)
	}
	sampler.Output = w.flush(shape)
	return sampler
}

func (w *clipWriter) put(numbers ...float32) {
	for _, f := range numbers {
		w.numbers = le.AppendUint32(w.numbers, math.Float32bits(f))
	}
}

// flush returns an accessor of the numbers put so far. Scalars are times, in order.
func (w *clipWriter) flush(shape gltf.Shape) int {
	numbers := w.numbers
	w.numbers = numbers[:0]
	if index, ok := w.accessors[shape][string(numbers)]; ok {
		return index
	}
	kept, rowSize := string(numbers), 4*shape.Width()
	array := gltf.Array{
		Shape: shape, Component: gltf.Float32, Count: len(kept) / rowSize, Retained: len(kept),
		Fill: func(dst []byte, first int) { copy(dst, kept[first*rowSize:]) },
	}
	if shape == gltf.Scalar {
		array.Min, array.Max = []float64{float64(floatAt(numbers, 0))}, []float64{float64(floatAt(numbers, array.Count-1))}
	}
	index := w.AddKeys(array)
	w.accessors[shape][kept] = index
	return index
}
