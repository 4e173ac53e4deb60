package gltftest

import (
	"encoding/binary"
	"math"
	"testing"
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
