package convert

import (
	"io"
	"io/fs"

	"xfmount/internal/fault"
	"xfmount/internal/texture"
	"xfmount/names"
)

// AtlasParts lists the pictures of an .inkatlas, such as "2160p/icon.png". It reads
// only headers, and leaves out the parts whose texture the Depot does not have.
func (c *Converter) AtlasParts(r Resource) (_ []string, err error) {
	defer fault.Recover(&err)
	atlas, err := texture.OpenAtlas(r, r.Size(), c.findSheet)
	if err != nil {
		return nil, err
	}
	return atlas.Parts(), nil
}

// ToAtlasPart returns one of AtlasParts as a PNG.
func (c *Converter) ToAtlasPart(r Resource, part string) (_ Content, err error) {
	defer fault.Recover(&err)
	atlas, err := texture.OpenAtlas(r, r.Size(), c.findSheet)
	if err != nil {
		return nil, err
	}
	file, err := atlas.PNG(part)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (c *Converter) findSheet(path string, hash uint64) (io.ReaderAt, int64, error) {
	if c.Depot == nil {
		return nil, 0, fs.ErrNotExist
	}
	if path == "" && c.Names != nil {
		path, _ = c.Names(hash)
	}
	if path == "" {
		path = names.Unnamed(hash, ".xbm")
	}
	r, err := c.Depot.Open(path)
	if err != nil {
		return nil, 0, err
	}
	return r, r.Size(), nil
}
