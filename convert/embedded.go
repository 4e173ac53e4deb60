package convert

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/mask"
	"xfmount/internal/material"
)

// EmbeddedParts lists the files that stand for the resources which this one carries inside it, under
// the names that a .Material.json leads to: PNGs for textures and masks, and JSON for the rest.
func (c *Converter) EmbeddedParts(r Resource) (parts []string, err error) {
	defer fault.Recover(&err)
	file, err := r.open()
	if err != nil {
		return nil, err
	}
	for _, e := range file.Embedded {
		parts = append(parts, embeddedParts(file, e)...)
	}
	return parts, nil
}

func embeddedParts(file *cr2w.File, e cr2w.Embedded) (parts []string) {
	name := material.EmbeddedName(e.Path)
	switch stem := strings.TrimSuffix(name, path.Ext(name)); path.Ext(name) {
	case ".xbm":
		return []string{stem + ".png"}
	case ".mlmask":
		if m, err := mask.FromRoot(file, e.Root); err == nil {
			for _, layer := range m.Files(name) {
				parts = append(parts, stem+"_layers/"+layer)
			}
		}
		return parts
	}
	return []string{name + ".json"}
}

// ToEmbeddedPart returns one of EmbeddedParts.
func (c *Converter) ToEmbeddedPart(r Resource, part string) (_ Content, err error) {
	defer fault.Recover(&err)
	file, err := r.open()
	if err != nil {
		return nil, err
	}
	for _, e := range file.Embedded {
		for _, name := range embeddedParts(file, e) {
			if name == part {
				return c.convertEmbedded(e, part)
			}
		}
	}
	return nil, fmt.Errorf("no embedded resource gives %s: %w", part, fs.ErrNotExist)
}

func (c *Converter) convertEmbedded(e cr2w.Embedded, part string) (Content, error) {
	data, err := cr2w.New(e.Root).Save(compression.Fast)
	if err != nil {
		return nil, err
	}
	alone := Resource{Path: material.EmbeddedName(e.Path), Content: bytes.NewReader(data)}
	switch path.Ext(alone.Path) {
	case ".xbm":
		return c.ToPNG(alone)
	case ".mlmask":
		return c.ToMaskLayer(alone, path.Base(part))
	}
	return c.ToJSON(alone)
}
