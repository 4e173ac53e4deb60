package mask

import (
	"fmt"
	"image"
	"io/fs"
	"slices"

	"xfmount/internal/bcn"
	"xfmount/internal/parallel"
	"xfmount/internal/pixel"
	"xfmount/internal/pngfile"
)

// layer is one layer at the size at which it is shown.
type layer struct {
	*Mask
	index  int
	size   image.Point
	across []run
}

func (m *Mask) layer(index int) (layer, error) {
	if index < 0 || index >= m.Layers {
		return layer{}, fmt.Errorf("the mask has %d layers, and no layer %d: %w", m.Layers, index, fs.ErrNotExist)
	}
	if err := m.load(false); err != nil {
		return layer{}, err
	}
	full := !m.hasLowSize()
	for tile, n := 0, m.fullTiles(); tile < n && !full; tile++ {
		full = m.words.layersOf(tile)>>index&1 != 0
	}
	size := image.Pt(m.lowWidth, m.lowHeight)
	if full {
		size = image.Pt(m.width, m.height)
	}
	return layer{m, index, size, m.runs(0, size.X, m.width, size.X)}, nil
}

// PNG returns a layer as a grey picture. Only the tiles are read until pixels are.
func (m *Mask) PNG(index int) (*pngfile.File, error) {
	l, err := m.layer(index)
	if err != nil {
		return nil, err
	}
	file := pngfile.New(pngfile.Header{Width: l.size.X, Height: l.size.Y, Layout: pngfile.Grey}, func() (pngfile.Source, error) {
		err := m.load(true)
		return pngfile.Source{Fill: l.fill, Memory: int64(cap(m.atlas))}, err
	})
	file.Keeps(int64(cap(m.words)))
	return file, nil
}

// LayerSize returns the size at which Layer decodes a layer.
func (m *Mask) LayerSize(index int) (image.Point, error) {
	l, err := m.layer(index)
	return l.size, err
}

// Texels is the area of the mask's full size.
func (m *Mask) Texels() int { return m.width * m.height }

// StoredSize is the size of the buffers, which are read to decode any layer.
func (m *Mask) StoredSize() int {
	return m.blob.Field("atlasData").Size() + m.blob.Field("tilesData").Size()
}

// Layer decodes a layer, at the full or the low size. Its rows line up with those
// of a texture's picture.
func (m *Mask) Layer(index int) (*image.Gray, error) {
	l, err := m.layer(index)
	if err == nil {
		err = m.load(true)
	}
	if err != nil {
		return nil, err
	}
	out := image.NewGray(image.Rectangle{Max: l.size})
	rows, band := pixel.FromImage(out).Rows, 4*m.tile
	parallel.For((len(rows)+band-1)/band, func(i int) { l.fill(rows[i*band:min((i+1)*band, len(rows))], i*band) })
	return out, nil
}

// run is the pixels along one axis that fall into one tile.
type run struct {
	tile, first int
	texels      []int // of the full-size mask
}

// runs splits count pixels from first on, of a picture that shows a side of the mask in shown pixels.
func (g geometry) runs(first, count, side, shown int) []run {
	texels := make([]int, count)
	for i := range texels {
		texels[i] = first + i
		if side != shown {
			texels[i] = texels[i] * side / shown
		}
	}
	var out []run
	for i := 0; i < count; {
		tile := texels[i] / g.tile
		n, _ := slices.BinarySearch(texels[i:min(count, i+g.tile*(shown/side+1))], (tile+1)*g.tile)
		out = append(out, run{tile, i, texels[i : i+n]})
		i += n
	}
	return out
}

func (l layer) fill(rows [][]byte, y int) {
	reader := newCellReader(l.Mask)
	for _, down := range l.runs(y, len(rows), l.height, l.size.Y) {
		band := rows[down.first:][:len(down.texels)]
		for _, row := range band {
			clear(row)
		}
		for _, columns := range l.across {
			full, low := l.tilesAt(columns.tile, down.tile)
			d, ok := l.find(full, l.index)
			if !ok {
				d, ok = l.find(low, l.index)
			}
			if ok {
				reader.paint(band, d, columns, down)
			}
		}
	}
}

// cellReader decodes the rows of one cell at a time, as they are asked for.
type cellReader struct {
	*Mask
	current declaration
	rows    [][]byte // the blocks around the cell
	decoded []bool   // for each row of blocks
	places  []int
}

func newCellReader(m *Mask) *cellReader {
	blocks := (m.cell()+3)/4 + 1
	return &cellReader{Mask: m, rows: pixel.NewImage(pngfile.Grey, 4*blocks, 4*blocks).Rows, decoded: make([]bool, blocks)}
}

// row returns a row of the current cell, without its border.
func (r *cellReader) row(y int) []byte {
	left, top := r.current.column()*r.cell(), r.current.row()*r.cell()
	y += top%4 + 1
	if !r.decoded[y/4] {
		r.decoded[y/4] = true
		blocks := r.atlas[(top/4+y/4)*r.atlasPitch():][left/4*blockBytes : (left+r.cell()+3)/4*blockBytes]
		bcn.MaskRounding.DecodeBC4((*bcn.Rows)(r.rows[y&^3:]), blocks)
	}
	return r.rows[y][left%4+1:][:r.tile]
}

func (r *cellReader) paint(band [][]byte, d declaration, columns, down run) {
	if d != r.current {
		r.current = d
		clear(r.decoded)
	}
	direct := d.shifts().x() == 0 && len(band[0]) == r.width
	if !direct {
		r.places = r.places[:0]
		for _, x := range columns.texels {
			r.places = append(r.places, x>>d.shifts().x()%r.tile)
		}
	}
	for i, y := range down.texels {
		dst, src := band[i][columns.first:][:len(columns.texels)], r.row(y>>d.shifts().y()%r.tile)
		if direct {
			copy(dst, src)
			continue
		}
		for x, place := range r.places {
			dst[x] = src[place]
		}
	}
}
