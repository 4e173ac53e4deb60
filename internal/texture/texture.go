// Package texture exports and imports Cyberpunk 2077's textures: .xbm, .cubemap,
// .texarray and .envprobe, and the parts of an .inkatlas.
//
// An .xbm stores its bottom row first. Every picture that goes in or comes out
// here has its top row first; only a DDS keeps the stored order.
package texture

import (
	"image"
	"io"
	"sync"

	"xfmount/internal/cr2w"
	"xfmount/internal/dds"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
)

const (
	bitmapClass = "CBitmapTexture"
	cubeClass   = "CCubeTexture"
	arrayClass  = "CTextureArray"
	probeClass  = "CReflectionProbeDataResource"
)

// Texture is a texture whose header has been read. It is safe for concurrent use.
type Texture struct {
	// Header gives the shape of the data. It counts only the mips that the buffer holds.
	dds.Header
	Settings Settings

	root, blob *cr2w.Value
	reading    sync.Mutex
	buffer     *cr2w.Value
}

// Open reads a resource's header, and leaves its data until that is needed.
func Open(content io.ReaderAt, size int64) (*Texture, error) {
	file, err := cr2w.Open(content, size)
	if err != nil {
		return nil, err
	}
	return FromRoot(file, file.Root())
}

// FromRoot is Open for the root of a file, or of a resource embedded in it.
// The file must not be in other use while the texture reads its data.
func FromRoot(file *cr2w.File, root *cr2w.Value) (*Texture, error) {
	t, err := read(root)
	if file.Err() != nil {
		return nil, file.Err()
	}
	return t, err
}

func blobOf(root *cr2w.Value) (*cr2w.Value, error) {
	switch root.Class() {
	case probeClass:
		return root.At("textureData", "renderResourceBlobPC").Target(), nil
	case bitmapClass, cubeClass, arrayClass:
		if blob := root.At("renderTextureResource", "renderResourceBlobPC").Target(); blob != nil {
			return blob, nil
		}
		return root.Field("renderResourceBlob").Target(), nil
	}
	return nil, fault.Malformedf("the resource is a %s, not a texture", root.Class())
}

func readSettings(setup *cr2w.Value) Settings {
	return Settings{
		Group:       setup.Field("group").Text(colourGroup),
		Compression: setup.Field("compression").Text(uncompressed),
		RawFormat:   setup.Field("rawFormat").Text(trueColour),
		Gamma:       setup.Field("isGamma").Bool(false),
		Mips:        setup.Field("hasMipchain").Bool(true),
		Streamable:  setup.Field("isStreamable").Bool(true),
	}
}

var errNoImage = fault.Unsupportedf("the texture holds no image")

// read trusts only the size, the format and the counts: in real files the tables
// of pitches and offsets are often wrong.
func read(root *cr2w.Value) (*Texture, error) {
	blob, err := blobOf(root)
	if err != nil {
		return nil, err
	}
	t := &Texture{Settings: readSettings(root.Field("setup")), root: root, blob: blob, buffer: blob.Field("textureData")}
	if t.buffer.Kind() != cr2w.KindBuffer {
		return nil, errNoImage
	}
	size, info := blob.At("header", "sizeInfo"), blob.At("header", "textureInfo")
	count := func(v *cr2w.Value) int { return int(min(v.Uint(0), 1<<16)) }
	t.Width, t.Height, t.Depth = count(size.Field("width")), count(size.Field("height")), 1
	t.Slices = max(count(info.Field("sliceCount")), 1)
	switch kind := info.Field("type").Text(""); {
	case kind == "TEXTYPE_3D":
		t.Depth, t.Slices = max(count(size.Field("depth")), 1), 1
	case kind == "TEXTYPE_CUBE" || root.Class() == cubeClass:
		t.Cube, t.Slices = true, max(t.Slices/6, 1)*6
	}
	t.Mips = min(max(count(info.Field("mipCount")), 1), pixel.FullMips(max(t.Width, t.Depth), t.Height))
	if err := t.chooseFormat(); err != nil {
		return nil, err
	}
	t.SRGB, t.Premultiplied = t.Settings.Gamma && dds.HasSRGB(t.Format), t.Settings.Compression == premultiplied
	return t, t.fitMips()
}

// probeFormats is what a probe may hold. It has no setup that would tell.
var probeFormats = []pixel.Format{pixel.RGBA32Float, pixel.RGBA16Float, pixel.RGBA8, pixel.BC6H}

// chooseFormat takes the largest of the possible formats that the buffer has room for.
func (t *Texture) chooseFormat() error {
	formats := t.Settings.formats()
	if t.root.Class() == probeClass {
		formats = probeFormats
	}
	if formats == nil {
		return fault.Unsupportedf("textures stored as %s with %s cannot be decoded", t.Settings.Compression, t.Settings.RawFormat)
	}
	for _, t.Format = range formats {
		if err := t.Check(); err != nil {
			return err
		}
		if t.Size() <= t.StoredSize()/t.Slices {
			break
		}
	}
	return nil
}

// StoredSize is the size of the data, all of which is read to decode any mip.
func (t *Texture) StoredSize() int { return t.buffer.Size() }

// fitMips corrects the count of mips by the size of the buffer.
func (t *Texture) fitMips() error {
	full := t.Chain
	full.Mips = pixel.FullMips(max(t.Width, t.Depth), t.Height)
	if t.Mips > 1 && t.Slices == 1 && full.Size() == t.StoredSize() {
		t.Mips = full.Mips
	}
	for t.Mips > 1 && t.Slices == 1 && t.Size() > t.StoredSize() {
		t.Mips--
	}
	if t.Size() > t.StoredSize()/t.Slices {
		return fault.Malformedf("the texture has %d bytes of data, too few for %d x %d in %s", t.StoredSize(), t.Width, t.Height, t.Format)
	}
	return nil
}

// data reads and decompresses the buffer.
func (t *Texture) data() ([]byte, error) {
	t.reading.Lock()
	defer t.reading.Unlock()
	return t.buffer.Bytes()
}

// firstPlane is data that may end after the largest mip's first plane.
func (t *Texture) firstPlane() ([]byte, error) {
	t.reading.Lock()
	defer t.reading.Unlock()
	return t.buffer.Prefix(t.PlaneBytes())
}

func (t *Texture) flat() bool { return t.Slices == 1 && t.Depth == 1 }

// surface returns a mip of the first slice.
func (t *Texture) surface(mip int) (pixel.Surface, error) {
	data, err := t.data()
	if err != nil {
		return pixel.Surface{}, err
	}
	return t.Surface(data, mip), nil
}

// MipFor returns the smallest mip whose longer side is at least side, or the largest if there is none.
func (t *Texture) MipFor(side int) (mip int) {
	for mip+1 < t.Mips && max(t.Width, t.Height)>>(mip+1) >= side {
		mip++
	}
	return mip
}

// Image decodes MipFor a side, and shrinks it if it is still twice that or more.
// Grey fills red, green and blue. Of several slices it takes the first.
func (t *Texture) Image(side int) (*image.NRGBA, error) {
	s, err := t.surface(t.MipFor(side))
	if err != nil {
		return nil, err
	}
	if factor := max(s.Width, s.Height) / max(side, 1); factor > 1 {
		return s.Shrunk(factor, t.flipped()), nil
	}
	return s.NRGBA(t.flipped()), nil
}

func (t *Texture) flipped() bool { return t.flat() && t.root.Class() == bitmapClass }

// DDS returns the stored data behind a header.
func (t *Texture) DDS() *dds.File { return dds.New(t.Header, t.data) }
