package texture

import (
	"bytes"
	"errors"
	"slices"

	"xfmount/internal/dds"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
)

// ImportDDS stores a DDS's data in an .xbm as it is, with its format and its mips.
func ImportDDS(e Edit) (Result, error) {
	h, saved, err := dds.Parse(e.Saved)
	if err != nil {
		return Result{}, err
	}
	if e.Current == nil {
		return Result{}, fault.Unsupportedf("a DDS can only be saved over an existing texture: save a PNG to make a new one")
	}
	file, t, err := parse(e.Current)
	if errors.Is(err, errNoImage) {
		t = &Texture{Settings: readSettings(file.Root().Field("setup"))}
	} else if err != nil {
		return Result{}, err
	}
	settings, ok := t.Settings.storing(h)
	if !ok {
		if h, saved, err = widened(h, saved); err != nil {
			return Result{}, err
		}
		settings, _ = t.Settings.storing(h)
	}
	sameShape := func(t *Texture) bool { return t.Chain == h.Chain && t.Slices == h.Slices }
	var current []byte
	if t.buffer != nil {
		if current, err = t.data(); err != nil {
			return Result{}, err
		}
	}
	base, stale := e.traceData(saved, current, sameShape)
	if base == nil && sameShape(t) {
		base = current
	}
	merged, overlaps := saved, stale
	if sameShape(t) {
		merged, overlaps = mergeUnits(current, base, saved, h.Chain)
	}
	switch {
	case bytes.HasPrefix(base, saved), bytes.Equal(merged, current) && sameShape(t):
		return Result{}, nil
	case file.Root().Class() != bitmapClass:
		return Result{}, fault.Unsupportedf("the DDS of a cube map, array or probe cannot be saved over")
	case sameShape(t):
		t.buffer.SetBytes(merged)
	case h.Slices > 1:
		return Result{}, fault.Unsupportedf("the DDS holds %d images, and an .xbm only one: save it as a 2D or volume texture", h.Slices)
	default:
		e.warnShape(h.Format, h.Width, h.Height)
		if h.Mips == 1 && t.Mips > 1 {
			e.Warnf("%s had mips and the DDS has none, so it may shimmer at a distance: export the DDS with mipmaps", e.Path)
		}
		replaceImage(file.Root(), settings, h.Chain, saved)
	}
	resource, err := save(file, e.Level)
	return Result{resource, overlaps}, err
}

// traceData returns the closest served data of the saved shape, and whether the
// current data differs from that or, if there is none, from the last served.
func (e Edit) traceData(saved, current []byte, sameShape func(*Texture) bool) (base []byte, stale bool) {
	if !e.stale() {
		return nil, false
	}
	least := len(saved)
	for t := range e.servedTextures {
		data, err := t.data()
		if err != nil || !sameShape(t) {
			if base == nil {
				stale = !bytes.Equal(data, current)
			}
			continue
		}
		if n := pixel.Differences(saved, data, t.Format.UnitBytes()); n <= least {
			base, least, stale = data, n, !bytes.Equal(data, current)
		}
	}
	return base, stale
}

// mergeUnits returns current with the blocks or texels in which saved differs from base.
// Only the first mip can overlap: in the last, any two edits meet.
func mergeUnits(current, base, saved []byte, shape pixel.Chain) (merged []byte, overlaps bool) {
	merged = slices.Clone(current)
	size, firstMip := shape.Format.UnitBytes(), shape.Offset(1)
	for at := 0; at < len(saved); at += size {
		now, was, want := merged[at:at+size], base[at:at+size], saved[at:at+size]
		if !bytes.Equal(want, was) && !bytes.Equal(want, now) {
			overlaps = overlaps || at < firstMip && !bytes.Equal(now, was)
			copy(now, want)
		}
	}
	return merged, overlaps
}

// widened converts data that the game has no setting for, such as BGRA, to RGBA without loss.
func widened(h dds.Header, data []byte) (dds.Header, []byte, error) {
	if h.Format.Float() {
		return h, nil, fault.Unsupportedf("the game has no %s textures: save the DDS as RGBA float or BC6H", h.Format)
	}
	wide := h
	if wide.Format = pixel.RGBA8; h.Format.Layout() == pixel.RGBA16.Layout() {
		wide.Format = pixel.RGBA16
	}
	out := make([]byte, 0, wide.Size())
	for mip := range h.Mips {
		level := h.From(mip)
		plane := pixel.Chain{Format: wide.Format, Width: level.Width, Height: level.Height, Mips: 1}
		for z := range max(level.Depth, 1) {
			img := level.Surface(data[h.Offset(mip)+z*level.PlaneBytes():], 0).Image()
			out = append(out, plane.Encode(img, pixel.Linear)...)
		}
	}
	return wide, out, nil
}
