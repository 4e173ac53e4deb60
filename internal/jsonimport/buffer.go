package jsonimport

import (
	"slices"
	"strconv"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/jsontree"
)

const cruidsKey = "CruidDict"

func (b *builder) buffer(n node, t *cr2w.Type, owner string) *cr2w.Value {
	if n.Kind() == jsontree.Null {
		return t.Bytes(nil)
	}
	if id := n.Get("BufferRefId"); id.Exists() && n.Len() == 1 {
		if n = b.doc.buffers[id.Text()]; !n.Exists() {
			return b.failf(id, "no buffer has the BufferId %.20q; name one that is in the document", id.Text())
		}
		if b.repeated += len(n.Source()); b.repeated > maxRepeats*len(b.doc.data.Source()) {
			return b.fail(fault.OverLimitf("%s: buffers are repeated too often", placeOf(id)))
		}
	}
	if !b.expectKeys(n, "a buffer", "BufferId", "Flags", "Bytes", "Type", "Data", "File") {
		return nil
	}
	var flags uint32
	if member := n.Get("Flags"); member.Exists() {
		flags = uint32(b.integer(member, b.typeOf("Uint32")))
	}
	data, content := n.Get("Data"), n.Get("Bytes")
	switch file := n.Get("File"); {
	case content.Exists() && (data.Exists() || file.Exists()):
		return b.failf(content, `a buffer has either "Bytes" or "Data", and this one has both`)
	case content.Exists():
		return t.Buffer(b.bytes(content), flags)
	case file.Exists():
		wrapper := cr2w.FormatFile.Type()
		return t.Parsed(cr2w.FormatFile, wrapper.New().Set("File", b.value(file, wrapper.Field("File"), "")), flags)
	case !data.Exists():
		return b.failf(n, `this buffer has neither "Bytes" nor "Data"`)
	}
	format := formatOf(n.Get("Type"))
	if format.Type() == nil {
		return b.failf(n.Get("Type"), `%.100q is no kind of buffer that can be written; restore the "Type", or give the content as "Bytes"`, format)
	}
	outer := b.scope
	b.scope = outer.within(format, owner)
	parsed := b.value(data, format.Type(), "")
	if b.scope = outer; b.err != nil {
		return nil
	}
	return t.Parsed(format, parsed, flags)
}

// formatOf finds the name in "WolvenKit.RED4.Archive.Buffer.NAME, WolvenKit.RED4, Version=…".
// Early versions parsed only packages, and did not say so.
func formatOf(label node) cr2w.Format {
	if !label.Exists() {
		return cr2w.FormatPackage
	}
	name, _, _ := strings.Cut(label.Text(), ",")
	return cr2w.Format(name[strings.LastIndexByte(name, '.')+1:])
}

// numbered makes an array from an object whose keys count from 0.
func (b *builder) numbered(n node, t *cr2w.Type) *cr2w.Value {
	items := make([]*cr2w.Value, n.Len())
	for member := range n.Children() {
		index, err := strconv.Atoi(member.Key())
		if err != nil || index < 0 || index >= len(items) || items[index] != nil {
			return b.failf(member, "the keys here must be the numbers from 0 to %d", len(items)-1)
		}
		if items[index] = b.value(member, t.Elem, ""); b.err != nil {
			return nil
		}
	}
	return t.New().Append(items...)
}

// keepIdentifiers keeps a package's identifiers with their roots after those were
// added, removed or moved. A new root is identified by its own id.
func keepIdentifiers(data *cr2w.Value, formerRoots []*cr2w.Value) {
	ids, roots := data.Field(cruidsKey), data.Field("Chunks").Items()
	if ids.Len() == 0 && len(formerRoots) > 0 || ids == nil {
		return
	}
	former := map[*cr2w.Value]*cr2w.Value{}
	for i, root := range formerRoots {
		former[root] = ids.Index(i)
	}
	items := make([]*cr2w.Value, len(roots))
	for i, root := range roots {
		if items[i] = former[root]; items[i] == nil {
			items[i] = ids.Type().Elem.Number(root.Field("id").Uint(0))
		}
	}
	ids.SetItems(items...)
	if entity := int(data.Field("CruidIndex").Int(-1)); entity >= 0 && entity < len(formerRoots) {
		if at := slices.Index(roots, formerRoots[entity]); at >= 0 {
			data.Set("CruidIndex", cr2w.Int16(int16(at)))
		}
	}
}
