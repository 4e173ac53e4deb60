package cr2w

import (
	"xfmount/internal/fault"
	"xfmount/internal/kark"
)

// storedBuffer is an entry of the buffer table.
type storedBuffer struct {
	file                                  *File
	flags, offset, diskSize, memSize, crc uint32
}

var errPadded = fault.Malformedf("a compressed buffer is far larger than its content")

// couldHold reports whether a stream is not much longer than its content, so that a limit on the one bounds the other.
func couldHold(stream, content int) bool { return (stream-1024)/2 <= content }

func (b *storedBuffer) stored() ([]byte, error) {
	if size := max(b.memSize, b.diskSize); size > maxBuffer {
		return nil, fault.OverLimitf("a buffer takes %d MiB, and the limit is %d", size>>20, maxBuffer>>20)
	}
	if !couldHold(int(b.diskSize), int(b.memSize)) {
		return nil, errPadded
	}
	return b.file.read(int64(b.offset), int64(b.diskSize))
}

func (b *storedBuffer) content() ([]byte, error) {
	stored, err := b.stored()
	if err != nil {
		return nil, err
	}
	return b.decompress(stored)
}

func (b *storedBuffer) decompress(stored []byte) ([]byte, error) {
	if b.diskSize == b.memSize {
		return stored, nil
	}
	if err := b.checkSize(stored); err != nil {
		return nil, err
	}
	return kark.Decode(stored, maxBuffer)
}

// check returns the error that decompress would.
func (b *storedBuffer) check(stored []byte) error {
	if b.diskSize == b.memSize {
		return nil
	}
	if err := b.checkSize(stored); err != nil {
		return err
	}
	return kark.Check(stored, maxBuffer)
}

func (b *storedBuffer) checkSize(frame []byte) error {
	if size, err := kark.Size(frame); err == nil && size != int(b.memSize) {
		return fault.Malformedf("a buffer holds %d bytes, but its entry says %d", size, b.memSize)
	}
	return nil
}

// bufferState is what a buffer knows about its place and its past.
type bufferState struct {
	format Format
	owner  *Value
	data   *Value        // the parsed content
	former *storedBuffer // the table entry that new bytes replace
	inline bool          // new bytes replace inline ones
}

// holdsBuffers reports whether v is a buffer or an array of them.
func (v *Value) holdsBuffers() bool {
	return v.kind == KindBuffer || v.kind == KindArray && v.typ.Elem.Kind == KindBuffer
}

// bind tells a buffer whose field it is, which decides what it holds.
func (v *Value) bind(owner *Value, name string) {
	if v != nil && v.holdsBuffers() {
		v.bindTo(formatOf(owner.typ.Name, name), owner)
	}
}

// inherit gives v the binding of its array, or of the value that it replaces.
func (v *Value) inherit(from *Value) {
	if v.holdsBuffers() {
		v.bindTo(from.rare().buffer.format, from.rare().buffer.owner)
	}
}

func (v *Value) bindTo(format Format, owner *Value) {
	if format == "" {
		return
	}
	state := &v.ownRare().buffer
	if state.owner = owner; state.data == nil {
		state.format = format
	}
	for _, e := range v.more.parts {
		e.value.inherit(v)
	}
}

// entry returns the table entry that an unchanged buffer points at, or nil.
func (v *Value) entry() *storedBuffer {
	if v.kind != KindBuffer || v.src == nil || v.num == 0 {
		return nil
	}
	return &v.src.file.buffers[v.num-1]
}

// inlineBytes returns the content of a value that has no table entry.
func (v *Value) inlineBytes() []byte {
	switch {
	case v.src == nil:
		return v.raw
	case v.kind == KindBytes:
		_, header := readCount(v.typ, v.raw, 0)
		return v.raw[header:]
	}
	return v.raw[min(4, len(v.raw)):]
}

// IsFramed reports whether a buffer compresses its own content, as the keys of an animation do.
func (v *Value) IsFramed() bool { return v.rare().buffer.format == formatFramed }

// outerBytes is Bytes, but reports a frame of the buffer's own instead of decoding it.
func (v *Value) outerBytes() (data []byte, framed bool, err error) {
	if entry := v.entry(); entry == nil {
		data = v.inlineBytes()
	} else if data, err = entry.content(); err != nil {
		return nil, false, err
	}
	return data, v.src != nil && v.IsFramed() && kark.IsFrame(data), nil
}

