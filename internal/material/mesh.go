package material

import (
	"cmp"
	"slices"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
)

// Material is what one of a mesh's materials comes to.
type Material struct {
	// Name is the chunk material's, without ArchiveXL's "@entry".
	Name     string
	Template *Template
	// Masked is set if transparent parts of the surface are cut out.
	Masked bool
	Values

	base       string // what the outermost instance builds on
	isTemplate bool
}

// Mesh is the materials and appearances of a CMesh.
type Mesh struct {
	*Library
	// Appearances holds the names of the appearances, in order.
	Appearances []string

	resource       Resource
	chunkMaterials []*cr2w.Value // of each appearance
	entries        []entry       // the external ones first, each by index
	byName         map[string]entry
	local          []Resource
	external       *cr2w.Value
}

type entry struct {
	name  string
	local bool
	index int
}

// Mesh reads a mesh's lists. For a morph target it reads those of the base mesh.
func (l *Library) Mesh(path string, file *cr2w.File) (*Mesh, error) {
	r := Resource{path, file, file.Root()}
	if r.Root.Class() == "MorphTargetMesh" {
		base, ok := l.Open(l.Ref(r, r.Root.Field("baseMesh")))
		if !ok || base.Root.Class() != "CMesh" {
			return &Mesh{Library: l}, file.Err()
		}
		r = base
	} else if class := r.Root.Class(); class != "CMesh" {
		return nil, fault.Unsupportedf("the resource is a %s, which is no mesh or morph target", class)
	}
	m := &Mesh{Library: l, resource: r, byName: map[string]entry{}}
	for _, appearance := range r.Root.Field("appearances").Items() {
		m.Appearances = append(m.Appearances, appearance.Field("name").Text("default"))
		m.chunkMaterials = append(m.chunkMaterials, appearance.Field("chunkMaterials"))
	}
	m.readEntries()
	m.external = m.list("externalMaterials", "preloadExternalMaterials")
	if err := cmp.Or(file.Err(), r.File.Err()); err != nil {
		return nil, err
	}
	m.readLocal()
	return m, nil
}

func (m *Mesh) readEntries() {
	var external, local []entry
	for _, v := range m.resource.Root.Field("materialEntries").Items() {
		e := entry{v.Field("name").Text("None"), v.Field("isLocalInstance").Bool(false), int(uint16(v.Field("index").Uint(0)))}
		if _, taken := m.byName[e.name]; !taken {
			m.byName[e.name] = e
		}
		if e.local {
			local = append(local, e)
		} else {
			external = append(external, e)
		}
	}
	for _, list := range [][]entry{external, local} {
		slices.SortStableFunc(list, func(a, b entry) int { return a.index - b.index })
		m.entries = append(m.entries, list...)
	}
}

// list returns whichever of two alternative lists is in use.
func (m *Mesh) list(usual, other string) *cr2w.Value {
	if list := m.resource.Root.Field(usual); list.Len() > 0 {
		return list
	}
	return m.resource.Root.Field(other)
}

func (m *Mesh) readLocal() {
	r := m.resource
	for _, nested := range r.Root.At("localMaterialBuffer", "rawData").Files() {
		local := Resource{r.Path, r.File, nested.Root()}
		if len(nested.Embedded) > 0 {
			local.File = nested
		}
		m.local = append(m.local, local)
	}
	if err := r.File.Err(); err != nil {
		m.Warn("stand-ins replace the mesh's own materials: %v", err)
	}
	if len(m.local) == 0 {
		for _, handle := range m.list("preloadLocalMaterialInstances", "localMaterialInstances").Items() {
			m.local = append(m.local, Resource{r.Path, r.File, handle.Target()})
		}
	}
}

func (m *Mesh) holds(e entry) bool {
	return e.local && e.index < len(m.local) || !e.local && e.index < m.external.Len()
}

// Resolve returns the material that an appearance calls by a name. ArchiveXL's
// "red@cloth" is the entry "@cloth" with "red" put into its paths.
func (m *Mesh) Resolve(chunkMaterial string) *Material {
	name, _, dynamic := strings.Cut(chunkMaterial, "@")
	e, ok := m.byName[chunkMaterial]
	if !ok && dynamic {
		e, ok = m.byName[chunkMaterial[len(name):]]
	}
	if !ok {
		m.Warn("a stand-in replaces the material %s: it is not among the mesh's materialEntries", chunkMaterial)
		return m.combine(name, chain{})
	}
	if !dynamic {
		return m.combine(name, m.follow(e, ""))
	}
	return m.combine(name, m.follow(e, name))
}

// chain is the instances of a material, the outermost first, and what they end in.
type chain struct {
	instances []Resource
	base      string
	template  *Template // nil if the chain breaks off
	variant   string    // what ArchiveXL puts for {material}
}

func (m *Mesh) follow(e entry, variant string) chain {
	c := chain{variant: variant}
	var next Resource
	var ref Ref
	ok := true
	switch {
	case !m.holds(e):
		m.Warn("a stand-in replaces the material %s: its index %d is past the end of its list", e.name, e.index)
		return c
	case e.local:
		next = m.local[e.index]
	default:
		ref = c.fill(m.Ref(m.resource, m.external.Index(e.index)))
		next, ok = m.Open(ref)
	}
	for c.base = ref.ExportPath(); ok && next.Root.Class() == "CMaterialInstance"; next, ok = m.Open(ref) {
		if len(c.instances) == maxChain {
			m.Warn("the material %s never reaches a template: its baseMaterial may lead back to itself", e.name)
			return c
		}
		ref = c.fill(m.Ref(next, next.Root.Field("baseMaterial")))
		if c.instances = append(c.instances, next); len(c.instances) == 1 {
			c.base = ref.ExportPath()
		}
	}
	if next.Root.Class() == templateClass {
		c.template = m.readTemplate(next, ref.Path)
	} else if isTemplatePath(ref.Path) {
		c.template = assumeTemplate(ref.Path)
	}
	return c
}

// fill completes one of ArchiveXL's dynamic paths, but for the placeholders that depend on the player.
func (c *chain) fill(ref Ref) Ref {
	const placeholder = "{material}"
	pattern, dynamic := strings.CutPrefix(ref.Path, "*")
	if !dynamic || c.variant == "" || strings.Count(pattern, placeholder)*len(c.variant) > maxPath {
		return ref
	}
	return Ref{Path: strings.ReplaceAll(pattern, placeholder, c.variant)}
}

func (m *Mesh) combine(name string, c chain) *Material {
	var set Values
	for _, instance := range slices.Backward(c.instances) {
		values := instance.Root.Field("values")
		if !m.spend(values.Len()) {
			break
		}
		for _, pair := range values.Items() {
			for key, stored := range pair.Fields() {
				v := m.readValue(instance, key, stored)
				v.ref = c.fill(v.ref)
				set = set.with(v)
			}
		}
	}
	material := &Material{Name: name, Template: c.template, isTemplate: c.template != nil && len(c.instances) == 0}
	if c.template == nil {
		material.Template = guessTemplate(set)
	}
	material.base = cmp.Or(c.base, material.Template.Path)
	material.Masked = len(c.instances) > 0 && material.Template.canBeMasked && c.instances[0].Root.Field("enableMask").Bool(false)
	if m.spend(len(material.Template.defaults)) {
		material.Values = slices.Clone(material.Template.defaults)
	}
	for _, v := range set {
		material.Values = material.with(v)
	}
	return material
}
