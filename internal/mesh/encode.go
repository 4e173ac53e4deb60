package mesh

// encoded is a chunk as an import stores it.
type encoded struct {
	chunk
	pair *pair
	// factory names the shader's vertex type, and is 0 if the chunk keeps its layout.
	factory uint8
}

// hiddenElements returns what the old chunk stores and a GLB does not show, such as vehicle damage.
func (p *pair) hiddenElements() (hidden []element) {
	if p.old == nil {
		return nil
	}
	for _, e := range p.old.layout.elements {
		if !p.shows(e) {
			hidden = append(hidden, e)
		}
	}
	return hidden
}

// shows tells whether an element of the old chunk is in a GLB.
func (p *pair) shows(e element) bool {
	a, standard := e.attribute()
	return standard != nil && p.old.has(a) && (!a.isSkin() || !p.old.inCloth)
}

// keepsLayout tells whether the old chunk's layout can hold the submesh.
func (p *pair) keepsLayout(regrid bool) bool {
	if p.old == nil || len(p.hiddenElements()) > 0 && !p.isTraced() {
		return false
	}
	for _, standard := range standardElements {
		a := standard.attribute
		stored := p.old.columns[a].packing
		switch {
		case a.isSkin() && p.old.inCloth:
		case (a == weights0 || a == garmentOffset) && p.has(a) != (stored != nil):
			return false
		case a == position && regrid && stored != nil && stored.normalized && stored != short4N:
			return false
		case p.has(a) && stored != standard.packing && p.differs(a):
			return false
		}
	}
	return true
}

// standardLayout is the layout that WolvenKit writes, which the game is known to draw.
func (p *pair) standardLayout(cloth bool) (l layout, factory uint8) {
	skinned := p.has(weights0) && !cloth
	wide := skinned && (p.has(weights1) || p.old != nil && p.old.has(weights1))
	garment := skinned && p.has(garmentOffset)
	wanted := map[attribute]bool{joints0: skinned, weights0: skinned, joints1: wide, weights1: wide, garmentOffset: garment}
	for _, standard := range standardElements {
		if want, optional := wanted[standard.attribute]; want || !optional {
			l.add(standard.element)
		}
	}
	switch {
	case garment && wide:
		return l, wideGarmentFactory
	case garment:
		return l, garmentFactory
	case wide:
		return l, wideSkinFactory
	case skinned:
		return l, skinFactory
	}
	return l, staticFactory
}

// The shaders' vertex types. A wide skin has eight influences instead of four.
const (
	staticFactory = 2 + iota
	skinFactory
	wideSkinFactory
	garmentFactory
	wideGarmentFactory
)

func (c *comparison) encode(p *pair, g grid) *encoded {
	regrid := !g.equal(c.grid)
	e := &encoded{pair: p, chunk: chunk{lodMask: p.lodMask, vertexCount: p.vertexCount(), indices: p.storedIndices()}}
	if p.keepsLayout(regrid) {
		e.layout = p.old.layout
	} else {
		e.layout, e.factory = p.standardLayout(c.isCloth(p))
	}
	for stream := range e.streams {
		e.streams[stream] = make([]byte, p.vertexCount()*e.layout.strides[stream])
	}
	p.prepareValues(c.isCloth(p))
	for _, el := range e.layout.elements {
		var from column
		if p.old != nil {
			if old, ok := p.old.layout.find(el.slot); ok {
				from = p.old.column(old)
			}
		}
		a, standard := el.attribute()
		if standard == nil || e.factory == 0 && !p.shows(el) {
			p.copyColumn(e.column(el), from)
		} else {
			p.fillColumn(e.column(el), from, a, g, regrid && a == position && el.packing.normalized)
		}
	}
	return e
}

func (p *pair) storedIndices() []byte {
	if p.unchanged {
		return p.old.indices
	}
	size := len(p.triangles) * triangleSize
	indices := make([]byte, size, 2*size)
	for i, t := range p.triangles {
		t.reversed().put(indices[i*triangleSize:])
	}
	if p.doubled {
		indices = indices[:2*size]
		for i, t := range p.triangles {
			t.put(indices[size+i*triangleSize:])
		}
	}
	return indices
}

// prepareValues settles what is calculated from other attributes, and rounds the weights.
func (p *pair) prepareValues(cloth bool) {
	if p.unchanged {
		return
	}
	for i, differences := range p.differences {
		if differences&(position.bit()|normal.bit()|uv0.bit()) != 0 {
			p.differences[i] |= p.calculated
		}
	}
	if exact := *p.submesh; p.has(weights0) && !cloth { // cloth stores floats
		p.setInfluences(p.has(weights1), func(list influences, vertex int) influences { return exact.influences(list, vertex).rounded() })
	}
}

func (p *pair) copyColumn(to, from column) {
	for vertex, origin := range p.origins {
		copy(to.at(vertex), from.at(int(origin)))
	}
}

// inherits tells whether a vertex keeps its origin's value of an attribute.
func (p *pair) inherits(vertex int, a attribute) bool {
	return p.origins[vertex] >= 0 && p.differences[vertex]&a.bit() == 0
}

// value is what a vertex is to have: the stored value if the user left it alone.
func (p *pair) value(vertex int, a attribute) vec {
	switch {
	case p.inherits(vertex, a) && p.before.has(a):
		return p.before.values[a][p.origins[vertex]]
	case p.inherits(vertex, a) && a.isSkin(), !p.has(a):
		return vec{}
	}
	return p.values[a][vertex]
}

func (p *pair) fillColumn(to, from column, a attribute, g grid, afresh bool) {
	copyable := !afresh && from.packing == to.packing && p.old.has(a)
	for vertex, origin := range p.origins {
		if copyable && p.inherits(vertex, a) {
			copy(to.at(vertex), from.at(int(origin)))
		} else {
			to.packing.encode(to.at(vertex), toStored(p.value(vertex, a), a, g))
		}
	}
}

// toStored undoes what a source does to a value.
func toStored(v vec, a attribute, g grid) vec {
	switch a {
	case position:
		v = v.toGame()
		for axis, scale := range g.scale[:3] {
			if v[axis] -= g.offset[axis]; scale != 0 {
				v[axis] /= scale
			} else {
				v[axis] = 0
			}
		}
		v[3] = 1
	case normal, tangent, garmentOffset:
		v = v.toGame()
	case uv0:
		v[1] = 1 - v[1]
	default:
	}
	return v
}

// pack lays out one attribute of all vertices for a buffer of its own.
func (p *pair) pack(a attribute, as *packing) []byte {
	to := column{as, make([]byte, p.vertexCount()*as.size), as.size}
	for vertex := range p.vertexCount() {
		v := p.value(vertex, a)
		if as == float3 {
			v = v.toGame()
		}
		as.encode(to.at(vertex), v)
	}
	return to.data
}
