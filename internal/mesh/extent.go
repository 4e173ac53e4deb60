package mesh

import (
	"math"
	"slices"
)

// extent is the room that geometry takes, in the game's axes.
type extent struct {
	vertices box
	// morphed adds the farthest that all targets together can move a vertex.
	morphed box
}

func newExtent(vertices box, targets []box) extent {
	morphed := vertices
	for _, deltas := range targets {
		deltas.include(vec{})
		morphed = box{morphed.low.add(deltas.low), morphed.high.add(deltas.high)}
	}
	return extent{vertices.toGame(), morphed.toGame()}
}

// extents measures the GLB's part of the resource, before the edit and after.
func (c *comparison) extents() (before, after extent) {
	var vertices [2]box
	var targets [2][]box
	for i := range vertices {
		vertices[i], targets[i] = emptyBox(), make([]box, len(c.targets))
	}
	for _, chunk := range c.shown(c.allLODs) {
		bounds := c.source(chunk, position).bounds()
		vertices[0].include(bounds.low, bounds.high)
		for i, t := range c.targets {
			bounds = t.bounds(chunk)
			targets[0][i].include(bounds.low, bounds.high)
		}
	}
	for _, p := range c.pairs {
		vertices[1].include(p.values[position]...)
		for i, s := range p.shapes {
			targets[1][i].include(s.deltas[position]...)
		}
	}
	return newExtent(vertices[0], targets[0]), newExtent(vertices[1], targets[1])
}

// covers tells whether b holds other along an axis, give or take half a stored step.
func (b *box) covers(other box, axis int) bool {
	slack := (b.high[axis]-b.low[axis])/(4*math.MaxInt16) + max(abs(b.low[axis]), abs(b.high[axis]))*0x1p-22
	return other.low[axis] >= b.low[axis]-slack && other.high[axis] <= b.high[axis]+slack
}

// chooseGrid lets as many vertices as it can keep their bits: by keeping the scale and offset of each
// axis on which the new geometry fits or, if all of it has moved, by stretching them along with it.
func (c *comparison) chooseGrid(before, after extent) grid {
	anyUnmoved := slices.ContainsFunc(c.pairs, func(p *pair) bool {
		return slices.ContainsFunc(p.differences, func(d attributeSet) bool { return d&position.bit() == 0 })
	})
	g, stretched := c.grid, c.grid.stretch(before.vertices, after.vertices)
	for axis := range 3 {
		low, high := after.morphed.low[axis]/2, after.morphed.high[axis]/2
		switch {
		case anyUnmoved && c.grid.holds(after.morphed, axis):
		case anyUnmoved && c.grid.holds(after.vertices, axis) && before.morphed.covers(after.morphed, axis):
		case stretched.holds(after.morphed, axis) && stretched.scale[axis] <= 4*(high-low):
			g.scale[axis], g.offset[axis] = stretched.scale[axis], stretched.offset[axis]
		default:
			g.scale[axis], g.offset[axis] = high-low, high+low
		}
	}
	return g
}

func (g grid) holds(b box, axis int) bool {
	room := box{g.offset.sub(g.scale), g.offset.add(g.scale)}
	return isFinite(room.high[axis]-room.low[axis]) && room.covers(b, axis)
}

// stretch moves the grid in the way that takes one box to another.
func (g grid) stretch(from, to box) grid {
	for axis := range 3 {
		factor := (float64(to.high[axis]) - float64(to.low[axis])) / (float64(from.high[axis]) - float64(from.low[axis]))
		g.scale[axis] = float32(float64(g.scale[axis]) * factor)
		g.offset[axis] = float32(float64(to.low[axis]) + (float64(g.offset[axis])-float64(from.low[axis]))*factor)
	}
	return g
}
