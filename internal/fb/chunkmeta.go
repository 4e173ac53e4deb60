package fb

import (
	"fmt"
	"slices"

	"xfmount/internal/fault"
)

// ChunkMeta is a manifest's chunk metadata: a list with a row for each chunk. A row
// has the hash of the chunk's asset, "h64" or "h32", and an object "meta" that
// is empty, or has a texture's "firstMip", or the bundle's "container" and "metrics".
type ChunkMeta struct{ Node }

// ParseChunkMeta reads Manifest.ChunkMeta.
func ParseChunkMeta(data []byte) (*ChunkMeta, error) {
	list, _, err := parseNode(data)
	if err == nil && list.Type != List {
		err = fault.Malformedf("it is not a list")
	}
	if err != nil {
		return nil, fmt.Errorf("chunk metadata: %w", err)
	}
	return &ChunkMeta{list}, nil
}

// positional reports whether the row of a chunk is at the chunk's position. That
// holds for rows with "h64". Those with "h32" are in an order of their own.
func (c *ChunkMeta) positional(chunk int) bool {
	return chunk < len(c.Children) && c.Children[chunk].Get("h64") != nil
}

// FirstMip returns the "firstMip" of the manifest's nth chunk, which belongs to the
// texture with the given NameHash, or nil. The node may be overwritten.
func (c *ChunkMeta) FirstMip(chunk int, texture uint32) *Node {
	if c.positional(chunk) {
		return c.Children[chunk].Get("meta").Get("firstMip")
	}
	for _, row := range c.Children {
		hash, ok := row.Get("h32").Int()
		if mip := row.Get("meta").Get("firstMip"); ok && uint32(hash) == texture && mip != nil {
			return mip
		}
	}
	return nil
}

// Remove removes the row of the manifest's nth chunk.
func (c *ChunkMeta) Remove(chunk int) error {
	if !c.positional(chunk) {
		return fault.Unsupportedf("this game's chunk metadata does not tell which row belongs to which chunk")
	}
	c.Children = slices.Delete(c.Children, chunk, chunk+1)
	return nil
}
