package pixel

import (
	"slices"
	"sync"

	"xfmount/internal/parallel"
	"xfmount/internal/pngfile"
)

// inBands calls work for runs of whole block rows, on all cores.
func inBands(height int, work func(top, bottom int)) {
	const rows = 16
	parallel.For((height+rows-1)/rows, func(i int) { work(i*rows, min((i+1)*rows, height)) })
}

// withBand decodes some rows in a layout, for as long as use runs.
func (s Surface) withBand(layout pngfile.Layout, top, bottom int, use func(rows [][]byte)) {
	band := borrowRows(s.Width*int(s.Format.Layout()), bottom-top)
	defer band.release()
	s.Decode(band.rows, 0, top)
	use(Image{s.Format.Layout(), band.rows}.In(layout).Rows)
}

// scratchRows is borrowed memory, with whatever its last user left in it.
type scratchRows struct {
	pix  []byte
	rows [][]byte
}

var scratchPool = sync.Pool{New: func() any { return new(scratchRows) }}

func borrowRows(rowBytes, n int) *scratchRows {
	s := scratchPool.Get().(*scratchRows)
	s.pix = slices.Grow(s.pix[:0], rowBytes*n)[:rowBytes*n]
	s.rows = slices.AppendSeq(s.rows[:0], slices.Chunk(s.pix, rowBytes))
	return s
}

func (s *scratchRows) release() { scratchPool.Put(s) }
