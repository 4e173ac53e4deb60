package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"xfmount/vfs"
)

// maxShownValue is how much of a JSON value a difference shows.
const maxShownValue = 120

// diffSiblings compares a JSON sibling in two trees. It serves the formats that package inspect does not know.
func diffSiblings(old, now *vfs.FS, name string) ([]ValueDiff, error) {
	before, errBefore := old.ReadFile(name)
	after, errAfter := now.ReadFile(name)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	return diffJSON(nil, "", before, after), nil
}

// diffJSON appends the differences between two values, of which either may be nil for none.
func diffJSON(diffs []ValueDiff, path string, before, after json.RawMessage) []ValueDiff {
	switch {
	case bytes.Equal(before, after):
		return diffs
	case before == nil:
		return append(diffs, ValueDiff{path, Added, "", brief(after)})
	case after == nil:
		return append(diffs, ValueDiff{path, Removed, brief(before), ""})
	}
	var oldFields, newFields map[string]json.RawMessage
	if json.Unmarshal(before, &oldFields) == nil && json.Unmarshal(after, &newFields) == nil && oldFields != nil && newFields != nil {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(newFields))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			diffs = diffJSON(diffs, strings.TrimPrefix(path+"."+key, "."), oldFields[key], newFields[key])
		}
		return diffs
	}
	var oldItems, newItems []json.RawMessage
	if json.Unmarshal(before, &oldItems) == nil && json.Unmarshal(after, &newItems) == nil && oldItems != nil && newItems != nil {
		for i := range max(len(oldItems), len(newItems)) {
			diffs = diffJSON(diffs, fmt.Sprintf("%s[%d]", path, i), itemAt(oldItems, i), itemAt(newItems, i))
		}
		return diffs
	}
	return append(diffs, ValueDiff{path, Changed, brief(before), brief(after)})
}

func itemAt(items []json.RawMessage, i int) json.RawMessage {
	if i < len(items) {
		return items[i]
	}
	return nil
}

func brief(value json.RawMessage) string {
	var out bytes.Buffer
	_ = json.Compact(&out, value) // it has been parsed already
	if out.Len() > maxShownValue {
		return fmt.Sprintf("%.*s...", maxShownValue, out.String())
	}
	return out.String()
}
