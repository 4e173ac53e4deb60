package jsonexport

import "xfmount/internal/cr2w"

// appendViews adds the properties that JSON derives from an object's buffers.
func appendViews(members []Member, class string) []Member {
	view := func(name string, value *cr2w.Value) {
		members = append(members, Member{Name: name, Value: value, View: true})
	}
	switch class {
	case "entEntityTemplate":
		if chunks := find(members, "compiledData").Data().Field("Chunks"); chunks != nil {
			roots := chunks.Items()
			if len(roots) > 0 {
				view("entity", cr2w.Handle("entEntity", roots[0]))
				roots = roots[1:]
			}
			view("components", cr2w.Array("entIComponent", roots...))
		}
	case "appearanceAppearanceDefinition":
		if chunks := find(members, "compiledData").Data().Field("Chunks"); chunks != nil {
			view("components", cr2w.Array("entIComponent", chunks.Items()...))
		}
	case "meshMeshMaterialBuffer":
		materials := cr2w.Array("IMaterial")
		for _, f := range find(members, "rawData").Files() {
			materials.Append(f.Root())
		}
		view("materials", materials)
	case "worldStreamingSector":
		variants, persistent := cr2w.Array("array:worldNode"), find(members, "persistentNodeIndex").Int(0)
		for i := range find(members, "variantIndices").Len() {
			if int64(i) == persistent {
				view("persistentNodes", cr2w.Array("worldNode"))
			} else {
				variants.Append(cr2w.Array("worldNode"))
			}
		}
		view("variantNodes", variants)
	}
	return members
}

func find(members []Member, name string) *cr2w.Value {
	for _, m := range members {
		if m.Name == name {
			return m.Value
		}
	}
	return nil
}

// animationSet gives clips their share of the data that the set holds for all.
type animationSet struct {
	chunks *cr2w.Value
	data   map[uint64][]byte
}

// appendClipData adds the view of its keys to the members of an animAnimationBufferCompressed.
func (e *exporter) appendClipData(members []Member) []Member {
	address := find(members, "dataAddress")
	if e.animations == nil || address == nil || find(members, "inplaceCompressedBuffer") != nil || find(members, "defferedBuffer") != nil {
		return members
	}
	const unset = 1<<32 - 1
	index := address.Field("unkIndex").Uint(unset)
	start, size := address.Field("fsetInBytes").Uint(unset), address.Field("zeInBytes").Uint(unset)
	data, ok := e.animations.data[index]
	if !ok {
		chunk := e.animations.chunks.Index(int(min(index, unset>>1))).Field("buffer")
		e.doc.memory.Add(int64(chunk.Size()))
		if e.checkSize(); e.err != nil {
			return members
		}
		var err error
		data, err = chunk.Bytes()
		e.fail(err)
		e.animations.data[index] = data
	}
	if start > uint64(len(data)) || size > uint64(len(data))-start {
		return members
	}
	return append(members, Member{Name: "tempBuffer", Value: cr2w.DeferredBuffer(data[start:start+size], 0), View: true})
}
