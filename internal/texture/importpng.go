package texture

import (
	"bytes"
	"errors"
	"path"
	"slices"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
)

// ImportPNG puts a picture into an .xbm. The picture holds the stored values:
// its colour chunks are ignored, and only a new texture is premultiplied.
func ImportPNG(e Edit) (Result, error) {
	picture, err := pixel.ReadPNG(e.Saved)
	if err != nil {
		return Result{}, err
	}
	if e.Current == nil {
		return e.create(picture)
	}
	file, t, err := parse(e.Current)
	switch {
	case errors.Is(err, errNoImage) && file.Root().Class() == bitmapClass:
		return e.replace(file, picture, readSettings(file.Root().Field("setup")))
	case err != nil:
		return Result{}, err
	case !t.flipped() || t.Format.Float():
		return Result{}, e.refusePreview(t, picture)
	}
	data, err := t.data()
	if err != nil {
		return Result{}, err
	}
	stored, origin := picture.Flipped(), pixel.Origin{}
	if e.stale() {
		origin = pixel.Trace(stored, t.Surface(data, 0), e.servedSurfaces)
	}
	if origin.Untouched {
		return Result{}, nil
	}
	if picture.Width() != t.Width || picture.Height() != t.Height {
		settings := t.Settings
		if pixel.FullMips(t.Width, t.Height) > 1 {
			settings.Mips = t.Mips > 1
		}
		result, err := e.replace(file, picture, settings)
		result.Overlaps = origin.Stale
		return result, err
	}
	outcome := t.Update(data, pixel.Edit{Picture: stored, Base: origin.Base, Meaning: t.Settings.meaning(t.Format)})
	if outcome.Dropped {
		e.warnDropped(t.Format)
	}
	if outcome.Data == nil {
		return Result{}, nil
	}
	t.buffer.SetBytes(outcome.Data)
	resource, err := save(file, e.levelFor(data))
	return Result{resource, outcome.Overlaps || origin.Stale && origin.Base == nil}, err
}

// levelFor hurries over data that did not shrink by a quarter before. Searching it
// takes longest, several times the rest of a small edit, and gains least.
func (e Edit) levelFor(data []byte) compression.Level {
	if e.Level == compression.Default && len(e.Current) > len(data)/4*3 && len(data) > alwaysSearched {
		return compression.Fast
	}
	return e.Level
}

// alwaysSearched is the size up to which data is compressed in full, since that is quick anyway.
const alwaysSearched = 2 << 20

func (e Edit) create(picture pixel.Image) (Result, error) {
	settings, premultiply := settingsFor(e.Path, picture)
	if premultiply && picture.HasAlpha() {
		picture = picture.Premultiplied(settings.Gamma)
	}
	e.warnShape(settings.formats()[0], picture.Width(), picture.Height())
	resource, err := New(picture, settings, e.Level)
	return Result{Resource: resource}, err
}

func (e Edit) replace(file *cr2w.File, picture pixel.Image, settings Settings) (Result, error) {
	if err := encodeInto(file.Root(), picture, settings); err != nil {
		return Result{}, err
	}
	format := settings.formats()[0]
	e.warnShape(format, picture.Width(), picture.Height())
	if format.Channels() < 4 && picture.HasAlpha() || format.Channels() == 1 && picture.HasColour() {
		e.warnDropped(format)
	}
	resource, err := save(file, e.Level)
	return Result{Resource: resource}, err
}

// refusePreview lets a preview pass only if it is as it was served, so that folders can be copied.
func (e Edit) refusePreview(current *Texture, picture pixel.Image) error {
	if current.shows(picture) {
		return nil
	}
	for t := range e.servedTextures {
		if t.shows(picture) {
			return nil
		}
	}
	if current.root.Class() != bitmapClass {
		return fault.Unsupportedf("the PNG of a cube map, array or probe is only a preview, and cannot be saved over")
	}
	return fault.Unsupportedf("this PNG is only a preview, since the texture is a colour LUT, a volume or HDR (%s): edit and save %s.dds instead",
		current.Format, path.Base(e.Path))
}

// shows reports whether the texture's PNG is the picture.
func (t *Texture) shows(picture pixel.Image) bool {
	file := t.PNG()
	header := file.Header()
	if header.Width != picture.Width() || header.Height != picture.Height() {
		return false
	}
	own := pixel.NewImage(header.Layout, header.Width, header.Height)
	return file.Fill(own.Rows) == nil && slices.EqualFunc(own.In(picture.Layout).Rows, picture.Rows, bytes.Equal)
}
