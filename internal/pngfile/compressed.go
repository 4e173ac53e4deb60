package pngfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"xfmount/internal/fault"
	"xfmount/internal/parallel"
)

const (
	stripTarget  = 1 << 20 // bytes of pixels that are compressed on their own
	deflateLevel = 3
	filterUp     = 2
)

// strip is a run of rows, deflated up to a byte boundary so that strips can be joined.
type strip struct {
	deflated bytes.Buffer
	sum      adler
	lines    []byte
	deflater *flate.Writer
	err      error
}

var stripPool = sync.Pool{New: func() any { return new(strip) }}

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
	strips := make([]*strip, runtime.GOMAXPROCS(0))
	for i := range strips {
		strips[i] = stripPool.Get().(*strip)
		defer stripPool.Put(strips[i])
	}
	sum, height := startOfStream, f.header.Height
	rows := max(4, stripTarget/f.stride&^3)
	for y := 0; y < height; y += rows * len(strips) {
		batch := strips[:min(len(strips), (height-y+rows-1)/rows)]
		parallel.For(len(batch), func(i int) {
			top := y + i*rows
			batch[i].filter(f, top, min(top+rows, height))
			batch[i].deflate()
		})
		for _, s := range batch {
			sum = sum.join(s.sum, len(s.lines))
			if _, err := w.Write(appendChunk(nil, "IDAT", s.deflated.Bytes())); err != nil || s.err != nil {
				return errors.Join(err, s.err)
			}
		}
	}
	_, err = w.Write(ending(sum))
	return err
}

// filter makes the lines for rows top to bottom. Each but the first is stored as
// its difference from the one above.
func (s *strip) filter(f *File, top, bottom int) {
	line := 1 + f.header.rowBytes()
	size := line * (bottom - top)
	s.lines = slices.Grow(s.lines[:0], size)[:size]
	rows := make([][]byte, bottom-top)
	for y := range rows {
		s.lines[y*line] = filterUp
		rows[y] = s.lines[y*line:][1:line:line]
	}
	s.lines[0] = 0
	f.source.Fill(rows, top)
	for y := len(rows) - 1; y > 0; y-- {
		subtract(rows[y], rows[y-1])
	}
	s.sum = sumBytes(s.lines)
}

// subtract takes each byte of above from that of row, eight at a time.
func subtract(row, above []byte) {
	const tops = 0x8080_8080_8080_8080
	for ; len(row) >= 8 && len(above) >= 8; row, above = row[8:], above[8:] {
		a, b := binary.LittleEndian.Uint64(row), binary.LittleEndian.Uint64(above)
		binary.LittleEndian.PutUint64(row, ((a|tops)-b&^tops)^(a^^b)&tops)
	}
	for i := range row {
		row[i] -= above[i]
	}
}

func (s *strip) deflate() {
	s.deflated.Reset()
	if s.deflater == nil {
		if s.deflater, s.err = flate.NewWriter(nil, deflateLevel); s.err != nil {
			return
		}
	}
	s.deflater.Reset(&s.deflated)
	_, err := s.deflater.Write(s.lines)
	s.err = errors.Join(err, s.deflater.Flush())
}
