package pngfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"xfmount/internal/fault"
)

const (
	stripTarget  = 1 << 20 // bytes of pixels that are compressed on their own
	maxAhead     = 16      // strips of one file that are in memory at a time
	deflateLevel = 3

	filterNone, filterUp = 0, 2
)

// strip is an IDAT chunk of several bands, deflated up to a byte boundary so that strips can be joined.
type strip struct {
	chunk bytes.Buffer
	// sum is that of the size bytes that were deflated.
	sum  adler
	size int
	err  error
}

// compressor is the scratch memory for making a strip, a band at a time.
type compressor struct {
	deflater *flate.Writer
	lines    []byte
	rows     [][]byte
	// above is the last row of the band before, and last that of this one.
	above, last []byte
}

var (
	stripPool      = sync.Pool{New: func() any { return new(strip) }}
	compressorPool = sync.Pool{New: func() any {
		deflater, _ := flate.NewWriter(nil, deflateLevel) // fails only for an unknown level
		return &compressor{deflater: deflater}
	}}
)

// WriteCompressed writes the same image as a compressed PNG, for a file that stays
// on disk. It uses all cores, and the bytes do not depend on how many there are.
func (f *File) WriteCompressed(w io.Writer) (err error) {
	defer fault.Recover(&err)
	if err := f.load(); err != nil {
		return err
	}
	if _, err := w.Write(f.preamble); err != nil {
		return err
	}
	sum := startOfStream
	for s := range f.strips {
		if s.err != nil {
			return s.err
		}
		if _, err := w.Write(s.chunk.Bytes()); err != nil {
			return err
		}
		sum = sum.join(s.sum, s.size)
	}
	_, err = w.Write(ending(sum))
	return err
}

// strips yields the strips in order, and reuses each one's memory afterwards. It
// works far enough ahead that no core waits for a slow strip or for the caller.
func (f *File) strips(yield func(*strip) bool) {
	bands, step := f.bandCount(), max(stripTarget/(f.bandRows*f.stride), 1)
	started := make(chan chan *strip, min(2*runtime.GOMAXPROCS(0), maxAhead))
	for next := 0; next < bands || len(started) > 0; {
		for ; next < bands && len(started) < cap(started); next += step {
			first, made := next, make(chan *strip, 1)
			go func() { made <- f.makeStrip(first, min(first+step, bands)) }()
			started <- made
		}
		s := <-<-started
		if !yield(s) {
			return
		}
		stripPool.Put(s)
	}
}

// makeStrip compresses the bands from first up to end.
func (f *File) makeStrip(first, end int) (s *strip) {
	s = stripPool.Get().(*strip)
	defer fault.Recover(&s.err)
	c := compressorPool.Get().(*compressor)
	defer compressorPool.Put(c)

	var frame [chunkOverhead]byte // room for what sealChunk fills in
	s.chunk.Reset()
	s.chunk.Write(frame[:8])
	s.sum, s.size, c.above = adler{}, 0, c.above[:0]
	c.deflater.Reset(&s.chunk)
	for band := first; band < end; band++ {
		lines := c.filter(f, band)
		s.sum, s.size = s.sum.join(sumBytes(lines), len(lines)), s.size+len(lines)
		_, _ = c.deflater.Write(lines) // Flush reports a failure
	}
	s.err = c.deflater.Flush()
	s.chunk.Write(frame[8:])
	sealChunk(s.chunk.Bytes(), "IDAT")
	return s
}

// filter returns a band's lines. Each but the first of a strip is its difference from the one above.
func (c *compressor) filter(f *File, band int) []byte {
	line, top := 1+f.header.rowBytes(), f.firstRow(band)
	size := line * (f.firstRow(band+1) - top)
	c.lines, c.rows = slices.Grow(c.lines[:0], size)[:size], c.rows[:0]
	for line := range slices.Chunk(c.lines, line) {
		line[0], c.rows = filterUp, append(c.rows, line[1:])
	}
	f.source.Fill(c.rows, top)
	c.last = append(c.last[:0], c.rows[len(c.rows)-1]...)
	for y := len(c.rows) - 1; y > 0; y-- {
		subtract(c.rows[y], c.rows[y-1])
	}
	if len(c.above) > 0 {
		subtract(c.rows[0], c.above)
	} else {
		c.lines[0] = filterNone
	}
	c.above, c.last = c.last, c.above
	return c.lines
}

// subtract takes each byte of above from that of row, eight at a time.
func subtract(row, above []byte) {
	const tops = 0x8080_8080_8080_8080
	above = above[:len(row)]
	whole := len(row) &^ 7
	for i := 0; i < whole; i += 8 {
		word := row[i : i+8 : i+8]
		a, b := binary.LittleEndian.Uint64(word), binary.LittleEndian.Uint64(above[i:i+8:i+8])
		binary.LittleEndian.PutUint64(word, ((a|tops)-b&^tops)^(a^^b)&tops)
	}
	for i := whole; i < len(row); i++ {
		row[i] -= above[i]
	}
}
