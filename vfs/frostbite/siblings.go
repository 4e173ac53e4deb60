package frostbite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"xfmount/internal/fault"
	"xfmount/internal/fb"
	"xfmount/internal/fb/ebx"
	"xfmount/internal/fb/meshset"
	"xfmount/internal/fb/stack"
	"xfmount/internal/fb/texture"
	"xfmount/vfs"
)

var textureSuffix = stack.ResourceSuffix(fb.Texture)

// Siblings implements vfs.Backend.
func (b *Backend) Siblings() []vfs.Sibling {
	return []vfs.Sibling{
		{Kind: "json", From: stack.EBXExt, To: stack.EBXExt + ".json", Export: exportWith(ebx.MaxSize, ebx.ToJSON)},
		{Kind: "json", From: stack.BundleExt, To: stack.BundleExt + ".json", Export: exportWith(fb.MaxFileSize, manifestJSON)},
		{Kind: "png", From: textureSuffix, To: ".png", Applies: hasKnownHeader, Export: exportPNG, Import: importPNG, UsesOthers: true},
		{Kind: "glb", From: stack.ResourceSuffix(fb.MeshSet), To: ".glb", Applies: b.isSkate, Export: b.exportGLB, UsesOthers: true},
	}
}

// exportWith makes a sibling from all the bytes of its resource.
func exportWith(limit int64, convert func([]byte) ([]byte, error)) func(vfs.Resource, string) (vfs.Content, error) {
	return func(r vfs.Resource, _ string) (vfs.Content, error) {
		data, err := stack.ReadAll(r, limit)
		if err == nil {
			data, err = convert(data)
		}
		return bytes.NewReader(data), err
	}
}

// openBeside opens a chunk for the resource at from. In the view of a layer, that layer's copy comes first.
func openBeside(env vfs.Env, from, chunk string) (vfs.Resource, error) {
	if _, rest, inView := splitView(from); inView {
		if r, err := env.OpenResource(strings.TrimSuffix(from, rest) + chunk); !errors.Is(err, fs.ErrNotExist) {
			return r, err
		}
	}
	return env.OpenResource(chunk)
}

func hasKnownHeader(r vfs.Resource) bool { return r.Content == nil || texture.IsHeaderSize(r.Size()) }

func parseTexture(path string, resource []byte) (t texture.Texture, err error) {
	if t.Header, err = texture.ParseHeader(resource); err != nil {
		return t, err
	}
	_, path, _ = splitView(path)
	if name, ok := stack.StoredName(strings.ToLower(path), textureSuffix); ok && fb.NameHash(name) != t.NameHash() {
		return t, fault.Malformedf("the texture's header is damaged, or was made for a texture of another name")
	}
	return t, nil
}

// openTexture finds a texture's whole chunk or, failing that, the end of it that a bundle holds.
func openTexture(env vfs.Env, path string, resource []byte) (texture.Texture, error) {
	t, err := parseTexture(path, resource)
	if err != nil {
		return t, err
	}
	chunk, err := openBeside(env, path, stack.ChunkPath(t.Chunk()))
	if tail, tailErr := openBeside(env, path, stack.TailPath(t.Chunk())); tailErr == nil && (err != nil || !isInstalled(chunk)) {
		chunk, err, t.Tail = tail, nil, true
	}
	if err != nil {
		return t, fmt.Errorf("the texture's pixels: %w", err)
	}
	t.Pixels = chunk
	return t, nil
}

func isInstalled(chunk vfs.Content) bool {
	_, err := chunk.ReadAt(make([]byte, 1), 0)
	_, missing := errors.AsType[stack.MissingError](err)
	return !missing
}

func exportPNG(r vfs.Resource, _ string) (vfs.Content, error) {
	resource, err := stack.ReadAll(r, texture.MaxHeaderSize)
	if err != nil {
		return nil, err
	}
	t, err := openTexture(r.Env, r.Path, resource)
	if err != nil {
		return nil, err
	}
	return t.PNG()
}

func importPNG(e vfs.Edit) (vfs.Result, error) {
	t, err := openTexture(e.Env, e.Path, e.Current)
	if err != nil {
		return vfs.Result{}, err
	}
	imported, err := t.Import(e.Saved)
	for _, warning := range imported.Warnings {
		e.Warn(warning)
	}
	if err != nil || imported.Chunk == nil {
		return vfs.Result{}, err
	}
	return vfs.Result{Resource: imported.Resource, Others: map[string][]byte{stack.ChunkPath(t.Chunk()): imported.Chunk}}, nil
}

// isSkate lists GLB files only for the one game whose MeshSets can be read.
func (b *Backend) isSkate(vfs.Resource) (skate bool) {
	_ = b.use(func(s *state) error {
		skate = s.listed.IsSkate()
		return nil
	})
	return skate
}

func (b *Backend) exportGLB(r vfs.Resource, _ string) (vfs.Content, error) {
	resource, err := stack.ReadAll(r, meshset.MaxSize)
	if err != nil {
		return nil, err
	}
	mesh, err := meshset.Parse(resource)
	if err != nil {
		return nil, err
	}
	var geometry []byte
	switch {
	case mesh.IsEmpty():
	case mesh.Chunk == fb.GUID{}:
		geometry, err = b.inlineGeometry(r.Path, resource)
	default:
		var chunk vfs.Resource
		if chunk, err = openBeside(r.Env, r.Path, stack.ChunkPath(mesh.Chunk)); err == nil {
			geometry, err = stack.ReadAll(chunk, meshset.MaxSize)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the mesh's geometry: %w", err)
	}
	return mesh.GLB(geometry)
}

// inlineGeometry needs the resource's metadata, which only its manifest has.
func (b *Backend) inlineGeometry(path string, resource []byte) (geometry []byte, err error) {
	err = b.use(func(s *state) error {
		f, err := s.find(path)
		if err != nil {
			return err
		}
		bundle, err := s.stack.Load(f.Place)
		if err == nil {
			geometry, err = meshset.TrailingBytes(resource, bundle.Manifest.Entries[f.Place.Entry].Meta)
		}
		return err
	})
	return geometry, err
}
