package jsonimport

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/kark"
	"xfmount/internal/schema"
)

func TestCanonicalFilesAreMadeToTheByte(t *testing.T) {
	compared := 0
	eachResource(t, func(t *testing.T, content []byte) {
		o := withPack(t)
		f := parsed(t, content)
		if !hasRightHashes(content) || repeatsBuffers(content) {
			return
		}
		created := mustCreate(t, textOf(t, content, o), o)
		rules := propertyRules{o.Types, map[*cr2w.Value]bool{}}
		if !rules.followedBy(cr2w.Nested(f), cr2w.Nested(parsed(t, created))) {
			return
		}
		if renumbered, err := f.Canonical(compression.Fast); err != nil || !bytes.Equal(renumbered, content) {
			return
		}
		compared++
		if got, want := decompressed(t, created), decompressed(t, content); !bytes.Equal(got, want) {
			at := 0
			for at < min(len(got), len(want)) && got[at] == want[at] {
				at++
			}
			t.Errorf("the bytes differ from offset %d of %d on", at, len(want))
		}
	})
	t.Logf("%d files are canonical", compared)
	if compared < 100 {
		t.Errorf("only %d files were compared", compared)
	}
}

var le = binary.LittleEndian

// table returns the records of one of a resource's tables.
func table(content []byte, index, recordSize int) [][]byte {
	header := content[40+12*index:]
	return slices.Collect(slices.Chunk(content[le.Uint32(header):][:int(le.Uint32(header[4:]))*recordSize], recordSize))
}

// hasRightHashes is false for files from before game 1.2, and for some that were edited by hand.
func hasRightHashes(content []byte) bool {
	pool := content[le.Uint32(content[40:]):]
	return !slices.ContainsFunc(table(content, 1, 8), func(record []byte) bool {
		name, _, _ := bytes.Cut(pool[le.Uint32(record):], []byte{0})
		hash := cr2w.HashText(cr2w.KindName, string(name))
		return le.Uint32(record[4:]) != uint32(hash>>32^hash)
	})
}

func repeatsBuffers(content []byte) bool {
	records, distinct := table(content, 5, 24), map[string]bool{}
	for _, record := range records {
		distinct[string(record[:4])+string(record[12:])] = true // flags, sizes and CRC
	}
	return len(distinct) < len(records)
}

// decompressed returns a resource without what depends on the compressor. If nothing does, that is all of it.
func decompressed(t *testing.T, content []byte) []byte {
	if !bytes.Contains(content, []byte("KARK")) && len(table(content, 5, 24)) == 0 {
		return content
	}
	out := slices.Clone(content[:le.Uint32(content[24:])])
	clear(out[28:36])
	clear(out[40+12*5+8:][:4])
	var buffers []byte
	for _, record := range table(out, 5, 24) {
		stored, size := content[le.Uint32(record[8:]):][:le.Uint32(record[12:])], int(le.Uint32(record[16:]))
		if kark.IsFrame(stored) {
			var err error
			if stored, err = kark.Decode(stored, max(size, int(le.Uint32(stored[4:])))); err != nil {
				t.Fatal(err)
			}
		}
		buffers = append(buffers, stored...)
		clear(record[8:])
	}
	return append(out, buffers...)
}

// propertyRules tells whether a file stores its properties as WolvenKit does today:
// in their declared order and in packages of the newer layout, and none needlessly.
type propertyRules struct {
	types *schema.Set
	seen  map[*cr2w.Value]bool
}

// followedBy takes a property that the created value lacks to be needless. That the two say the same is tested elsewhere.
func (r propertyRules) followedBy(v, created *cr2w.Value) bool {
	if v, created = v.Target(), created.Target(); v == nil || r.seen[v] {
		return true
	}
	r.seen[v] = true
	switch {
	case created == nil:
		return false
	case v.Kind() == cr2w.KindFile:
		return r.followedBy(recordOf(v.File()), recordOf(created.File()))
	case v.Data() != nil:
		content, _ := v.Bytes()
		isOld := v.Format() == cr2w.FormatPackage && content[1] != 2 || v.Format() == cr2w.FormatFiles && !hasRightHashes(content)
		v.SetData(v.Format(), v.Data()) // so that renumbering reaches into it
		return !isOld && r.followedBy(v.Data(), created.Data())
	}
	class, index := r.types.Class(v.Class()), 0
	var ranks []int
	var unknown []string
	for name, part := range v.Fields() {
		other := created.Index(index)
		if index++; v.Kind() != cr2w.KindArray {
			other = created.Field(name)
		}
		if !r.followedBy(part, other) {
			return false
		}
		switch p := class.Property(name); {
		case v.Kind() != cr2w.KindStruct || v.Type().Fields != nil:
		case p == nil:
			ranks, unknown = append(ranks, maxProperties), append(unknown, name)
		case !p.Derived:
			ranks = append(ranks, p.Index)
		}
	}
	return slices.IsSorted(ranks) && slices.IsSortedFunc(unknown, schema.CompareKeys)
}
