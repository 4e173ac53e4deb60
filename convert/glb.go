package convert

import (
	"bytes"
	"errors"
	"io/fs"

	"xfmount/internal/anim"
	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/gltf"
	"xfmount/internal/mesh"
)

// ToGLB converts a mesh, a morph target, a rig or an animation set to binary glTF,
// laid out as WolvenKit does. A mesh without geometry gives a valid, empty scene.
//
// A morph target's base mesh and an animation set's rig come from the Depot. If one
// is missing, Warn names it, and the GLB has no skeleton or numbered joints.
func (c *Converter) ToGLB(r Resource) (_ Content, err error) {
	defer fault.Recover(&err)
	file, err := r.open()
	if err != nil {
		return nil, err
	}
	var glb *gltf.File
	switch file.Root().Class() {
	case anim.RigClass:
		glb, err = anim.ExportRig(file, r.Path)
	case anim.SetClass:
		glb, err = anim.ExportSet(file, anim.Options{RootMotion: c.RootMotion, Open: c.openReferenced, Warn: c.warnf})
	default:
		glb, err = mesh.Export(file, c.meshOptions())
	}
	if err != nil {
		return nil, err
	}
	return glb, nil
}

// FromGLB applies a GLB to a mesh or a morph target. Submeshes and vertices that are
// as they were keep their bits, even if the exporter has put them in another order.
func (c *Converter) FromGLB(e Edit) (_ Result, err error) {
	defer fault.Recover(&err)
	if e.Current == nil {
		return Result{}, fault.Unsupportedf("a GLB alone cannot make a mesh: copy a similar .mesh to %s first, then save the GLB over its own", e.Path)
	}
	file, err := cr2w.Parse(e.Current)
	if err != nil {
		return Result{}, err
	}
	if class := file.Root().Class(); class == anim.RigClass || class == anim.SetClass {
		return Result{}, fault.Unsupportedf("the GLB of a rig or an animation set is read-only: import it with WolvenKit, or edit the JSON")
	}
	outcome, err := mesh.Import(file, e.servedFiles, e.Saved, c.meshOptions())
	if err != nil || !outcome.Changed {
		return Result{}, err
	}
	resource, err := c.save(file)
	if err != nil || bytes.Equal(resource, e.Current) {
		return Result{}, err
	}
	return Result{Resource: resource, Overlaps: outcome.Overlaps}, nil
}

// servedFiles yields the served versions that can be read, unless there is only the current one.
func (e Edit) servedFiles(yield func(*cr2w.File) bool) {
	if len(e.Served) == 1 && bytes.Equal(e.Served[0], e.Current) {
		return
	}
	for _, version := range e.Served {
		if file, err := cr2w.Parse(version); err == nil && !yield(file) {
			return
		}
	}
}

func (c *Converter) meshOptions() mesh.Options {
	return mesh.Options{AllLODs: c.AllLODs, Open: c.openReferenced, Warn: c.warnf}
}

// openReferenced reads a resource that another one names.
func (c *Converter) openReferenced(path string) (*cr2w.File, error) {
	if c.Depot == nil || path == "" {
		return nil, errNotFound
	}
	r, err := c.Depot.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNotFound
	} else if err != nil {
		return nil, err
	}
	return r.open()
}

var errNotFound = errors.New("it is in none of the sources; add the game or the mod that has it")
