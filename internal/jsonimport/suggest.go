package jsonimport

import (
	"fmt"
	"slices"
	"strings"

	"xfmount/internal/jsontree"
)

// nearest returns the valid name that is most like a wrong one, and whether it could be what was meant.
func nearest(wrong string, valid []string) (best string, isClose bool) {
	const longestName = 200
	wrong = strings.ToLower(wrong[:min(len(wrong), longestName)])
	least := -1
	for _, name := range valid {
		if d := editDistance(wrong, strings.ToLower(name)); least < 0 || d < least {
			best, least = name, d
		}
	}
	return best, least >= 0 && 3*least <= max(len(wrong), len(best), 6)
}

// closeHint ends a message with a valid name that could be what was meant, if there is one.
func closeHint(wrong string, valid []string) string {
	if best, isClose := nearest(wrong, valid); isClose {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}

// hint ends a message with the nearest valid name.
func hint(wrong string, valid []string) string {
	const fewNames = 8
	switch best, isClose := nearest(wrong, valid); {
	case isClose || len(valid) == 0:
		return closeHint(wrong, valid)
	case len(valid) <= fewNames:
		return "; the choices are " + strings.Join(valid, ", ")
	default:
		return fmt.Sprintf("; the nearest is %q", best)
	}
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// checkKeys refuses any member but the valid ones.
func checkKeys(object node, what string, valid ...string) error {
	for member := range object.Children() {
		if !slices.Contains(valid, member.Key()) {
			return unknownKey(member, what, slices.Clone(valid))
		}
	}
	return nil
}

func unknownKey(member node, what string, valid []string) error {
	return errorAt(member, "%s has no key %.100q%s", what, member.Key(), hint(member.Key(), valid))
}

func describe(n node) string {
	const longest = 60
	if n.Kind() >= jsontree.Array || len(n.Source()) > longest {
		return n.Kind().String()
	}
	return n.Source()
}
