package cr2w

import "xfmount/internal/fault"

const (
	// maxBody bounds the tables and exports of a file. Real ones reach 32 MiB.
	maxBody = 512 << 20
	// maxBuffer bounds one decompressed buffer. Real ones reach 86 MiB.
	maxBuffer = 1 << 30
	// maxAllBuffers bounds all of a file's buffers together.
	maxAllBuffers = 2 << 30
	// maxParsed bounds the memory of a file's parsed buffers and of all tables,
	// those of nested files included. Real files reach 60 MiB.
	maxParsed = 256 << 20
	// maxCollision bounds a collision buffer once its shared shapes are written out.
	maxCollision = 64 << 20
	// maxText bounds a name or a path in the string pool. Real ones reach 216 bytes.
	maxText = 1 << 10
	// maxPackedText is the most that a package can store of one.
	maxPackedText = 255
	// maxIndexes is how many names, imports or buffers a 16-bit index can reach.
	maxIndexes = 1<<16 - 1
	// maxTypeNesting bounds the prefixes of a type name. Real ones have three.
	maxTypeNesting = 8
	// maxMeasureDepth bounds the nesting of values that are stored without a size.
	maxMeasureDepth = 64
	// maxFileNesting bounds files and packages within buffers. Real ones reach two.
	maxFileNesting = 8

	// MaxDepth bounds how deep a walk goes, through handles too. Animation graphs
	// reach several hundred levels.
	MaxDepth = 4096
)

var errAllBuffers = fault.OverLimitf("the resource's buffers take more than %d MiB", maxAllBuffers>>20)

// ErrTooDeep ends a walk that passes MaxDepth.
var ErrTooDeep = fault.OverLimitf("objects are nested more than %d deep", MaxDepth)
