package vfs

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"xfmount/internal/overlay"
)

// rawKind is the kind of the resources themselves.
const rawKind = "raw"

// table pairs the names of resources with those of their siblings.
type table struct {
	rows  []Sibling // the longest To first, so that "a.textured.glb" is not taken for a ".glb"
	shown []string  // nil if all kinds are
}

// link ties a sibling to its resource.
type link struct {
	*Sibling
	resource string
	part     string // the path in a sibling folder; "" for the folder itself, or for a single file
}

func newTable(rows []Sibling, show []string) (table, error) {
	t := table{rows: slices.Clone(rows)}
	slices.SortStableFunc(t.rows, func(a, b Sibling) int { return cmp.Compare(len(b.To), len(a.To)) })
	if len(show) == 0 {
		return t, nil
	}
	kinds := []string{rawKind}
	for _, row := range rows {
		if !slices.Contains(kinds, row.Kind) {
			kinds = append(kinds, row.Kind)
		}
	}
	for _, kind := range show {
		kind = strings.ToLower(strings.TrimSpace(kind))
		if !slices.Contains(kinds, kind) {
			return t, fmt.Errorf("%q is not a kind of file here; the kinds are %s", kind, strings.Join(kinds, ", "))
		}
		t.shown = append(t.shown, kind)
	}
	return t, nil
}

func (t table) shows(kind string) bool { return t.shown == nil || slices.Contains(t.shown, kind) }

// yields reports whether an earlier row can claim the names of this one.
func (t table) yields(row *Sibling) bool {
	return &t.rows[slices.IndexFunc(t.rows, func(s Sibling) bool { return s.To == row.To })] != row
}

// linksOf visits the listed siblings of a resource.
func (t table) linksOf(r Resource) iter.Seq[link] { return t.linksOfKinds(r, anyKind) }

func anyKind(string) bool { return true }

func (t table) linksOfKinds(r Resource, wanted func(kind string) bool) iter.Seq[link] {
	return func(yield func(link) bool) {
		for i := range t.rows {
			if row := &t.rows[i]; !row.Unlisted && wanted(row.Kind) && row.derivesFrom(r) && !yield(link{Sibling: row, resource: r.Path}) {
				return
			}
		}
	}
}

// candidates returns every way to read name as a sibling, or as a path in a sibling folder.
func (t table) candidates(name string) (links []link) {
	for at := name; at != "."; at = path.Dir(at) {
		for i := range t.rows {
			row := &t.rows[i]
			if stem, ok := cutSuffix(at, row.To); ok && (at == name || row.Parts != nil) {
				links = append(links, link{row, stem + row.From, strings.TrimPrefix(name[len(at):], "/")})
			}
		}
	}
	return links
}

func (s *Sibling) derivesFrom(r Resource) bool {
	if _, ok := cutSuffix(r.Path, s.From); !ok {
		return false
	}
	// An empty resource only overrides another; there is nothing in it to convert.
	return (r.Content == nil || r.Size() > 0) && (s.Applies == nil || s.Applies(r))
}

// cutSuffix removes a suffix in any letter case, provided that some of the file's name is left.
func cutSuffix(name, suffix string) (stem string, ok bool) {
	end := len(name) - len(suffix)
	if end <= 0 || name[end-1] == '/' || !strings.EqualFold(name[end:], suffix) {
		return "", false
	}
	return name[:end], true
}

func (l link) path() string {
	name := l.resource[:len(l.resource)-len(l.From)] + l.To
	if l.part != "" {
		name += "/" + l.part
	}
	return name
}

// key tells a resource's siblings apart. It does not change when the resource moves.
func (l link) key() string { return overlay.Key(path.Join(l.To, l.part)) }

// of returns the same sibling of another resource.
func (l link) of(resource string) link {
	l.resource = resource
	return l
}

// byKey undoes link.key.
func (t table) byKey(resource, key string) (link, bool) {
	to, part, _ := strings.Cut(key, "/")
	for i := range t.rows {
		row := &t.rows[i]
		if _, ok := cutSuffix(resource, row.From); ok && strings.EqualFold(row.To, to) {
			return link{row, resource, part}, true
		}
	}
	return link{}, false
}
