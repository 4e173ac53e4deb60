package jsonimport

import (
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/jsontree"
)

// view describes a class whose JSON shows the roots of a buffer twice: in the
// buffer's Data, and under keys of their own.
type view struct {
	buffer string
	format cr2w.Format
	// first, if set, shows the first root behind a handle. list shows the others.
	first, list string
	// shown has those two as fields.
	shown *cr2w.Type
}

func newView(buffer string, format cr2w.Format, first, list, element string) *view {
	return &view{buffer, format, first, list, &cr2w.Type{Kind: cr2w.KindRecord, Fields: []cr2w.Field{
		{Name: first, Type: cr2w.TypeOf("handle:" + anyClass)},
		{Name: list, Type: cr2w.TypeOf("array:" + element)},
	}}}
}

var (
	entityView     = newView("compiledData", cr2w.FormatPackage, "entity", "components", anyClass)
	appearanceView = newView("compiledData", cr2w.FormatPackage, "", "components", anyClass)
	materialView   = newView("rawData", cr2w.FormatFiles, "", "materials", anyMaterial)
)

func viewOf(class string) *view {
	switch class {
	case "entEntityTemplate":
		return entityView
	case "appearanceAppearanceDefinition":
		return appearanceView
	case "meshMeshMaterialBuffer":
		return materialView
	}
	return nil
}

// shows reports whether a key belongs to the view, which may be nil.
func (w *view) shows(key string) bool {
	return w != nil && key != "" && (key == w.first || key == w.list)
}

// storedList returns the array in which the buffer's Data lists the roots, or their files.
func (w *view) storedList(d *document, body node) node {
	data := d.shapeOf(body.Get(w.buffer)).body
	if w.format == cr2w.FormatFiles {
		return data.Get("Files")
	}
	return data.Get("Chunks")
}

func (w *view) storedNodes(d *document, body node) []node {
	roots := slices.Collect(w.storedList(d, body).Children())
	if w.format == cr2w.FormatFiles {
		for i, file := range roots {
			roots[i] = file.Get("RootChunk")
		}
	}
	return roots
}

func (w *view) shownNodes(d *document, body node) (roots []node) {
	if first := d.shapeOf(body.Get(w.first)); w.first != "" && body.Get(w.first).Exists() && !first.isNull() {
		roots = append(roots, first.body)
	}
	return slices.AppendSeq(roots, body.Get(w.list).Children())
}

// agrees reports whether both copies say the same.
func (w *view) agrees(d *document, body node) bool {
	return slices.EqualFunc(w.shownNodes(d, body), w.storedNodes(d, body), d.same)
}

// roots returns what the owner's buffer holds.
func (w *view) roots(owner *cr2w.Value) (roots []*cr2w.Value) {
	data, _ := owner.Field(w.buffer).DataErr()
	for _, file := range data.Field("Files").Items() {
		roots = append(roots, file.File().Root())
	}
	return append(roots, data.Field("Chunks").Items()...)
}

// show arranges roots as the view's keys do.
func (w *view) show(roots []*cr2w.Value) *cr2w.Value {
	shown := w.shown.New()
	if w.first != "" && len(roots) > 0 {
		shown.Set(w.first, w.shown.Field(w.first).Handle(roots[0]))
		roots = roots[1:]
	}
	return shown.Set(w.list, w.shown.Field(w.list).New().Append(roots...))
}

// store makes the owner's buffer hold the roots that shown has.
func (b *builder) store(w *view, owner, shown *cr2w.Value, n node) {
	roots, entity := shown.Field(w.list).Items(), -1
	if first := shown.Field(w.first).Target(); first != nil {
		roots, entity = slices.Insert(roots, 0, first), 0
	} else if w.first != "" && len(roots) > 0 {
		b.failf(n, "there are %s but no %s", w.list, w.first)
	}
	former := w.roots(owner)
	if b.err != nil || slices.Equal(roots, former) {
		return
	}
	buffer := owner.Field(w.buffer)
	if buffer.Kind() != cr2w.KindBuffer {
		buffer = cr2w.DataBuffer(nil, 0)
		owner.SetInOrder(w.buffer, buffer, b.declaredOrder(owner.Class()))
	}
	data, _ := buffer.DataErr()
	switch {
	case w.format == cr2w.FormatFiles:
		buffer.SetFiles(filesOf(roots, data)...)
	case data.Field("Chunks") == nil:
		buffer.SetData(w.format, cr2w.NewPackage(entity, roots...))
	default:
		data.Field("Chunks").SetItems(roots...)
		keepIdentifiers(data, former)
		buffer.SetData(w.format, data)
	}
}

// filesOf returns a file for each root: the one in data that has it, or else a new one.
func filesOf(roots []*cr2w.Value, data *cr2w.Value) []*cr2w.File {
	former := map[*cr2w.Value]*cr2w.File{}
	for _, item := range data.Field("Files").Items() {
		former[item.File().Root()] = item.File()
	}
	files := make([]*cr2w.File, len(roots))
	for i, root := range roots {
		if files[i] = former[root]; files[i] == nil {
			files[i] = cr2w.New(root)
		}
	}
	return files
}

// viewScope is the scope of the roots that a view shows.
func (s scope) viewScope(w *view, owner string) scope {
	if w.format == cr2w.FormatFiles {
		return scope{}
	}
	return s.within(w.format, owner)
}

// applyView completes a new object. With no original to tell which copy was
// edited, the view wins, as it does in WolvenKit.
func (b *builder) applyView(w *view, owner *cr2w.Value, body node) {
	list := body.Get(w.list)
	if list.Exists() && list.Kind() != jsontree.Null && !b.expect(list, jsontree.Array, "an array") {
		return
	}
	if len(w.shownNodes(b.doc, body)) == 0 || w.agrees(b.doc, body) {
		return
	}
	if len(w.storedNodes(b.doc, body)) > 0 {
		b.warnf(body, "%q differs from its copy in %q, and wins", w.list, w.buffer)
	}
	outer := b.scope
	b.scope = outer.viewScope(w, owner.Class())
	shown := w.shown.New()
	for member := range body.Children() {
		if w.shows(member.Key()) {
			shown.Set(b.recordField(member, w.shown))
		}
	}
	b.scope = outer
	b.store(w, owner, shown, body)
}
