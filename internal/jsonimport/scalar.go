package jsonimport

import (
	"math"
	"strconv"

	"xfmount/internal/jsontree"
)

// scalarText spells true and false as numbers.
func scalarText(n node) string {
	switch text := n.Text(); {
	case n.Kind() != jsontree.Bool:
		return text
	case text == "true":
		return "1"
	}
	return "0"
}

func isInteger(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 && (i > 0 || text[i] != '-' || len(text) == 1) {
			return false
		}
	}
	return text != ""
}

// sameScalar reports whether two values are the same whatever their type turns out to be.
// Many programs cannot keep the sign of a zero, so rewriting -0 as 0 is no change.
func sameScalar(edited, base node) bool {
	a, b := scalarText(edited), scalarText(base)
	if edited.Kind() == jsontree.Null || base.Kind() == jsontree.Null {
		return edited.Kind() == base.Kind()
	}
	if a == b || edited.Kind() != jsontree.Number || base.Kind() != jsontree.Number {
		return a == b
	}
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return x == y && !(isInteger(a) && isInteger(b) && x != 0) && (!math.Signbit(x) || math.Signbit(y))
}
