package convert

import (
	"bytes"

	"xfmount/internal/fault"
	"xfmount/internal/material"
	"xfmount/internal/textured"
)

// ToMaterialJSON returns the .Material.json of a mesh, or of a morph target's base mesh,
// which tells the Cyberpunk add-on for Blender what the materials come to.
//
// Materials and templates come from the Depot. Where one is missing, Warn is told,
// and the template and its defaults are assumed from what is known.
func (c *Converter) ToMaterialJSON(r Resource) (_ Content, err error) {
	defer fault.Recover(&err)
	file, err := r.open()
	if err != nil {
		return nil, err
	}
	mesh, err := (&material.Library{Depot: c.openReferenced, Warn: c.warnf}).Mesh(r.Path, file)
	if err != nil {
		return nil, err
	}
	text, err := mesh.JSON(c.MountPoint)
	if err != nil {
		return nil, err
	}
	return bytes.NewReader(text), nil
}

// ToTexturedGLB converts a mesh to a GLB that any glTF viewer shows with its textures on.
// Multilayered materials are baked. Appearances after the first become variants
// (KHR_materials_variants), up to 64 or until their own pictures take 16 MiB.
//
// Materials and textures come from the Depot. Where one is missing,
// Warn is told, and a neutral stand-in takes its place.
func (c *Converter) ToTexturedGLB(r Resource) (_ Content, err error) {
	defer fault.Recover(&err)
	file, err := r.open()
	if err != nil {
		return nil, err
	}
	glb, err := textured.Export(r.Path, file, c.meshOptions())
	if err != nil {
		return nil, err
	}
	return glb, nil
}
