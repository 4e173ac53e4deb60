package gltf

import "xfmount/internal/fault"

// Accessor returns the description of an accessor, with a known type and a sane count.
func (m *Model) Accessor(index int) (Accessor, error) {
	if !within(index, m.Accessors) {
		return Accessor{}, fault.Malformedf("accessor %d is not in the GLB", index)
	}
	a := m.Accessors[index]
	if a.Component.size() == 0 || a.Shape.Width() == 0 || a.Count < 0 {
		return Accessor{}, fault.Malformedf("accessor %d has an invalid type or count", index)
	}
	return a, nil
}

// Floats reads an accessor of any layout, row by row. Normalized integers are scaled.
func (m *Model) Floats(index int) ([]float32, error) {
	a, data, err := m.packed(index)
	if err != nil {
		return nil, err
	}
	values := make([]float32, a.Count*a.Shape.Width())
	decodeFloats(values, data, a.Component, a.Normalized)
	return values, nil
}

// Uints reads an accessor of indices or joint numbers.
func (m *Model) Uints(index int) ([]uint32, error) {
	a, data, err := m.packed(index)
	if err != nil {
		return nil, err
	}
	return decodeUints(data, a.Component)
}

func decodeUints(data []byte, c Component) ([]uint32, error) {
	if c != Uint8 && c != Uint16 && c != Uint32 {
		return nil, fault.Malformedf("indices are stored as type %d, which is no unsigned integer", c)
	}
	values := make([]uint32, len(data)/c.size())
	for i := range values {
		value, _ := decodeInteger(data[i*c.size():], c)
		values[i] = uint32(value)
	}
	return values, nil
}

// packed returns a copy of an accessor's rows, back to back, with sparse rows in place.
func (m *Model) packed(index int) (Accessor, []byte, error) {
	a, err := m.Accessor(index)
	if err != nil {
		return a, nil, err
	}
	if a.Count > (maxValuesRead-m.valuesRead)/a.Shape.Width() {
		return a, nil, fault.OverLimitf("the GLB holds more than %d numbers", maxValuesRead)
	}
	m.valuesRead += a.Count * a.Shape.Width()
	rowSize := a.Shape.Width() * a.Component.size()
	var data []byte
	if a.BufferView == nil {
		data = make([]byte, a.Count*rowSize)
	} else if data, err = m.rows(*a.BufferView, a.ByteOffset, a.Count, rowSize); err != nil {
		return a, nil, err
	}
	if a.Sparse != nil {
		err = m.applySparse(data, *a.Sparse, rowSize)
	}
	return a, data, err
}

func (m *Model) applySparse(data []byte, s Sparse, rowSize int) error {
	count := len(data) / rowSize
	if s.Count < 0 || s.Count > count || s.Indices.Component.size() == 0 {
		return fault.Malformedf("a sparse accessor has an invalid type or count")
	}
	stored, err := m.rows(s.Indices.BufferView, s.Indices.ByteOffset, s.Count, s.Indices.Component.size())
	if err != nil {
		return err
	}
	numbers, err := decodeUints(stored, s.Indices.Component)
	if err != nil {
		return err
	}
	values, err := m.rows(s.Values.BufferView, s.Values.ByteOffset, s.Count, rowSize)
	if err != nil {
		return err
	}
	for i, row := range numbers {
		if int64(row) >= int64(count) {
			return fault.Malformedf("a sparse accessor replaces row %d of %d", row, count)
		}
		copy(data[int(row)*rowSize:][:rowSize], values[i*rowSize:])
	}
	return nil
}

// rows copies count rows out of a buffer view, which may be interleaved.
func (m *Model) rows(view, offset, count, rowSize int) ([]byte, error) {
	if !within(view, m.BufferViews) {
		return nil, fault.Malformedf("buffer view %d is not in the GLB", view)
	}
	v := m.BufferViews[view]
	if v.Buffer != 0 || len(m.Buffers) > 0 && m.Buffers[0].URI != "" {
		return nil, fault.Unsupportedf("the GLB keeps its data in another file: export it as one glTF Binary (.glb)")
	}
	stride := max(v.ByteStride, rowSize)
	if v.ByteOffset < 0 || v.ByteLength < 0 || v.ByteOffset > len(m.binary)-v.ByteLength || offset < 0 || offset > v.ByteLength ||
		count > 0 && (rowSize > v.ByteLength-offset || count-1 > (v.ByteLength-offset-rowSize)/stride) {
		return nil, fault.Malformedf("buffer view %d runs past the GLB's data", view)
	}
	src, data := m.binary[v.ByteOffset+offset:], make([]byte, count*rowSize)
	if stride == rowSize {
		copy(data, src)
		return data, nil
	}
	for i := range count {
		copy(data[i*rowSize:][:rowSize], src[i*stride:])
	}
	return data, nil
}
