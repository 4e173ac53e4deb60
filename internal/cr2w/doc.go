// Package cr2w reads, patches and writes CR2W resources, the object graphs behind
// nearly every Cyberpunk 2077 file. It needs no class schema and loses nothing.
//
// A File holds a tree of Values. A Value starts as a view of the stored bytes
// and is taken apart only when asked for its parts. Reading never fails: every
// method works on a nil Value, which stands for an omitted property, and damage
// met on the way is kept for File.Err.
//
//	f, err := cr2w.Open(content, size)
//	header := f.Root().Field("renderResourceBlob").Field("header") // follows handles
//	version := header.Field("version").Uint(20)                    // 20 if omitted
//	pixels, err := blob.Field("textureData").Bytes()               // read on demand
//
// Values are changed in place, and new ones are made from their types:
//
//	header.Set("version", cr2w.Uint32(21))
//	header.Set("origin", cr2w.Struct("Vector2").Set("X", cr2w.Float(1)).Set("Y", cr2w.Float(0)))
//	blob.Field("textureData").SetBytes(pixels)
//	saved, err := f.Save(compression.Default)
//
// What a class stores after its properties shows as further fields, under the
// keys of WolvenKit's JSON. Value.Data opens a buffer with structure: a package,
// nested files or records. Both are edited like any other value. A value may be
// put into another file; it takes along all that it refers to.
//
// A File and its Values are not safe for concurrent use.
package cr2w
