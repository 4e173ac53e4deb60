package cr2w

import (
	"bytes"
	"os"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/names"
)

// isHandEdited reports whether a file has marks that no writer leaves.
func isHandEdited(f *File) bool {
	oddities, _ := f.Check()
	pool := 0
	for i := range f.src.names {
		text, _ := f.poolText(f.record(nameTable, i))
		pool += len(text) + 1
	}
	for _, imported := range f.src.imports {
		if pool += len(imported.Path) + 1; imported.Path != names.Depot(imported.Path) {
			return true
		}
	}
	return len(oddities) > 0 || pool != len(f.tables[poolTable]) || hasWrongParameterSize(f)
}

func hasWrongParameterSize(f *File) (wrong bool) {
	for _, parameter := range f.Root().Field("values").Items() {
		wrong = wrong || parameter.kind == KindParameter && int(le.Uint32(parameter.raw)) != len(parameter.raw)
	}
	return wrong
}

func eachResource(t *testing.T, visit func(e *corpus.Entry, data []byte, f *File)) {
	for _, e := range corpus.Entries(t) {
		if e.Size > 256<<10 && os.Getenv("XFMOUNT_FULL_CORPUS") == "" {
			continue
		}
		if data := e.Bytes(t); bytes.HasPrefix(data, []byte(Magic)) {
			f, err := Parse(data)
			if err != nil {
				t.Fatalf("%s: %v", e, err)
			}
			visit(e, data, f)
		}
	}
}

func TestCorpusRebuildsByteForByte(t *testing.T) {
	var total, equal int
	eachResource(t, func(e *corpus.Entry, data []byte, f *File) {
		rebuilt, err := f.Canonical(0)
		switch total++; {
		case err != nil:
			t.Errorf("%s: %v", e, err)
		case bytes.Equal(rebuilt, data):
			equal++
		case !isHandEdited(f):
			t.Errorf("%s: the canonical form differs", e)
		}
	})
	if t.Logf("%d of %d are equal", equal, total); equal < total*9/10 {
		t.Error("too few files count as written by a tool")
	}
}

func TestCorpusBuffersRebuildByteForByte(t *testing.T) {
	var oddPackages, total int
	eachResource(t, func(e *corpus.Entry, _ []byte, f *File) {
		var buffers []*Value
		s := scanner{keep: true, visit: func(v *Value) bool {
			if v.Format() != "" {
				buffers = append(buffers, v)
			}
			return true
		}}
		s.source(f.src)
		for _, v := range buffers {
			// Old editors left unused names in packages, and wrong checksums in widgets.
			data, format := v.Data(), v.Format()
			if data == nil || format == FormatFile || format == FormatPackage && data.src.pkg.layout != packageLayout {
				continue
			}
			want, _ := v.Bytes()
			touch(data, map[*Value]bool{}, 0)
			got := format.encode(newEncoder(options{canonical: true}, f.root), data, v.rare().buffer.owner)
			if total++; !bytes.Equal(got, want) && format == FormatPackage {
				oddPackages++
			} else if !bytes.Equal(got, want) {
				t.Errorf("%s: a %s differs", e, format)
			}
		}
		if err := f.Err(); err != nil {
			t.Errorf("%s: %v", e, err)
		}
	})
	if t.Logf("%d buffers", total); oddPackages > 1 { // one was edited by hand
		t.Errorf("%d packages differ", oddPackages)
	}
}
