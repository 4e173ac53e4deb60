package pixel

import (
	"bytes"
	"sync/atomic"
)

// painter applies an edit to the first mip.
type painter struct {
	Edit
	*level
	overlaps, dropped atomic.Bool
}

func (p *painter) paintBand(top, bottom int) {
	layout, source := p.texels.Layout, p.Surface
	if p.Base != nil {
		source = *p.Base
	}
	picture := Image{p.Picture.Layout, p.Picture.Rows[top:bottom]}
	if layout == grey && picture.Layout != grey && (picture.HasColour() || picture.HasAlpha()) {
		p.dropped.Store(true)
	}
	saved := picture.In(layout)
	source.withBand(layout, top, bottom, func(base [][]byte) {
		for i := range base {
			if !bytes.Equal(saved.Rows[i], base[i]) {
				p.load(top, bottom)
				p.paintRow(saved, base[i], top, i)
			}
		}
	})
	p.store(top, bottom)
}

func (p *painter) paintRow(saved Image, baseRow []byte, top, i int) {
	size, channels := int(saved.Layout), codecs[p.Format].channels
	kept := size / 4 * channels // bytes of a texel that the format holds
	if saved.Layout == grey {
		kept = 1
	}
	coarse := saved.Layout == rgba16 && p.Picture.Layout != rgba16
	for x := range p.Width {
		now, want, base := p.texels.Rows[top+i][x*size:][:size], saved.Rows[i][x*size:][:size], baseRow[x*size:][:size]
		if bytes.Equal(want, base) || coarse && sameIn8Bits(want, base) {
			continue
		}
		if !bytes.Equal(want[kept:], base[kept:]) && (channels > 1 || !bytes.Equal(want[:2], want[2:4])) {
			p.dropped.Store(true)
		}
		if bytes.Equal(want[:kept], base[:kept]) || bytes.Equal(want[:kept], now[:kept]) {
			continue
		}
		if !bytes.Equal(now[:kept], base[:kept]) {
			if p.alreadyStored(saved, x, top, i) {
				continue
			}
			p.overlaps.Store(true)
		}
		copy(now, want[:kept])
		p.mark(x, top+i)
	}
}

// alreadyStored reports whether the block around a texel is what an earlier save
// of the same picture made of it.
func (p *painter) alreadyStored(saved Image, x, top, i int) bool {
	if !p.Format.Compressed() {
		return false
	}
	rows := Image{saved.Layout, saved.Rows[i&^3:]}
	return bytes.Equal(newBlockEncoder(p.Format).encode(rows, x&^3), p.unit(x, top+i))
}

// sameIn8Bits reports whether a 16-bit texel gives another when it is rounded or cut to 8 bits.
func sameIn8Bits(coarse, fine []byte) bool {
	for c, v := range words(fine) {
		if coarse[2*c] != narrow(v) && coarse[2*c] != byte(v>>8) {
			return false
		}
	}
	return true
}
