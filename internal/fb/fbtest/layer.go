// Package fbtest generates Frostbite games and assets for tests.
package fbtest

import (
	"crypto/sha1"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"

	"xfmount/compression"
	"xfmount/internal/fb"
	"xfmount/internal/fb/cas"
)

var le = binary.LittleEndian

// The one install chunk of generated games.
const (
	InstallChunk = 7
	CasFolder    = "Win32/configurations/layout/initialinstallpackage"
)

// Layer writes a Data, Patch or mod folder, by default in the form of skate. It panics if it cannot.
type Layer struct {
	// Unbound asks for big-endian manifests, short identifiers and short region headers.
	Unbound bool
	// Inline puts manifests into their regions.
	Inline bool

	dir    string
	id     fb.CasID
	stored []byte
}

// Asset is a manifest's entry with its place.
type Asset struct {
	fb.Entry
	At fb.Location
	// Row is a chunk's row of the chunk metadata.
	Row fb.Node
}

// NewData starts the Data folder of a game.
func NewData(game string) *Layer {
	l := &Layer{dir: filepath.Join(game, "Data"), id: fb.CasID{InstallChunk: InstallChunk, Number: 1}}
	l.WriteFile("layout.toc", Layout(CasFolder).Marshal())
	return l
}

// NewPatch starts a Patch or mod folder.
func NewPatch(dir string) *Layer {
	return &Layer{dir: dir, id: fb.CasID{InstallChunk: InstallChunk, Number: 1, Patch: true}}
}

// Layout returns a layout whose one install chunk is in the given folder.
func Layout(folder string) *fb.Layout {
	chunk := Object("", fb.NewString("installBundle", folder), fb.NewInt32("persistentIndex", InstallChunk))
	return &fb.Layout{Root: Object("", fb.NewInt32("head", 625200), Object("installManifest",
		List("installChunks", chunk), Object("settings", fb.NewInt64("bundleFormat", fb.BinaryBundleFormat))))}
}

// Object returns a DbObject's object.
func Object(name string, children ...fb.Node) fb.Node {
	return fb.Node{Type: fb.Object, Name: name, Children: children}
}

// List returns a DbObject's list.
func List(name string, children ...fb.Node) fb.Node {
	return fb.Node{Type: fb.List, Name: name, Children: children}
}

// GUID returns a GUID that differs for each n.
func GUID(n int) fb.GUID {
	sum := sha1.Sum(le.AppendUint64(nil, uint64(n)))
	return fb.GUID(sum[:])
}

// Raw appends bytes to the current cas file.
func (l *Layer) Raw(data []byte) fb.Location {
	at := fb.Location{CasID: l.id, Offset: uint32(len(l.stored)), Size: uint32(len(data))}
	l.stored = append(l.stored, data...)
	return at
}

func (l *Layer) store(entry fb.Entry, data []byte) Asset {
	stored := cas.Encode(nil, data, compression.Fast)
	entry.SHA1, entry.Size = sha1.Sum(stored), uint32(len(data))
	return Asset{Entry: entry, At: l.Raw(stored)}
}

// EBX stores a document.
func (l *Layer) EBX(name string, data []byte) Asset {
	return l.store(fb.Entry{Kind: fb.EBX, Name: name}, data)
}

// Resource stores a resource.
func (l *Layer) Resource(name string, kind fb.ResourceType, data []byte) Asset {
	return l.store(fb.Entry{Kind: fb.Resource, Name: name, Type: kind, ID: uint64(fb.NameHash(name)) | 1}, data)
}

// Chunk stores a whole chunk.
func (l *Layer) Chunk(guid fb.GUID, data []byte) Asset { return l.Tail(guid, data, 0, "", -1) }

// Tail stores a texture's chunk from an offset on. A negative firstMip leaves that out of its metadata.
func (l *Layer) Tail(guid fb.GUID, whole []byte, offset uint32, texture string, firstMip int32) Asset {
	asset := l.store(fb.Entry{Kind: fb.ChunkEntry, GUID: guid, LogicalOffset: offset}, whole[offset&^0xFFFF:])
	asset.Size = uint32(len(whole)) - offset
	hash, meta := fb.NewInt64("h64", int64(fb.NameHash(texture))), Object("meta")
	if l.Unbound {
		hash = fb.NewInt32("h32", int32(fb.NameHash(texture)))
	}
	if firstMip >= 0 {
		meta = Object("meta", fb.NewInt32("firstMip", firstMip))
	}
	asset.Row = Object("", hash, meta)
	return asset
}

// ChunkRow returns a TOC's row for a whole chunk.
func (l *Layer) ChunkRow(chunk Asset) fb.Chunk {
	return fb.Chunk{GUID: chunk.GUID, Location: chunk.At, LongID: !l.Unbound}
}

// Bundle stores the manifest of the assets, which may lie in another layer, and returns a TOC's row for it.
func (l *Layer) Bundle(name string, assets ...Asset) fb.Bundle {
	assets = slices.Clone(assets)
	slices.SortStableFunc(assets, func(a, b Asset) int { return int(a.Kind) - int(b.Kind) })
	manifest, meta := fb.Manifest{BigEndian: l.Unbound}, List("chunkMeta")
	region := fb.Region{LongHeader: !l.Unbound, LongIDs: !l.Unbound}
	for _, asset := range assets {
		manifest.Entries, region.Files = append(manifest.Entries, asset.Entry), append(region.Files, asset.At)
		if asset.Kind == fb.ChunkEntry {
			meta.Children = append(meta.Children, asset.Row)
		}
	}
	if l.Unbound {
		slices.Reverse(meta.Children) // its rows are not in the order of the chunks
	}
	if len(meta.Children) > 0 {
		manifest.ChunkMeta = meta.Append(nil)
	}
	if l.Inline {
		region.InlineManifest = manifest.Marshal()
	} else {
		region.Files = slices.Insert(region.Files, 0, l.Raw(manifest.Marshal()))
	}
	stored, err := region.Marshal()
	check(err)
	return fb.Bundle{Name: name, Region: stored}
}

// WriteTOC writes Win32/<name>.toc and the current cas file, and starts the next one.
func (l *Layer) WriteTOC(name string, toc fb.TOC) {
	toc.HuffmanNames = !l.id.Patch
	data, err := toc.Marshal()
	check(err)
	l.WriteFile("Win32/"+name+".toc", data)
	l.WriteFile(CasFolder+"/"+l.id.FileName(), l.stored)
	l.id.Number++
	l.stored = l.stored[:0]
}

// WriteFile writes a file below the layer's folder.
func (l *Layer) WriteFile(name string, data []byte) {
	path := filepath.Join(l.dir, filepath.FromSlash(name))
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, data, 0o666))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
