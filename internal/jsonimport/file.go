package jsonimport

import "xfmount/internal/cr2w"

// A file's header and embedded files are no values to the model. They are given
// types here, so that they are made and patched like any record.
var (
	embeddedType = &cr2w.Type{Kind: cr2w.KindRecord, Fields: []cr2w.Field{
		{Name: "FileName", Type: cr2w.PathType},
		{Name: "Content", Type: cr2w.TypeOf(anyClass)},
	}}
	fileType = &cr2w.Type{Kind: cr2w.KindRecord, Fields: []cr2w.Field{
		{Name: "Version", Type: cr2w.TypeOf("Uint32")},
		{Name: "BuildVersion", Type: cr2w.TypeOf("Uint32")},
		{Name: "RootChunk", Type: cr2w.TypeOf(anyClass)},
		{Name: "EmbeddedFiles", Type: &cr2w.Type{Kind: cr2w.KindArray, Elem: embeddedType}},
	}}
)

func recordOf(f *cr2w.File) *cr2w.Value {
	embedded := fileType.Field("EmbeddedFiles").New()
	for _, e := range f.Embedded {
		embedded.Append(embeddedType.New().Set("FileName", cr2w.PathType.Text(e.Path)).Set("Content", e.Root))
	}
	return fileType.New().Set("Version", cr2w.Uint32(f.Version)).Set("BuildVersion", cr2w.Uint32(f.BuildVersion)).
		Set("RootChunk", f.Root()).Set("EmbeddedFiles", embedded)
}

func (b *builder) file(n node) *cr2w.File {
	document := n
	if n.Get("Header").Exists() { // early versions nested whole documents
		b.fail(checkKeys(n, "a nested document", "Header", "Data"))
		n = n.Get("Data")
	}
	if !n.Get("RootChunk").Exists() && b.err == nil {
		if !n.Exists() || b.expectKeys(n, "a file", fieldNames(fileType.Fields)...) {
			b.failf(document, `this file has no "RootChunk"`)
		}
		return nil
	}
	outer := b.scope
	b.scope = fileScope(b.doc.classOf(n.Get("RootChunk")))
	record := b.value(n, fileType, "")
	if b.scope = outer; b.err == nil && record.Field("RootChunk") == nil {
		b.failf(n.Get("RootChunk"), "a file must have a root")
	}
	if b.err != nil {
		return nil
	}
	f := cr2w.New(record.Field("RootChunk"))
	b.updateFile(f, record, n)
	return f
}

// updateFile gives f what its record says, but for the root.
func (b *builder) updateFile(f *cr2w.File, record *cr2w.Value, n node) {
	f.Version = uint32(record.Field("Version").Uint(cr2w.CurrentVersion))
	f.BuildVersion = uint32(record.Field("BuildVersion").Uint(0))
	if f.Version < cr2w.OldestVersion || f.Version > cr2w.CurrentVersion {
		b.failf(n, "the Version %d is out of range: it goes from %d to %d", f.Version, cr2w.OldestVersion, cr2w.CurrentVersion)
	}
	f.Embedded = nil
	for _, item := range record.Field("EmbeddedFiles").Items() {
		name, root := item.Field("FileName"), item.Field("Content")
		path, ok := name.Text(""), name.HasText()
		if !ok {
			path, ok = b.pathOf(name.Hash())
		}
		if !ok || root == nil {
			b.failf(n, `an embedded file needs a "Content", and a "FileName" that is text and no hash`)
		}
		f.Embedded = append(f.Embedded, cr2w.Embedded{Path: path, Root: root})
	}
}
