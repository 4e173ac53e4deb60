package inspect

import (
	"fmt"

	"xfmount/internal/cr2w"
	"xfmount/internal/schema"
)

// Finding is something wrong with a resource.
type Finding struct {
	// Path is the place in the resource's JSON, or empty for the file as a whole.
	Path    string
	Message string
	// Damage is set if something cannot be read. The other findings are common in mods that work.
	Damage bool
}

type verifier struct {
	types    *schema.Set
	classes  map[string]*schema.Class // nil for those that the types lack, which are slow to ask for
	findings []Finding
	decoded  int64
	scratch  cr2w.Value
}

// Verify reads all of a resource. It checks every checksum and compressed stream,
// and notes what its JSON cannot show.
func Verify(f *cr2w.File, o Options) []Finding {
	r := verifier{types: o.Types, classes: map[string]*schema.Class{}}
	if err := walk(f, o.Types, r.visit); err != nil {
		r.findings = append(r.findings, Finding{Message: err.Error(), Damage: true})
	}
	return r.findings
}

func (r *verifier) add(at path, damage bool, format string, args ...any) {
	if len(r.findings) < maxResults {
		r.findings = append(r.findings, Finding{at.String(), fmt.Sprintf(format, args...), damage})
	}
}

func (r *verifier) visit(at path, v *cr2w.Value) bool {
	switch v.Kind() {
	case cr2w.KindFile:
		if len(at) == 1 {
			at = nil
		}
		r.file(at, v.File())
	case cr2w.KindBuffer:
		return r.buffer(at, v)
	case cr2w.KindArray:
		if surplus := v.Surplus(); surplus > 0 {
			r.add(at, false, "the array has %d elements, but its count says %d", v.Len(), v.Len()-surplus)
		}
	case cr2w.KindStruct:
		r.object(at, v)
	}
	return !v.Type().IsNumeric()
}

func (r *verifier) file(at path, f *cr2w.File) {
	oddities, damage := f.Check()
	for _, oddity := range oddities {
		r.add(at, false, "%s", oddity)
	}
	for _, err := range damage {
		r.add(at, true, "%v", err)
	}
}

func (r *verifier) buffer(at path, v *cr2w.Value) bool {
	_, err := v.DataErr()
	// Check has read the buffer table, but the keys of an animation are compressed once more.
	if err == nil && at[len(at)-1].key == "inplaceCompressedBuffer" {
		if r.decoded += int64(v.Size()); r.decoded > maxDecoded {
			err = errDecoded
		} else {
			_, err = v.Bytes()
		}
	}
	if err != nil {
		r.add(at, true, "%v", err)
	}
	return err == nil
}

func (r *verifier) object(at path, v *cr2w.Value) {
	if surplus := v.Surplus(); surplus > 0 {
		r.add(at, false, "%d bytes follow the object's last property", surplus)
	}
	switch v.Class() { // a clone, so that the file does not keep the parts
	case "rendChunk":
		if len(v.Clone().Field("renderMask").Members()) == 0 {
			r.add(at, false, "the mesh chunk has no renderMask, so the game will probably not draw it")
		}
	case "meshMeshMaterialBuffer": // the walk sees only the roots of these files
		for i, f := range v.Clone().Field("rawData").Files() {
			r.file(at.key("materials").at(i), f)
		}
	}
	class, asked := r.classes[v.Class()]
	if !asked {
		class = r.types.Class(v.Class())
		r.classes[v.Class()] = class
	}
	if class == nil || v.Type().Fields != nil {
		return
	}
	var c cr2w.Cursor
	c.Reset(v)
	for value := c.Next(&r.scratch); value != nil; value = c.Next(&r.scratch) {
		p, t := class.Property(c.Name), value.Type()
		// A class dump does not tell bounded arrays from others.
		if p == nil || p.Derived || p.Type == t.Name || class.Source == schema.Dump && t.Kind == cr2w.KindArray {
			continue
		}
		r.add(at.key(c.Name), false, "it is stored as %s, but %s declares %s", t.Name, class.Name, p.Type)
	}
}
