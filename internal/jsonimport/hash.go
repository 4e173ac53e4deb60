package jsonimport

import (
	"hash/maphash"
	"math"
	"strconv"

	"xfmount/internal/jsontree"
)

// hashReach is how many handles deep a hash can look. Handles form cycles, so it must stop somewhere.
const hashReach = 3

// Hashes are only compared, so the seed has no bearing on any result.
var seed = maphash.MakeSeed()

func hashText(text string) uint64 { return maphash.String(seed, text) }

func mix(a, b uint64) uint64 {
	h := (a ^ 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9
	h = (h ^ h>>29 + b) * 0x94D049BB133111EB
	return h ^ h>>32
}

// hash is equal for values that differ only in layout, key order and ids, and
// in what lies more than reach handles away.
func (d *document) hash(n node, reach int) uint64 {
	if n.Kind() < jsontree.Array {
		return hashScalar(n)
	}
	if d.hashes[reach] == nil {
		d.hashes[reach] = make([]uint64, d.size)
	}
	kept := &d.hashes[reach][n.Index()]
	if *kept == 0 {
		*kept = 1 // ends the ring of a buffer that refers to itself
		value, _ := unwrap(n)
		*kept = d.hashShape(d.shapeOf(value), reach)
	}
	return *kept
}

func (d *document) hashShape(s shape, reach int) uint64 {
	h := hashText(s.label)
	switch {
	case s.form == handleForm && reach == 0:
		return hashText(d.shapeOf(s.body).label)
	case s.form == handleForm:
		return d.hash(s.body, reach-1)
	case s.form == bufferForm:
		return mix(h, d.hash(s.body, reach))
	case s.body.Kind() < jsontree.Array:
		return mix(h, hashScalar(s.body))
	}
	isArray := s.body.Kind() == jsontree.Array
	for part := range s.body.Children() {
		if isArray {
			h = mix(h, d.hash(part, reach))
		} else if !isLabel(part.Key()) {
			h += d.hashMember(part, reach)
		}
	}
	return h
}

func (d *document) hashMember(member node, reach int) uint64 {
	return mix(hashText(member.Key()), d.hash(member, reach))
}

func hashScalar(n node) uint64 {
	text := scalarText(n)
	if n.Kind() == jsontree.Number && !isInteger(text) {
		value, _ := strconv.ParseFloat(text, 64)
		if value != math.Trunc(value) || math.Abs(value) > 1<<53 {
			return uint64(math.Float32bits(float32(value)))
		}
		text = strconv.FormatFloat(value, 'f', 0, 64)
	}
	if text == "-0" {
		text = "0"
	}
	return hashText(text)
}

// same reports whether two values of the document say the same.
func (d *document) same(a, b node) bool { return d.hash(a, hashReach) == d.hash(b, hashReach) }
