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
	if picture.Layout == grey && current.Format.Layout() != grey {
		picture = picture.In(rgba) // or only red would be compared
	}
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
	inBands(s.Height, func(top, bottom int) {
		s.withBand(picture.Layout, top, bottom, func(rows [][]byte) {
			for i, row := range rows {
				count.Add(int64(Differences(row, picture.Rows[top+i], int(picture.Layout))))
			}
		})
	})
	return int(count.Load())
}

// Differences counts the units of size bytes in which a differs from the start of b.
func Differences(a, b []byte, size int) (n int) {
	if bytes.HasPrefix(b, a) {
		return 0
	}
	for at := 0; at < len(a); at += size {
		if !bytes.Equal(a[at:at+size], b[at:at+size]) {
			n++
		}
	}
	return n
}
