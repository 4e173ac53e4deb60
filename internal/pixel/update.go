package pixel

import (
	"bytes"
	"slices"

	"xfmount/internal/bcn"
)

// Edit is a picture to put into a texture of the same size.
type Edit struct {
	Picture Image
	// Base is what the picture was made from, if that is not the texture as it is
	// now. Only the texels in which the two differ are applied.
	Base    *Surface
	Meaning Meaning
}

// Outcome is the result of an Update.
type Outcome struct {
	// Data is a copy of the texture's data with the edit, or nil if it changes nothing.
	Data []byte
	// Overlaps is set if a texel was changed both by the edit and since its base.
	Overlaps bool
	// Dropped is set if the picture differs in a channel that the format does not hold.
	Dropped bool
}

// Update applies an edit to a flat chain that is not of a float format. Every
// block, in every mip, keeps its bytes unless a texel that it covers has changed.
func (c Chain) Update(data []byte, e Edit) Outcome {
	if c.Format == BC1 && bcn.HasHoles(c.Surface(data, 0).Data) {
		c.Format = BC1Alpha
	}
	data = slices.Clone(data)
	p := painter{Edit: e, level: newLevel(c.Surface(data, 0))}
	inBands(c.Height, p.paintBand)
	outcome := Outcome{Overlaps: p.overlaps.Load(), Dropped: p.dropped.Load()}
	if !slices.ContainsFunc(p.changed, func(row []bool) bool { return row != nil }) {
		return outcome
	}
	for mip, above := 1, p.level; mip < c.Mips; mip++ {
		above = above.next(c.Surface(data, mip), e.Meaning)
	}
	outcome.Data = data
	return outcome
}

// level is a mip that is being changed.
type level struct {
	Surface
	// texels is the decoded mip with the exact values of the changes. Rows far from
	// any change are nil.
	texels  Image
	changed [][]bool // nil for a row with no change
}

func newLevel(s Surface) *level {
	return &level{s, Image{s.Format.Layout(), make([][]byte, s.Height)}, make([][]bool, s.Height)}
}

// load decodes the rows of a band of inBands, unless that has been done.
func (l *level) load(top, bottom int) {
	if l.texels.Rows[top] == nil {
		copy(l.texels.Rows[top:], newRows(l.Width*int(l.texels.Layout), bottom-top))
		l.Decode(l.texels.Rows[top:bottom], 0, top)
	}
}

func (l *level) mark(x, y int) {
	if l.changed[y] == nil {
		l.changed[y] = make([]bool, l.Width)
	}
	l.changed[y][x] = true
}

// store encodes the blocks of a band that have a changed texel. Where the old
// block is as near to the texels as the new one it stays, and counts as unchanged.
func (l *level) store(top, bottom int) {
	if !anyMarked(l.changed[top:bottom], 0, l.Width) {
		return
	}
	if !l.Format.Compressed() {
		for y := top; y < bottom; y++ {
			if l.changed[y] != nil {
				l.encodeRows(l.texels, y, y+1)
			}
		}
		return
	}
	b := newBlockEncoder(l.Format)
	for y := top; y < bottom; y += 4 {
		end := min(y+4, bottom)
		rows, marks := Image{l.texels.Layout, l.texels.Rows[y:end]}, l.changed[y:end]
		for x := 0; x < l.Width; x += 4 {
			right := min(x+4, l.Width)
			if anyMarked(marks, x, right) && !b.replace(l.unit(x, y), rows, x) {
				unmark(marks, x, right)
			}
		}
		for i := range marks {
			if !slices.Contains(marks[i], true) {
				marks[i] = nil
			}
		}
	}
}

func anyMarked(marks [][]bool, from, to int) bool {
	for _, row := range marks {
		if row != nil && slices.Contains(row[from:to], true) {
			return true
		}
	}
	return false
}

func unmark(marks [][]bool, from, to int) {
	for _, row := range marks {
		if row != nil {
			clear(row[from:to])
		}
	}
}

// next carries the level's changes into the mip below it.
func (l *level) next(s Surface, meaning Meaning) *level {
	// A changed texel's average may take in rows of the neighbouring bands.
	inBands(l.Height, func(top, bottom int) {
		if anyMarked(l.changed[max(top-2, 0):min(bottom+2, l.Height)], 0, l.Width) {
			l.load(top, bottom)
		}
	})
	below, size := newLevel(s), int(l.texels.Layout)
	r := newReducer(l.texels, l.Width, s.Width, s.Height, meaning)
	inBands(s.Height, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			marks := l.changed[r.rows[y].first:][:len(r.rows[y].weights)]
			if !anyMarked(marks, 0, l.Width) {
				continue
			}
			below.load(top, bottom)
			for x, across := range r.columns {
				if anyMarked(marks, across.first, across.first+len(across.weights)) {
					r.average(below.texels.Rows[y][x*size:], x, y)
					below.mark(x, y)
				}
			}
		}
		below.store(top, bottom)
	})
	return below
}

// blockEncoder is scratch memory for encoding one block at a time.
type blockEncoder struct {
	*codec
	holes       bool
	wanted, got bcn.Block
	decoded     Image
	encoded     []byte
}

func newBlockEncoder(f Format) *blockEncoder {
	return &blockEncoder{codec: &codecs[f], holes: f == BC1Alpha, decoded: NewImage(f.Layout(), 4, 4), encoded: make([]byte, f.UnitBytes())}
}

// encode encodes the block at column x of up to four rows.
func (b *blockEncoder) encode(rows Image, x int) []byte {
	rows.Block(&b.wanted, x, 0)
	b.encodeBlock(b.encoded, &b.wanted)
	return b.encoded
}

// replace overwrites a stored block with that of the rows, if that comes nearer to them.
func (b *blockEncoder) replace(stored []byte, rows Image, x int) bool {
	encoded := b.encode(rows, x)
	// A hole loses its colour, which must not count against making one.
	if bytes.Equal(encoded, stored) || !b.holes && b.errorOf(encoded) >= b.errorOf(stored) {
		return false
	}
	copy(stored, encoded)
	return true
}

func (b *blockEncoder) errorOf(block []byte) (sum int) {
	b.decodeBlocks((*bcn.Rows)(b.decoded.Rows), block)
	b.decoded.Block(&b.got, 0, 0)
	for t := range b.got {
		for c := range 4 {
			d := int(b.got[t][c]) - int(b.wanted[t][c])
			sum += d * d
		}
	}
	return sum
}
