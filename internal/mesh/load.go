package mesh

import (
	"cmp"
	"fmt"
	"slices"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// load reads a CMesh or a MorphTargetMesh.
func load(file *cr2w.File, opts Options) (*model, error) {
	m := &model{file: file}
	var err error
	switch class := file.Root().Class(); class {
	case "CMesh":
		err = m.loadMesh()
	case "MorphTargetMesh":
		err = m.loadMorph(opts)
	default:
		err = fault.Unsupportedf("the resource is a %s, which is no mesh or morph target", class)
	}
	return m, cmp.Or(file.Err(), err)
}

func (m *model) loadMesh() error {
	root := m.file.Root()
	m.hasGarment = m.parameter(garmentClass) != nil || m.parameter(garmentSupportClass) != nil
	m.cloth = cmp.Or(m.parameter(physicalClothClass), m.parameter(graphicalClothClass))
	if err := m.loadBlob(root.Field("renderResourceBlob")); err != nil || m.blob == nil {
		return err
	}
	if err := cmp.Or(m.loadGarment(), m.loadCloth(), m.loadAppearances()); err != nil {
		return err
	}
	var err error
	m.bones, err = readBones(root, m.scanJoints())
	return err
}

// parameter returns the mesh's first parameter of a class, or nil.
func (m *model) parameter(class string) *cr2w.Value {
	for _, handle := range m.file.Root().Field("parameters").Items() {
		if handle.Class() == class {
			return handle.Target()
		}
	}
	return nil
}

// read returns the bytes of a buffer, and none for an omitted one.
func (m *model) read(buffer *cr2w.Value) ([]byte, error) {
	if buffer == nil {
		return nil, nil
	}
	if m.bufferBytes += buffer.Size(); m.bufferBytes > maxBufferBytes {
		return nil, fault.OverLimitf("the geometry takes more than %d MiB", maxBufferBytes>>20)
	}
	return buffer.Bytes()
}

func (m *model) loadBlob(handle *cr2w.Value) error {
	if m.blob = handle.Target(); m.blob == nil {
		return nil
	}
	if class := m.blob.Class(); class != "rendRenderMeshBlob" {
		return fault.Unsupportedf("the geometry is in a %s", class)
	}
	header := m.blob.Field("header")
	m.grid = grid{readVector(header.Field("quantizationScale")), readVector(header.Field("quantizationOffset"))}
	infos := header.Field("renderChunkInfos")
	if err := checkCounts(infos); err != nil {
		return err
	}
	buffer, err := m.read(m.blob.Field("renderBuffer"))
	if err != nil {
		return err
	}
	indices := tail(buffer, header.Field("indexBufferOffset").Uint(0))
	for i, info := range infos.Items() {
		c := &chunk{index: i, lodMask: int(uint8(info.Field("lodMask").Uint(0))), vertexCount: int(info.Field("numVertices").Uint(0))}
		if err := cmp.Or(c.loadVertices(info.Field("chunkVertices"), buffer), c.loadIndices(info, indices)); err != nil {
			return fmt.Errorf("submesh %d: %w", i, err)
		}
		if !m.hasGarment {
			c.columns[garmentOffset] = column{}
		}
		m.chunks = append(m.chunks, c)
	}
	return nil
}

func checkCounts(infos *cr2w.Value) error {
	if infos.Len() > maxChunks {
		return fault.OverLimitf("the mesh has %d submeshes; the limit is %d", infos.Len(), maxChunks)
	}
	var vertices, indices uint64
	for i, info := range infos.Items() {
		count := info.Field("numVertices").Uint(0)
		if count > maxChunkVertices {
			return fault.Malformedf("submesh %d claims %d vertices", i, count)
		}
		vertices, indices = vertices+count, indices+min(info.Field("numIndices").Uint(0), maxIndices+1)
	}
	if vertices > maxVertices || indices > maxIndices {
		return fault.OverLimitf("the mesh has more than %d vertices or %d triangles", maxVertices, maxIndices/3)
	}
	return nil
}

// tail returns what data holds from an offset on, if anything.
func tail(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }

func (c *chunk) loadVertices(desc *cr2w.Value, buffer []byte) (err error) {
	if c.vertexCount == 0 {
		return nil
	}
	if c.layout, err = readLayout(desc.Field("vertexLayout")); err != nil {
		return err
	}
	for stream := range c.streams {
		data, size := tail(buffer, desc.Field("byteOffsets").Index(stream).Uint(0)), c.vertexCount*c.layout.strides[stream]
		if len(data) < size {
			return fault.Malformedf("vertex stream %d runs past the end of its buffer", stream)
		}
		c.streams[stream] = data[:size]
	}
	for _, e := range c.layout.elements {
		if a, standard := e.attribute(); standard != nil {
			c.columns[a] = c.column(e)
		}
	}
	if !c.has(position) {
		return fault.Malformedf("the vertices have no positions")
	}
	c.pairSkinColumns()
	return nil
}

// pairSkinColumns hides bone numbers without weights, and weights without bone numbers.
func (c *chunk) pairSkinColumns() {
	if !c.has(joints0) || !c.has(weights0) {
		clear(c.columns[joints0 : weights1+1])
	} else if !c.has(joints1) || !c.has(weights1) {
		clear(c.columns[joints1 : weights1+1])
	}
}

func (c *chunk) loadIndices(info *cr2w.Value, buffer []byte) error {
	count := int(info.Field("numIndices").Uint(0)) / 3 * 3
	if count == 0 || c.vertexCount == 0 {
		return nil
	}
	desc, size := info.Field("chunkIndices"), 2
	if desc.Field("pe").Text("") == "IBCT_IndexUInt" {
		size = 4
	}
	data := tail(buffer, desc.Field("teOffset").Uint(0))
	if len(data) < count*size {
		return fault.Malformedf("the triangles run past the end of their buffer")
	}
	if c.indices = data[:count*size]; size == 4 {
		c.indices = narrowIndices(c.indices)
	}
	if highest := highestIndex(c.indices); highest >= c.vertexCount {
		return fault.Malformedf("a triangle uses vertex %d of %d", highest, c.vertexCount)
	}
	return nil
}

// loadAppearances gives every appearance a material for each chunk.
func (m *model) loadAppearances() error {
	size := 0
	for _, appearance := range m.file.Root().Field("appearances").Items() {
		names := extendMaterials(readNames(appearance.Field("chunkMaterials")), len(m.chunks))
		for _, name := range names {
			size += len(name) + len(`"",`)
		}
		if size > maxNameBytes {
			return fault.OverLimitf("the appearances' material names take more than %d MiB", maxNameBytes>>20)
		}
		m.appearances = append(m.appearances, names)
	}
	return nil
}

// extendMaterials repeats the end of a list that is too short, by WolvenKit's rule.
func extendMaterials(names []string, count int) []string {
	if len(names) == 0 {
		names = []string{"default"}
	}
	for from := (slices.Index(names, names[len(names)-1]) + 1) % len(names); len(names) < count; from++ {
		names = append(names, names[from])
	}
	return names
}

func readNames(list *cr2w.Value) []string {
	names := make([]string, list.Len())
	for i := range names {
		names[i] = list.Index(i).Text("None")
	}
	return names
}

var vectorFields = [4]string{"X", "Y", "Z", "W"}

func readVector(v *cr2w.Value) (result vec) {
	var fields cr2w.Cursor
	var scratch cr2w.Value
	fields.Reset(v)
	for field := fields.Next(&scratch); field != nil; field = fields.Next(&scratch) {
		if k := slices.Index(vectorFields[:], fields.Name); k >= 0 {
			result[k] = field.Float(0)
		}
	}
	return result
}
