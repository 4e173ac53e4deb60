package cr2w

// Nested makes a value of KindFile.
func Nested(f *File) *Value {
	v := fileType.detailed(KindFile)
	v.ownRare().file = f
	return v
}

// Files returns the files that a buffer of FormatFiles or FormatFile holds.
func (v *Value) Files() []*File {
	var files []*File
	for _, item := range nestedFiles(v.Data()) {
		files = append(files, item.File())
	}
	return files
}

// SetFiles replaces the content of a buffer with a list of files, such as a mesh's
// local materials. The headers beside those are rewritten on saving.
func (v *Value) SetFiles(files ...*File) {
	items := filesType.Field("Files").New()
	for _, f := range files {
		items.Append(Nested(f))
	}
	v.SetData(FormatFiles, filesType.New().Set("Files", items))
}

func nestedFiles(data *Value) []*Value {
	if single := data.Field("File"); single != nil {
		return []*Value{single}
	}
	return data.Field("Files").Items()
}

func decodeFiles(content []byte, around *source) (*Value, error) {
	var files []*Value
	for len(content) > 0 {
		if err := checkHeader(content); err != nil {
			return nil, err
		}
		size := min(max(int64(le.Uint32(content[buffersEndAt:])), headerSize), int64(len(content)))
		file, err := load(&File{size: size, body: content[:size]}, around)
		if err != nil {
			return nil, err
		}
		files, content = append(files, Nested(file)), content[size:]
	}
	s := around.child()
	return s.assemble(filesType, s.assemble(filesType.Field("Files"), files...)), nil
}

func (e *encoder) encodeFiles(data, owner *Value) []byte {
	var content []byte
	materials := owner.Class() == "meshMeshMaterialBuffer"
	var offsets []int
	for _, item := range nestedFiles(data) {
		if item.File() == nil {
			e.failf("a %s holds %s where a nested file belongs", owner.Class(), item)
			return nil
		}
		saved, err := item.File().save(options{level: e.level, inline: !materials, canonical: e.canonical, depth: e.depth})
		if err != nil {
			e.fail(err)
			return nil
		}
		offsets, content = append(offsets, len(content)), append(content, saved...)
	}
	if materials {
		setMaterialHeaders(owner, append(offsets, len(content)))
	}
	return content
}

// setMaterialHeaders repeats where each material starts and ends.
func setMaterialHeaders(owner *Value, bounds []int) {
	const class = "meshLocalMaterialHeader"
	count := len(bounds) - 1
	if count == 0 {
		owner.Remove("rawDataHeaders")
		return
	}
	headers := owner.Ensure("rawDataHeaders", Array(class))
	if headers.Kind() != KindArray || headers.Len() != count || headers.Index(0).Kind() != KindStruct {
		headers.Assign(Array(class))
		for range count {
			headers.Append(Struct(class))
		}
	}
	for i, header := range headers.Items() {
		header.setCount("offset", u32, bounds[i], "offset", "size")
		header.setCount("size", u32, bounds[i+1]-bounds[i])
	}
}
