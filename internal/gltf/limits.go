package gltf

import "math"

const (
	// maxFileSize is what the format's length field can hold.
	maxFileSize = math.MaxUint32
	// maxValuesRead bounds the numbers taken from one parsed file. Sparse and
	// overlapping accessors let a small file stand for any amount of them.
	maxValuesRead = 1 << 27
)
