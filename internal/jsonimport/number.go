package jsonimport

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
)

// number returns the bits of a value of any numeric type.
func (b *builder) number(n node, t *cr2w.Type) uint64 {
	if t.Kind == cr2w.KindFloat {
		return b.float(n, t)
	}
	return b.integer(n, t)
}

// smallInteger reads the commonest of numbers, faster than strconv does.
func smallInteger(text string) (value uint64, ok bool) {
	const mostDigits = 9
	if len(text) > mostDigits {
		return 0, false
	}
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		value = 10*value + uint64(digit)
	}
	return value, true
}

// integer takes a number, or a string of one as 64-bit values have it.
func (b *builder) integer(n node, t *cr2w.Type) uint64 {
	if value, ok := smallInteger(n.Source()); ok && t.Kind == cr2w.KindUint && value>>(8*t.Size) == 0 {
		return value
	}
	text := scalarText(n)
	if n.Kind() == jsontree.Number && !isInteger(text) {
		if value, _ := strconv.ParseFloat(text, 64); value == math.Trunc(value) && math.Abs(value) <= 1<<53 {
			text = strconv.FormatInt(int64(value), 10)
		}
	}
	width := 8 * t.Size
	if t.Kind == cr2w.KindBool {
		width = 1
	}
	least, most := int64(0), uint64(math.MaxUint64)>>(64-width)
	if t.Kind == cr2w.KindInt {
		if value, err := strconv.ParseInt(text, 10, width); err == nil {
			return uint64(value)
		}
		least, most = -1<<(width-1), most>>1
	} else if value, err := strconv.ParseUint(text, 10, width); err == nil || text == "-0" {
		return value
	}
	switch {
	case t.Kind == cr2w.KindBool:
		b.failf(n, "%s is no Bool, which is 0 or 1", describe(n))
	case isInteger(text):
		b.failf(n, "%s is out of range: %s goes from %d to %d", describe(n), cmp.Or(t.Name, "it"), least, most)
	default:
		b.failf(n, "%s is not a whole number from %d to %d", describe(n), least, most)
	}
	return 0
}

const (
	floatNaN  = 0x7FC00000
	doubleNaN = 0x7FF8000000000000
)

func (b *builder) float(n node, t *cr2w.Type) uint64 {
	text, width := n.Text(), 8*t.Size
	if n.Kind() == jsontree.String && strings.HasPrefix(text, "NaN") {
		return b.notANumber(n, width)
	}
	if whole, ok := smallInteger(text); ok && n.Kind() == jsontree.Number && width == 32 {
		return uint64(math.Float32bits(float32(whole)))
	}
	value, err := strconv.ParseFloat(text, width)
	switch {
	case errors.Is(err, strconv.ErrRange):
		b.failf(n, `%s is out of range for a %s; infinity is written "+inf"`, describe(n), t.Name)
	case err != nil || n.Kind() == jsontree.String && strings.ContainsAny(text, "xX_aA"):
		b.failf(n, "%s is not a number", describe(n))
	}
	if width == 32 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// notANumber reads "NaN", or "NaN(0x…)" with the bits.
func (b *builder) notANumber(n node, width int) uint64 {
	text := n.Text()
	switch {
	case text == "NaN" && width == 32:
		return floatNaN
	case text == "NaN":
		return doubleNaN
	}
	bits, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(text, "NaN(0x"), ")"), 16, width)
	if err != nil {
		b.failf(n, "%s is not a number", describe(n))
	}
	return bits
}
