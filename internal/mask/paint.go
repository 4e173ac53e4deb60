package mask

import (
	"bytes"
	"image"

	"xfmount/internal/bcn"
	"xfmount/internal/parallel"
	"xfmount/internal/pixel"
)

// lowShift returns the shift with which the low grid can show every pixel of one
// side of a low-size picture in its place.
func (g geometry) lowShift(side, low int) (uint8, bool) {
	span := g.tile * g.ratio()
	for shift := range uint8(16) {
		fits := (side-1)>>shift <= low
		for x := 0; x < low && fits; x++ {
			texel := x * side / low
			fits = texel>>shift == x && texel/span*span>>shift/g.tile == x/g.tile
		}
		if fits {
			return shift, true
		}
	}
	return 0, false
}

// placement is the grid that holds a picture.
type placement struct {
	low    bool
	shifts shifts
}

// place returns where a picture of a size goes, or false if it must be scaled to the full size.
func (g geometry) place(size image.Point) (placement, bool) {
	if size == image.Pt(g.width, g.height) {
		return placement{}, true
	}
	if !g.hasLowSize() || size != image.Pt(g.lowWidth, g.lowHeight) {
		return placement{}, false
	}
	x, fitsX := g.lowShift(g.width, g.lowWidth)
	y, fitsY := g.lowShift(g.height, g.lowHeight)
	return placement{true, shifts(x | y<<4)}, fitsX && fitsY
}

func sizeOf(picture pixel.Image) image.Point { return image.Pt(picture.Width(), picture.Height()) }

// paint stores a grey picture as a layer, and reports whether that changed anything.
// If old is the layer as it is now, tiles and blocks with no change in them are kept.
func (d *draft) paint(layer int, picture pixel.Image, old *pixel.Image) (changed bool) {
	where, ok := d.place(sizeOf(picture))
	if !ok {
		where, picture, old = placement{}, picture.Resized(d.width, d.height), nil
	}
	if old == nil {
		changed = true
		for tile := range d.tiles {
			d.drop(tile, layer)
		}
	}
	p := painter{d, where, layer, picture, old}
	step := 1
	if where.low {
		step = d.ratio()
	}
	cells := make([][]byte, d.tilesIn(d.width/step))
	for row := 0; row < d.tilesIn(d.height); row += step {
		parallel.For(len(cells), func(i int) { cells[i] = p.encodeTile(i*step, row) })
		for i, cell := range cells {
			if cell != nil && p.store(i*step, row, cell) {
				changed = true
			}
		}
	}
	p.keepFullSize()
	return changed
}

type painter struct {
	*draft
	placement
	layer   int
	picture pixel.Image
	old     *pixel.Image
}

func (p painter) tileAt(column, row int) int {
	full, low := p.tilesAt(column, row)
	if p.low {
		return low
	}
	return full
}

// encodeTile returns the cell for a place in the full grid, or nil if it is to stay as it is.
func (p painter) encodeTile(column, row int) []byte {
	left, top := column*p.tile>>p.shifts.x()/p.tile*p.tile-1, row*p.tile>>p.shifts.y()/p.tile*p.tile-1
	if p.old != nil && p.unchanged(image.Rect(left, top, left+p.cell(), top+p.cell())) {
		return nil
	}
	blocks := p.cell() / 4
	cell := make([]byte, blocks*p.cellPitch())
	was, reuse := p.get(p.tileAt(column, row), p.layer)
	if reuse = reuse && was.shifts == p.shifts; reuse {
		copy(cell, p.cells[was.cell])
	}
	for i := range blocks * blocks {
		x, y := left+i%blocks*4, top+i/blocks*4
		if reuse && p.unchanged(image.Rect(x, y, x+4, y+4)) {
			continue
		}
		var block bcn.Block
		p.picture.Block(&block, x, y)
		bcn.MaskRounding.EncodeBC4(cell[i*blockBytes:], &block)
	}
	return cell
}

// unchanged compares an area, which like a block may reach past the picture's edge.
func (p painter) unchanged(area image.Rectangle) bool {
	last := sizeOf(p.picture).Sub(image.Pt(1, 1))
	within := func(v, last int) int { return min(max(v, 0), last) }
	from, to := within(area.Min.X, last.X), within(area.Max.X-1, last.X)+1
	for y := within(area.Min.Y, last.Y); y <= within(area.Max.Y-1, last.Y); y++ {
		if !bytes.Equal(p.picture.Rows[y][from:to], p.old.Rows[y][from:to]) {
			return false
		}
	}
	return true
}

// store leaves out a black cell, unless the low grid would show through.
func (p painter) store(column, row int, cell []byte) (changed bool) {
	tile := p.tileAt(column, row)
	_, low := p.tilesAt(column, row)
	if _, under := p.get(low, p.layer); (p.low || !under) && len(bytes.TrimLeft(cell, "\x00")) == 0 {
		return p.drop(tile, p.layer)
	}
	return p.set(tile, use{p.intern(cell), uint8(p.layer), p.shifts})
}

// keepFullSize gives a full-size layer a tile if it has none, or it would be shown at the low size.
func (p painter) keepFullSize() {
	if p.low || !p.hasLowSize() {
		return
	}
	for tile := range p.fullTiles() {
		if _, ok := p.get(tile, p.layer); ok {
			return
		}
	}
	p.old = nil
	p.set(0, use{p.intern(p.encodeTile(0, 0)), uint8(p.layer), 0})
}
