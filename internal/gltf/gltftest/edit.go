package gltftest

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"xfmount/internal/gltf"
)

// Rewrite changes the numbers of a float accessor in place, in a GLB that a Builder made.
func Rewrite(t testing.TB, glb []byte, accessor int, change func(i int, value float32) float32) {
	t.Helper()
	p := Parse(t, glb)
	data := glb[len(glb)-p.Buffers[0].ByteLength+p.BufferViews[*p.Accessors[accessor].BufferView].ByteOffset:]
	for i, value := range p.Values(accessor) {
		binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(change(i, value)))
	}
}

// Edit returns a GLB with the same binary data and a changed description.
func Edit(t testing.TB, glb []byte, change func(*gltf.Document)) []byte {
	t.Helper()
	const textStart = 20
	document := &Parse(t, glb).Document
	change(document)
	text, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	text = append(text, "   "[:-len(text)&3]...)
	le := binary.LittleEndian
	edited := slices.Concat(glb[:textStart], text, glb[textStart+le.Uint32(glb[12:]):])
	le.PutUint32(edited[8:], uint32(len(edited)))
	le.PutUint32(edited[12:], uint32(len(text)))
	return edited
}
