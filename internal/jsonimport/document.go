package jsonimport

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"xfmount/internal/fault"
	"xfmount/internal/jsontree"
)

type node = jsontree.Node

// document is a parsed JSON with its handles and buffers indexed.
type document struct {
	// data is the member that holds the resource.
	data node
	// handles and buffers hold, by id, the objects that have a HandleId or BufferId.
	handles, buffers map[string]node
	// links holds, in order, the indexes of the ids of handles, and of the references to buffers.
	links  []int
	size   int
	hashes [hashReach + 1][]uint64
}

// nullHandle is the HandleRefId of a null handle that is stored.
const nullHandle = "-1"

func errorAt(n node, format string, args ...any) error {
	return fault.Malformedf("%s: %s", placeOf(n), fmt.Sprintf(format, args...))
}

func placeOf(n node) string {
	if path := n.Path(); path != "" {
		return fmt.Sprintf("line %d, %s", n.Line(), path)
	}
	return fmt.Sprintf("line %d", n.Line())
}

// parseDocument is faster for a text that resembles the document of like, which may be missing.
func parseDocument(text string, like node) (*document, error) {
	root, err := jsontree.ParseLike(text, like)
	if err != nil {
		return nil, err
	}
	if err := checkEnvelope(root); err != nil {
		return nil, err
	}
	d := &document{data: root.Get("Data"), handles: map[string]node{}, buffers: map[string]node{}, size: root.Count()}
	return d, d.index()
}

// checkEnvelope names the kinds of JSON that are mistaken for a resource's.
func checkEnvelope(root node) error {
	const reexport = "open the resource's own .json, or export it again with a current WolvenKit, and make the edit there"
	header, data := root.Get("Header"), root.Get("Data")
	switch {
	case header.Get("MaterialJsonVersion").Exists() || root.Get("MaterialRepo").Exists():
		return fault.Unsupportedf("this is a .Material.json, a by-product of exporting a mesh, and no resource; edit the materials in the mesh's .mesh.json")
	case root.Get("Chunks").Exists():
		return fault.Unsupportedf(`this JSON lists "Chunks", as WolvenKit did before 8.5, and cannot be read; %s`, reexport)
	case !header.Exists() && (root.Get("WolvenKitVersion").Exists() || root.Get("WKitJsonVersion").Exists()):
		return fault.Unsupportedf(`this JSON has no "Header" around its version, as in WolvenKit before 8.6, and cannot be read; %s`, reexport)
	case header.Get("DataType").Text() == "CR2WFlat":
		return fault.Unsupportedf("this JSON is in the flat form, which WolvenKit no longer writes; %s", reexport)
	case !data.Get("RootChunk").Exists() && !data.Get("Version").Exists():
		return fault.Malformedf(`this is not a resource's JSON: it has no "Data" with a "RootChunk"`)
	}
	if version := header.Get("WKitJsonVersion"); isNewer(version.Text()) {
		return fault.Unsupportedf("%s: version %s of the JSON is newer than this xfmount, which reads up to 0.0.9", placeOf(version), version.Text())
	}
	return checkKeys(root, "the document", "Header", "Data")
}

func isNewer(version string) bool {
	patch, early := strings.CutPrefix(version, "0.0.")
	number, _ := strconv.Atoi(patch)
	return version != "" && (!early || number > 9)
}

// index finds what references can point at. Pasting a block repeats its ids,
// which does no harm as long as nothing refers to them.
func (d *document) index() error {
	type id struct{ kind, text string }
	var references []node
	repeated := map[id]node{}
	for member, object := range d.data.Find("HandleId", "HandleRefId", "BufferId", "BufferRefId") {
		key := member.Key()
		if key != "BufferId" {
			d.links = append(d.links, member.Index())
		}
		switch table := d.table(key); {
		case strings.HasSuffix(key, "RefId"):
			references = append(references, member)
		case table[member.Text()].Exists():
			repeated[id{strings.TrimSuffix(key, "Id"), member.Text()}] = object
		default:
			table[member.Text()] = object
		}
	}
	for _, reference := range references {
		key, text := reference.Key(), reference.Text()
		if twin, ok := repeated[id{strings.TrimSuffix(key, "RefId"), text}]; ok {
			return errorAt(reference, "the id %s is ambiguous: lines %d and %d both define it; give one of them an unused id",
				text, d.table(key)[text].Line(), twin.Line())
		}
	}
	return nil
}

// hasLinks reports whether the meaning of a value depends on text elsewhere, or the other way round.
func (d *document) hasLinks(n node) bool {
	at, _ := slices.BinarySearch(d.links, n.Index())
	return at < len(d.links) && d.links[at] < n.Index()+n.Count()
}

func (d *document) table(key string) map[string]node {
	if strings.HasPrefix(key, "Handle") {
		return d.handles
	}
	return d.buffers
}
