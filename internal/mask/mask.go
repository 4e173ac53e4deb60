// Package mask exports and imports the layers of an .mlmask.
//
// A mask is cut into square tiles. For each layer that it holds, a tile names a
// cell of one BC4 atlas, and by how many bits its coordinates are shifted to index
// that cell. A second, coarser grid of tiles serves where the first has nothing.
package mask

import (
	"encoding/binary"
	"io"
	"math/bits"
	"sync"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/pngfile"
)

const rootClass = "Multilayer_Mask"

// geometry is the sizes in a mask's header, in texels.
type geometry struct {
	width, height       int
	lowWidth, lowHeight int
	tile                int
}

// cell is the side of a tile with its border.
func (g geometry) cell() int { return g.tile + 2 }

func (g geometry) tilesIn(texels int) int { return (texels + g.tile - 1) / g.tile }

func (g geometry) fullTiles() int { return g.tilesIn(g.width) * g.tilesIn(g.height) }

// ratio is how many full tiles a low tile spans each way.
func (g geometry) ratio() int {
	if g.lowWidth == 0 || g.lowWidth > g.width {
		return 1
	}
	return g.width / g.lowWidth
}

// hasLowSize reports whether layers outside the full grid are shown at the low size.
func (g geometry) hasLowSize() bool {
	return g.lowWidth > 0 && g.lowHeight > 0 && g.lowWidth != g.width
}

// tilesAt returns the numbers of the full and the low tile at a place in the full grid.
func (g geometry) tilesAt(column, row int) (full, low int) {
	k := g.ratio()
	return row*g.tilesIn(g.width) + column, g.fullTiles() + row/k*g.tilesIn(g.width/k) + column/k
}

// Mask is a mask whose header has been read. It is safe for concurrent use.
type Mask struct {
	// Layers is the number of layers.
	Layers int

	geometry
	atlasWidth, atlasHeight int

	blob    *cr2w.Value
	reading sync.Mutex
	words   words
	atlas   []byte
}

// Open reads a resource's header, and leaves its buffers until they are needed.
func Open(content io.ReaderAt, size int64) (*Mask, error) {
	file, err := cr2w.Open(content, size)
	if err != nil {
		return nil, err
	}
	return FromRoot(file, file.Root())
}

// FromRoot is Open for the root of a file, or of a resource embedded in it.
// The file must not be in other use while the mask reads its buffers.
func FromRoot(file *cr2w.File, root *cr2w.Value) (*Mask, error) {
	if root.Class() != rootClass {
		return nil, fault.Malformedf("the resource is a %s, not a layer mask", root.Class())
	}
	m := &Mask{blob: root.At("renderResourceBlob", "renderResourceBlobPC").Target()}
	header := m.blob.Field("header")
	for _, field := range m.headerFields() {
		*field.value = int(min(header.Field(field.name).Uint(0), 1<<30))
	}
	if err := file.Err(); err != nil {
		return nil, err
	}
	if m.Layers == 0 {
		return m, nil
	}
	return m, m.check()
}

type headerField struct {
	name  string
	value *int
}

// headerFields lists the header's sizes in the order in which they are stored.
func (m *Mask) headerFields() []headerField {
	return []headerField{
		{"atlasWidth", &m.atlasWidth}, {"atlasHeight", &m.atlasHeight}, {"numLayers", &m.Layers},
		{"maskWidth", &m.width}, {"maskHeight", &m.height},
		{"maskWidthLow", &m.lowWidth}, {"maskHeightLow", &m.lowHeight}, {"maskTileSize", &m.tile},
	}
}

func (m *Mask) check() error {
	switch {
	case m.width == 0 || m.height == 0 || m.tile == 0:
		return fault.Malformedf("the mask is %d x %d in tiles of %d", m.width, m.height, m.tile)
	case m.Layers > maxLayers:
		return fault.OverLimitf("the mask has %d layers, more than %d", m.Layers, maxLayers)
	case max(m.width, m.height, m.lowWidth, m.lowHeight, m.atlasWidth, m.atlasHeight) > pngfile.MaxSide:
		return fault.OverLimitf("the mask or its atlas is more than %d texels a side", pngfile.MaxSide)
	case m.tile > maxTileSize || m.fullTiles() > maxTiles:
		return fault.OverLimitf("a mask of %d x %d cannot have tiles of %d", m.width, m.height, m.tile)
	case m.atlasWidth%m.cell() != 0 || m.atlasHeight%m.cell() != 0:
		return fault.Malformedf("the mask's atlas of %d x %d is not made of cells of %d", m.atlasWidth, m.atlasHeight, m.cell())
	}
	return nil
}

const blockBytes = 8

func (m *Mask) atlasPitch() int { return (m.atlasWidth + 3) / 4 * blockBytes }

// load reads the tiles, and with them the atlas if that is wanted.
func (m *Mask) load(withAtlas bool) (err error) {
	m.reading.Lock()
	defer m.reading.Unlock()
	if m.words == nil {
		if m.words, err = m.blob.Field("tilesData").Bytes(); err != nil {
			return err
		}
	}
	buffer, need := m.blob.Field("atlasData"), m.atlasPitch()*((m.atlasHeight+3)/4)
	if buffer.Size() < need {
		return fault.Malformedf("the mask's atlas has %d bytes, and its size needs %d", buffer.Size(), need)
	}
	if withAtlas && m.atlas == nil {
		m.atlas, err = buffer.Bytes()
	}
	return err
}

// words is the tiles buffer. Each tile is two words: where its declarations start,
// and the set of layers that it has one for.
type words []byte

func (w words) at(i int) (uint32, bool) {
	if i >= len(w)/4 {
		return 0, false
	}
	return binary.LittleEndian.Uint32(w[4*i:]), true
}

func (w words) layersOf(tile int) uint32 {
	set, _ := w.at(2*tile + 1)
	return set
}

// declaration holds a cell's column and row in ten bits each, then two shifts in four each.
type declaration uint32

func (d declaration) column() int    { return int(d & 1023) }
func (d declaration) row() int       { return int(d >> 10 & 1023) }
func (d declaration) shifts() shifts { return shifts(d >> 20) }

// shifts holds the shift of x in its low four bits, and that of y above.
type shifts uint8

func (s shifts) x() uint8 { return uint8(s & 15) }
func (s shifts) y() uint8 { return uint8(s >> 4) }

// find returns a tile's declaration for a layer. One that points outside the
// buffers counts as none.
func (m *Mask) find(tile, layer int) (declaration, bool) {
	set := m.words.layersOf(tile)
	if set>>layer&1 == 0 {
		return 0, false
	}
	first, _ := m.words.at(2 * tile)
	word, ok := m.words.at(int(first) + bits.OnesCount32(set&(1<<layer-1)))
	d := declaration(word)
	return d, ok && d.column()*m.cell() < m.atlasWidth && d.row()*m.cell() < m.atlasHeight
}
