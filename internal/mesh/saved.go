package mesh

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

// saved is the content of a user's GLB.
type saved struct {
	// submeshes are in the order of their names.
	submeshes []*submesh
	// joints are what the submeshes' joint numbers stand for.
	joints []bone
	exporter
}

var (
	numberInName = regexp.MustCompile(`(?i)^submesh_(\d{1,6})`)
	lodInName    = regexp.MustCompile(`(?i)LOD_(\d{1,3})`)
	// copySuffix is what Blender adds to a name that is taken.
	copySuffix = regexp.MustCompile(`\.\d{3,}$`)
)

func numberIn(pattern *regexp.Regexp, name string, fallback int) int {
	if match := pattern.FindStringSubmatch(name); match != nil {
		number, _ := strconv.Atoi(match[1])
		return number
	}
	return fallback
}

// glbReader takes a saved out of a GLB.
type glbReader struct {
	saved
	glb *gltf.Model
	// jointOfName and skins number the joints of the skins in use.
	jointOfName map[string]int
	skins       map[int][]int
}

func readSaved(data []byte) (*saved, error) {
	glb, err := gltf.Parse(data)
	if err != nil {
		return nil, err
	}
	r := &glbReader{glb: glb, jointOfName: map[string]int{}, skins: map[int][]int{}}
	r.exporter = exporterOf(glb.Asset.Generator)
	for i, node := range glb.Nodes {
		if node.Mesh == nil {
			continue
		}
		if len(r.submeshes) == maxChunks {
			return nil, fault.OverLimitf("the GLB has more than %d objects: join those that share a material", maxChunks)
		}
		s := newSubmesh(cmp.Or(node.Name, glb.Meshes[*node.Mesh].Name, fmt.Sprintf("object %d", i)), glb.Meshes[*node.Mesh].Name)
		if err := r.readObject(s, i); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		r.submeshes = append(r.submeshes, s)
	}
	slices.SortStableFunc(r.submeshes, func(a, b *submesh) int {
		return cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.name, b.name))
	})
	return &r.saved, nil
}

func newSubmesh(name, meshName string) *submesh {
	return &submesh{
		name: name, number: numberIn(numberInName, name, unnumbered), lodMask: numberIn(lodInName, name, 1),
		doubled: strings.Contains(strings.ToLower(name+" "+meshName), "double"),
	}
}

func (r *glbReader) readObject(s *submesh, index int) error {
	node := r.glb.Nodes[index]
	mesh := r.glb.Meshes[*node.Mesh]
	if len(mesh.Primitives) != 1 {
		return fault.Unsupportedf("it has %d materials, and a submesh takes one: separate it by material, or leave it one material slot", len(mesh.Primitives))
	}
	p := mesh.Primitives[0]
	if err := r.readVertices(s, p); err != nil {
		return err
	}
	if err := cmp.Or(r.readTriangles(s, p), r.readShapes(s, p, mesh.Extras)); err != nil {
		return err
	}
	if _, weighted := p.Attributes[weights0.String()]; weighted && node.Skin != nil {
		return r.readSkin(s, p, *node.Skin) // glTF ignores the transform of a skinned node
	}
	return s.transform(r.glb.World(index))
}

func (r *glbReader) readVertices(s *submesh, p gltf.Primitive) error {
	index, ok := p.Attributes[position.String()]
	if !ok {
		return fault.Malformedf("it has no vertices: delete the object")
	}
	positions, err := r.glb.Accessor(index)
	if err != nil {
		return err
	}
	if positions.Count > maxChunkVertices {
		return fault.OverLimitf("it has %d vertices, and a submesh holds %d: split it into several objects, or decimate it (seams and sharp edges count twice)",
			positions.Count, maxChunkVertices)
	}
	for a := range joints0 {
		if s.values[a], err = r.read(p.Attributes, a.String(), positions.Count); err != nil {
			return err
		}
	}
	if s.has(color) {
		s.lacksAlpha = r.glb.Accessors[p.Attributes[color.String()]].Shape != gltf.Vec4
		fixColors(s.values[color], s.lacksAlpha)
	}
	s.tidy()
	return nil
}

// read gives nil for an attribute that is not there.
func (r *glbReader) read(attributes map[string]int, name string, count int) ([]vec, error) {
	index, ok := attributes[name]
	if !ok {
		return nil, nil
	}
	a, err := r.glb.Accessor(index)
	if err != nil {
		return nil, err
	}
	width := a.Shape.Width()
	if a.Count != count || width > len(vec{}) {
		return nil, fault.Malformedf("%s has %d values of type %s for %d vertices", name, a.Count, a.Shape, count)
	}
	numbers, err := r.glb.Floats(index)
	if err != nil {
		return nil, err
	}
	values := make([]vec, count)
	for i := range values {
		if copy(values[i][:width], numbers[i*width:]); values[i].isFinite() {
			continue
		}
		if name == position.String() {
			return nil, fault.Malformedf("vertex %d has no finite position: delete it", i)
		}
		for k, f := range values[i] {
			values[i][k] = finiteOrZero(f)
		}
	}
	return values, nil
}

func (r *glbReader) readTriangles(s *submesh, p gltf.Primitive) (err error) {
	const triangleList = 4
	if p.Mode != nil && *p.Mode != triangleList {
		return fault.Unsupportedf("it is made of points, lines or strips: export plain triangles, without Loose Edges and Loose Points")
	}
	var indices []uint32
	if p.Indices == nil {
		for i := range s.vertexCount() {
			indices = append(indices, uint32(i))
		}
	} else if indices, err = r.glb.Uints(*p.Indices); err != nil {
		return err
	}
	return s.setTriangles(indices)
}

func (r *glbReader) readShapes(s *submesh, p gltf.Primitive, text json.RawMessage) (err error) {
	var extras struct{ TargetNames []string }
	_ = json.Unmarshal(text, &extras) // extras may hold anything; targets then have no names
	for i, attributes := range p.Targets {
		var next shape
		if i < len(extras.TargetNames) {
			next.name = extras.TargetNames[i]
		}
		for _, a := range morphAttributes {
			if next.deltas[a], err = r.read(attributes, a.String(), s.vertexCount()); err != nil {
				return fmt.Errorf("shape key %q: %w", next.name, err)
			}
		}
		s.shapes = append(s.shapes, next)
	}
	return nil
}
