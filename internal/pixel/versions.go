package pixel

import (
	"bytes"
	"iter"
	"sync/atomic"
)

// Origin is where a saved picture came from, among the versions of a texture that were handed out.
type Origin struct {
	// Base is the closest version of the picture's size, or nil if none has that size.
	Base *Surface
	// Untouched is set if the picture equals Base.
	Untouched bool
	// Stale is set if the texture has changed since the version that the picture most likely came from.
	Stale bool
}

// Trace finds a picture's origin. Of equally close versions it takes the last.
func Trace(picture Image, current Surface, served iter.Seq[Surface]) Origin {
	var (
		origin Origin
		least  int
	)
	for version := range served {
		if version.Width != picture.Width() || version.Height != picture.Height() {
			if origin.Base == nil {
				origin.Stale = !version.equal(current)
			}
			continue
		}
		if n := version.differences(picture); origin.Base == nil || n <= least {
			origin, least = Origin{&version, n == 0, !version.equal(current)}, n
		}
	}
	return origin
}

func (s Surface) equal(other Surface) bool {
	return s.Format == other.Format && s.Width == other.Width && s.Height == other.Height && bytes.Equal(s.Data, other.Data)
}

// differences counts the texels in which a picture of the same size differs from the surface.
func (s Surface) differences(picture Image) int {
	var count atomic.Int64
	size := int(picture.Layout)
	inBands(s.Height, func(top, bottom int) {
		n := 0
		for i, row := range s.band(picture.Layout, top, bottom).Rows {
			other := picture.Rows[top+i]
			if bytes.Equal(row, other) {
				continue
			}
			for x := 0; x < len(row); x += size {
				if !bytes.Equal(row[x:x+size], other[x:x+size]) {
					n++
				}
			}
		}
		count.Add(int64(n))
	})
	return int(count.Load())
}
