package frostbite

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"xfmount/internal/fb"
	"xfmount/internal/fb/stack"
)

type manifestText struct {
	ByteOrder string         `json:"byteOrder"`
	EBX       []namedText    `json:"ebx"`
	Resources []resourceText `json:"resources"`
	Chunks    []chunkText    `json:"chunks"`
	// ChunkMeta is null if the manifest has none, which is not the same as an empty list.
	ChunkMeta *nodeText `json:"chunkMeta"`
}

type namedText struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Size uint32 `json:"size"`
	SHA1 string `json:"sha1"`
}

type resourceText struct {
	namedText
	Type string `json:"type"`
	ID   string `json:"id"`
	Meta string `json:"meta"`
}

type chunkText struct {
	GUID          string `json:"guid"`
	LogicalOffset uint32 `json:"logicalOffset"`
	LogicalSize   uint32 `json:"logicalSize"`
	SHA1          string `json:"sha1"`
}

func manifestJSON(stored []byte) ([]byte, error) {
	m, err := fb.ParseManifest(stored)
	if err != nil {
		return nil, err
	}
	text := manifestText{ByteOrder: "little-endian"}
	if m.BigEndian {
		text.ByteOrder = "big-endian"
	}
	for i := range m.Entries {
		e := &m.Entries[i]
		named := namedText{stack.Text(e.Name), stack.PathOf(e), e.Size, hex.EncodeToString(e.SHA1[:])}
		switch e.Kind {
		case fb.EBX:
			text.EBX = append(text.EBX, named)
		case fb.Resource:
			text.Resources = append(text.Resources, resourceText{named, e.Type.String(), fmt.Sprintf("%016x", e.ID), hex.EncodeToString(e.Meta[:])})
		case fb.ChunkEntry:
			text.Chunks = append(text.Chunks, chunkText{e.GUID.String(), e.LogicalOffset, e.Size, named.SHA1})
		}
	}
	if len(m.ChunkMeta) > 0 {
		meta, err := fb.ParseChunkMeta(m.ChunkMeta)
		if err != nil {
			return nil, err
		}
		text.ChunkMeta = (*nodeText)(&meta.Node)
	}
	data, err := json.Marshal(text, jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true))
	return append(data, '\n'), err
}

// nodeText is a DbObject as JSON.
type nodeText fb.Node

func (n *nodeText) MarshalJSONTo(out *jsontext.Encoder) error {
	if n.Type != fb.List && n.Type != fb.Object {
		return out.WriteToken(scalarToken((*fb.Node)(n)))
	}
	begin, end := jsontext.BeginArray, jsontext.EndArray
	if n.Type == fb.Object {
		begin, end = jsontext.BeginObject, jsontext.EndObject
	}
	err := out.WriteToken(begin)
	for i := 0; err == nil && i < len(n.Children); i++ {
		if n.Type == fb.Object {
			err = out.WriteToken(jsontext.String(stack.Text(n.Children[i].Name)))
		}
		if err == nil {
			err = (*nodeText)(&n.Children[i]).MarshalJSONTo(out)
		}
	}
	if err != nil {
		return err
	}
	return out.WriteToken(end)
}

// scalarToken spells 64-bit integers, which here are hashes, in hex, as resource ids are.
func scalarToken(n *fb.Node) jsontext.Token {
	le := binary.LittleEndian
	integer, _ := n.Int()
	switch n.Type {
	case fb.Bool:
		return jsontext.Bool(n.Value[0] != 0)
	case fb.String:
		return jsontext.String(stack.Text(n.Text()))
	case fb.Int32:
		return jsontext.Int(integer)
	case fb.Int64:
		return jsontext.String(fmt.Sprintf("%016x", uint64(integer)))
	case fb.Float32:
		return floatToken(float64(math.Float32frombits(le.Uint32(n.Value))))
	case fb.Float64:
		return floatToken(math.Float64frombits(le.Uint64(n.Value)))
	case fb.GUIDNode:
		return jsontext.String(fb.GUID(n.Value).String())
	}
	return jsontext.String(hex.EncodeToString(n.Value))
}

func floatToken(value float64) jsontext.Token {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return jsontext.String(strconv.FormatFloat(value, 'g', -1, 64))
	}
	return jsontext.Float(value)
}