// Bytes returns the decompressed content of a buffer or of KindBytes, and nil
// for other kinds. It reads a buffer anew on each call. The result must not be
// changed. Changes made through Data show only after the file is saved.
func (v *Value) Bytes() ([]byte, error) {
	if v.Kind() != KindBuffer && v.Kind() != KindBytes {
		return nil, nil
	}
	data, framed, err := v.outerBytes()
	if !framed {
		return data, err
	}
	if size, err := kark.Size(data); err == nil && !couldHold(len(data), size) {
		return nil, errPadded
	}
	return kark.Decode(data, maxBuffer)
}

// Prefix returns at least the first n bytes of Bytes, if it has that many.
// Of a large compressed buffer it reads and decodes no more than it must.
func (v *Value) Prefix(n int) ([]byte, error) {
	const large = 16 << 20
	if b := v.entry(); b != nil && !v.IsFramed() && n >= large && n < int(b.memSize) && b.diskSize < b.memSize && b.memSize <= maxBuffer {
		// After any failure, Bytes tells why, or has a registered codec that does better.
		stored, err := b.file.read(int64(b.offset), int64(min(int(b.diskSize), kark.PrefixBound(n))))
		if size, _ := kark.Size(stored); err == nil && size == int(b.memSize) {
			if data, err := kark.DecodePrefix(stored, n); err == nil {
				return data, nil
			}
		}
	}
	return v.Bytes()
}

// Size returns how many bytes Bytes would. It reads only the keys of an animation, which carry their own size.
func (v *Value) Size() int {
	if v.Kind() != KindBuffer && v.Kind() != KindBytes {
		return 0
	}
	if v.IsFramed() {
		// A buffer that cannot be read has the size of its entry, and Bytes tells why.
		if data, framed, _ := v.outerBytes(); framed {
			if size, err := kark.Size(data); err == nil && couldHold(len(data), size) {
				return size
			}
		}
	}
	if entry := v.entry(); entry != nil {
		return int(min(entry.memSize, maxBuffer+1))
	}
	return len(v.inlineBytes())
}

// SetBytes replaces the content of a buffer and keeps its flags. Other values
// that point at the same stored buffer keep the old content.
func (v *Value) SetBytes(data []byte) {
	v.setContent(data)
	v.ownRare().buffer.data = nil
}

func (v *Value) setContent(data []byte) {
	state := &v.ownRare().buffer
	if v.src != nil {
		v.more.flags, state.former, state.inline = v.Flags(), v.entry(), v.isInline()
	}
	v.src, v.raw, v.num = nil, data, 0
	v.flag |= isPruned
}

// SetFlags changes the flags of a buffer.
func (v *Value) SetFlags(flags uint32) error {
	if flags == v.Flags() {
		return nil
	}
	data, err := v.Bytes()
	if err == nil {
		v.setContent(data)
		v.more.flags, v.ownRare().buffer.inline = flags, false
	}
	return err
}

func (v *Value) isInline() bool {
	if v.src == nil {
		return v.rare().buffer.inline
	}
	return v.num == 0 && len(v.raw) > 4
}

// Data returns the parsed content of a buffer that has a Format, and else nil.
// Changes to it are saved with the file. A buffer that cannot be parsed also
// gives nil; DataErr tells why.
func (v *Value) Data() *Value {
	data, err := v.DataErr()
	if err != nil && v.src != nil {
		v.src.fail(err)
	}
	return data
}

// DataErr is Data, but returns a failure instead of keeping it for File.Err.
func (v *Value) DataErr() (*Value, error) {
	format := v.Format()
	if format == "" {
		return nil, nil
	}
	state := &v.ownRare().buffer
	if state.data != nil {
		return state.data, nil
	}
	around := v.src
	if around == nil {
		around = &source{shared: new(shared)}
	}
	if around.nesting >= maxFileNesting {
		return nil, fault.OverLimitf("files and packages are nested more than %d deep", maxFileNesting)
	}
	if err := around.shared.spend(v.Size()); err != nil {
		return nil, err
	}
	content, err := v.Bytes()
	if err != nil {
		return nil, err
	}
	if state.data, err = format.decode(content, state.owner, around); err != nil {
		return nil, err
	}
	state.format = format
	return state.data, nil
}

// dataEdited reports whether v is a buffer whose parsed content was changed.
func (v *Value) dataEdited() bool {
	if v.kind != KindBuffer || v.rare().buffer.data == nil {
		return false
	}
	data := v.rare().buffer.data
	return data.edited() || data.src.objectsEdited()
}

func (s *source) objectsEdited() bool {
	for i := range s.objects {
		if s.objects[i].edited() {
			return true
		}
	}
	return s.retargeted
}
