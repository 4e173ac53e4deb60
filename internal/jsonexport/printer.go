package jsonexport

import (
	"slices"

	"xfmount/internal/jsontree"
)

const (
	// pieceSize is how much text is gathered before it moves into the document.
	pieceSize = 64 << 10
	// largestEagerBuffer is the size up to which a buffer's base64 is kept as text.
	largestEagerBuffer = 16 << 10
)

// printer lays JSON out as WolvenKit does.
type printer struct {
	out   []byte
	doc   *Document
	depth int
	empty bool // nothing has been written since the last bracket
}

// Indenting by whole runs of spaces, and cutting back, saves a call for each line.
const spaces = "                                "

// The methods append to p.out in place, which spares the collector's write barrier.
func (p *printer) newLine() {
	p.out = append(p.out, '\n')
	end := len(p.out) + 2*p.depth
	for len(p.out) < end {
		p.out = append(p.out, spaces...)
	}
	p.out = p.out[:end]
}

func (p *printer) open(bracket byte) {
	p.out = append(p.out, bracket)
	p.depth++
	p.empty = true
}

func (p *printer) close(bracket byte) {
	if p.depth--; !p.empty {
		p.newLine()
	}
	p.out = append(p.out, bracket)
	p.empty = false
}

func (p *printer) comma() {
	if !p.empty {
		p.out = append(p.out, ',')
	}
	p.empty = false
}

// item starts an element on a line of its own.
func (p *printer) item() {
	p.comma()
	p.newLine()
}

// line starts a member with text that needs no escaping.
func (p *printer) line(text string) {
	p.item()
	p.out = append(p.out, text...)
}

func (p *printer) key(name string) {
	p.item()
	p.string(name)
	p.raw(": ")
}

func (p *printer) raw(text string) { p.out = append(p.out, text...) }

func (p *printer) string(s string) {
	if !jsontree.IsPlain(s) {
		p.out = jsontree.AppendQuoted(p.out, s)
		return
	}
	p.raw(`"`)
	p.raw(s)
	p.raw(`"`)
}

func (p *printer) number(n uint64) {
	if n < 10 {
		p.out = append(p.out, '0'+byte(n))
	} else {
		p.out = appendUint(p.out, n)
	}
}

func (p *printer) quotedNumber(n uint64) {
	p.raw(`"`)
	p.number(n)
	p.raw(`"`)
}

func (p *printer) base64(data []byte) {
	if len(data) > largestEagerBuffer {
		p.lazyBase64(len(data), func() ([]byte, error) { return data, nil })
		return
	}
	p.raw(`"`)
	start, size := len(p.out), (len(data)+2)/3*4
	p.out = slices.Grow(p.out, size)[:start+size]
	encodeBase64(p.out[start:], data)
	p.raw(`"`)
}

func (p *printer) lazyBase64(size int, load func() ([]byte, error)) {
	p.raw(`"`)
	p.flush()
	p.doc.addBuffer(size, load)
	p.raw(`"`)
}

func (p *printer) flush() { p.flushFirst(len(p.out)) }

func (p *printer) flushFirst(size int) {
	p.doc.addText(p.out[:size])
	p.out = append(p.out[:0], p.out[size:]...)
}
