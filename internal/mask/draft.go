package mask

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/pngfile"
)

// draft is a mask taken apart, so that one layer's cells can be replaced while the
// others keep their blocks.
type draft struct {
	geometry
	layers int
	tiles  [][]use // the full grid, then the low one; each in the order of layers
	cells  []string
	ids    map[string]int32 // equal cells are stored once
}

// use is a tile's declaration for a layer.
type use struct {
	cell   int32
	layer  uint8
	shifts shifts
}

func newDraft(g geometry, layers int) *draft {
	_, last := g.tilesAt(g.tilesIn(g.width)-1, g.tilesIn(g.height)-1)
	count := max(last+1, g.fullTiles()+min(g.tilesIn(g.lowWidth)*g.tilesIn(g.lowHeight), g.fullTiles()))
	return &draft{geometry: g, layers: layers, tiles: make([][]use, count), ids: map[string]int32{}}
}

// cellPitch is the size of a cell's row of blocks.
func (g geometry) cellPitch() int { return g.cell() / 4 * blockBytes }

func (d *draft) intern(cell []byte) int32 {
	id, ok := d.ids[string(cell)]
	if !ok {
		id = int32(len(d.cells))
		d.cells = append(d.cells, string(cell))
		d.ids[d.cells[id]] = id
	}
	return id
}

// cellRows calls visit with each row of blocks of a cell of the atlas.
func (m *Mask) cellRows(column, row int, visit func(blocks []byte)) {
	for y := range m.cell() / 4 {
		visit(m.atlas[(row*m.cell()/4+y)*m.atlasPitch()+column*m.cellPitch():][:m.cellPitch()])
	}
}

func (m *Mask) draft() (*draft, error) {
	if m.cell()%4 != 0 {
		return nil, fault.Unsupportedf("a mask with tiles of %d cannot be edited, since its cells share blocks", m.tile)
	}
	if err := m.load(true); err != nil {
		return nil, err
	}
	d, known, total := newDraft(m.geometry, m.Layers), map[[2]int]int32{}, 0
	for tile := range d.tiles {
		for layer := range min(m.Layers, bits.Len32(m.words.layersOf(tile))) {
			found, ok := m.find(tile, layer)
			if !ok {
				continue
			}
			place := [2]int{found.column(), found.row()}
			id, ok := known[place]
			if !ok {
				var cell []byte
				m.cellRows(place[0], place[1], func(blocks []byte) { cell = append(cell, blocks...) })
				id = d.intern(cell)
				known[place] = id
			}
			d.tiles[tile] = append(d.tiles[tile], use{id, uint8(layer), found.shifts()})
		}
		if total += len(d.tiles[tile]); total > maxUses {
			return nil, fault.OverLimitf("the mask's tiles refer to more than %d cells", maxUses)
		}
	}
	return d, nil
}

func (d *draft) search(tile, layer int) (int, bool) {
	return slices.BinarySearchFunc(d.tiles[tile], layer, func(u use, layer int) int { return int(u.layer) - layer })
}

func (d *draft) get(tile, layer int) (use, bool) {
	if i, ok := d.search(tile, layer); ok {
		return d.tiles[tile][i], true
	}
	return use{}, false
}

// set reports whether it changed anything.
func (d *draft) set(tile int, u use) bool {
	i, ok := d.search(tile, int(u.layer))
	if !ok {
		d.tiles[tile] = slices.Insert(d.tiles[tile], i, u)
		return true
	}
	old := d.tiles[tile][i]
	d.tiles[tile][i] = u
	return old != u
}

// drop reports whether it changed anything.
func (d *draft) drop(tile, layer int) bool {
	i, ok := d.search(tile, layer)
	if ok {
		d.tiles[tile] = slices.Delete(d.tiles[tile], i, i+1)
	}
	return ok
}

// assemble lays out the cells that are in use, and returns the mask with its buffers.
func (d *draft) assemble() (*Mask, error) {
	places, order := slices.Repeat([]int{-1}, len(d.cells)), []int32(nil)
	for _, tile := range d.tiles {
		for _, u := range tile {
			if places[u.cell] < 0 {
				places[u.cell], order = len(order), append(order, u.cell)
			}
		}
	}
	most, across := min(maxCellsAcross, pngfile.MaxSide/d.cell()), 4
	for across*across < len(order) && 2*across <= most {
		across *= 2
	}
	down := max((len(order)+across-1)/across, 1)
	if down > most {
		return nil, fault.OverLimitf("the mask's layers have too much detail for one atlas: make them smaller or simpler")
	}
	m := &Mask{Layers: d.layers, geometry: d.geometry, atlasWidth: across * d.cell(), atlasHeight: down * d.cell()}
	m.atlas = make([]byte, m.atlasPitch()*m.atlasHeight/4)
	for place, id := range order {
		cell := d.cells[id]
		m.cellRows(place%across, place/across, func(blocks []byte) { cell = cell[copy(blocks, cell):] })
	}
	le := binary.LittleEndian
	m.words = make([]byte, 8*len(d.tiles))
	for i, tile := range d.tiles {
		le.PutUint32(m.words[8*i:], uint32(len(m.words)/4))
		var set uint32
		for _, u := range tile {
			place := places[u.cell]
			m.words = le.AppendUint32(m.words, uint32(place%across|place/across<<10|int(u.shifts)<<20))
			set |= 1 << u.layer
		}
		le.PutUint32(m.words[8*i+4:], set)
	}
	return m, nil
}
