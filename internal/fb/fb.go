// Package fb reads and writes the containers of Frostbite games that have binary
// TOCs, such as skate., Need for Speed Unbound and FC 24.
//
// A Layout numbers the folders of cas files. A TOC lists bundles and chunks. A
// bundle's Region has its locations and its Manifest has its names. The bytes at a
// location are for package cas to decode.
package fb

import (
	"encoding/binary"
	"fmt"
	"slices"

	"xfmount/internal/fault"
)

var (
	be = binary.BigEndian
	le = binary.LittleEndian
)

// GUID is in Microsoft's byte order: the first three fields are little-endian.
type GUID [16]byte

// swapped converts between a GUID and the order of its text.
func (g GUID) swapped() GUID {
	slices.Reverse(g[0:4])
	slices.Reverse(g[4:6])
	slices.Reverse(g[6:8])
	return g
}

func (g GUID) reversed() GUID {
	slices.Reverse(g[:])
	return g
}

// Append appends the GUID's text to dst.
func (g GUID) Append(dst []byte) []byte {
	const digits = "0123456789abcdef"
	for i, b := range g.swapped() {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			dst = append(dst, '-')
		}
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst
}

func (g GUID) String() string { return string(g.Append(nil)) }

// NameHash is the hash by which assets and types are named, of the name in lower case.
func NameHash(name string) uint32 {
	hash := uint32(5381)
	for i := range len(name) {
		hash = hash*33 ^ uint32(lower(name[i]))
	}
	return hash
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// Fold lowers the case of a stored name as the engine does: in ASCII only.
func Fold(name string) string {
	folded := []byte(name)
	for i, c := range folded {
		folded[i] = lower(c)
	}
	return string(folded)
}

// ResourceType is the NameHash of a resource type's name.
type ResourceType uint32

// The types that have siblings.
const (
	Texture ResourceType = 0x6BDE20BA
	MeshSet ResourceType = 0x49B156D4
)

var resourceTypeNames = func() map[ResourceType]string {
	names := map[ResourceType]string{}
	for _, name := range []string{
		"AssetBank", "AtlasTexture", "BundleRefTableResource", "CompiledBytecode", "CompiledLuaResource",
		"EmitterGraphResource", "IShaderDatabase", "LayerGraphs", "MeshSet", "NewWaveResource", "OccluderMesh",
		"PhysicsResource", "RenderTexture", "RimeTtfFontFile", "SerializedExpressionNodeGraph",
		"ShaderBlockDepotResource", "TerrainDecals", "TerrainStreamingTree", "Texture", "VisualTerrain",
	} {
		names[ResourceType(NameHash(name))] = name
	}
	return names
}()

// String returns the type's name or, if that is not known, its number.
func (t ResourceType) String() string {
	if name, ok := resourceTypeNames[t]; ok {
		return name
	}
	return fmt.Sprintf("%08x", uint32(t))
}

// Layouts and TOCs start with an envelope: a magic and a signature, which mods leave zero.
const (
	envelopeSize  = 0x22C
	envelopeMagic = 0x00D1CE01
)

func openEnvelope(file []byte) (body []byte, err error) {
	if len(file) < envelopeSize {
		return nil, fault.Malformedf("cut short: %d bytes are too few for a Frostbite TOC", len(file))
	}
	switch be.Uint32(file) {
	case envelopeMagic:
		return file[envelopeSize:], nil
	case 0x00D1CE00, 0x00D1CE03:
		return nil, fault.Unsupportedf("a TOC with the magic % X, which is encrypted or of an older game; xfmount decrypts nothing", file[:4])
	}
	return nil, fault.Malformedf("not a Frostbite TOC: it starts with % X", file[:4])
}

func newEnvelope() []byte {
	envelope := make([]byte, envelopeSize)
	be.PutUint32(envelope, envelopeMagic)
	return envelope
}

// table returns count records of the given size. An empty table may have any offset.
func table(data []byte, offset uint64, count uint32, size uint64, what string) ([]byte, error) {
	length := uint64(count) * size
	if length == 0 {
		return nil, nil
	}
	if offset > uint64(len(data)) || length > uint64(len(data))-offset {
		return nil, fault.Malformedf("cut short or damaged: no room for the %s (%d bytes at %d of %d)", what, length, offset, len(data))
	}
	return data[offset : offset+length : offset+length], nil
}

func pad(data []byte, multiple int) []byte {
	return append(data, make([]byte, -len(data)&(multiple-1))...)
}
