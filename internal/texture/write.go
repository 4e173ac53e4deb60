package texture

import (
	"bytes"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
)

// The order in which the game declares properties, for those that have to be added.
var (
	rootOrder  = []string{"cookingPlatform", "width", "height", "depth", "setup", "histBiasMulCoef", "histBiasAddCoef", "renderResourceBlob", "renderTextureResource"}
	setupOrder = []string{"group", "rawFormat", "compression", "isStreamable", "hasMipchain", "isGamma",
		"platformMipBiasPC", "alphaToCoverageThreshold", "platformMipBiasConsole", "allowTextureDowngrade"}
)

const bufferFlags = 0x20000

// New returns an .xbm of a picture. The settings must not be those of a float format.
func New(picture pixel.Image, s Settings, level compression.Level) ([]byte, error) {
	setup := cr2w.Struct("STextureGroupSetup").Set("allowTextureDowngrade", cr2w.Bool(false))
	file := cr2w.New(cr2w.Struct(bitmapClass).Set("cookingPlatform", cr2w.Enum("ECookingPlatform", "PLATFORM_PC")).Set("setup", setup))
	if err := encodeInto(file.Root(), picture, s); err != nil {
		return nil, err
	}
	return file.Save(level)
}

// save returns a patched texture, provided that it reads back. Damage in the original can hide the new image.
func save(file *cr2w.File, level compression.Level) ([]byte, error) {
	resource, err := file.Save(level)
	if err != nil {
		return nil, err
	}
	if _, err := Open(bytes.NewReader(resource), int64(len(resource))); err != nil {
		return nil, fault.Malformedf("the texture is too damaged to take a new image (%w): delete it, and save the picture again to make a new one", err)
	}
	return resource, nil
}

// encodeInto gives a texture a whole new image.
func encodeInto(root *cr2w.Value, picture pixel.Image, s Settings) error {
	formats := s.formats()
	if formats == nil || formats[0].Float() {
		return fault.Unsupportedf("a picture cannot be stored as %s with %s", s.Compression, s.RawFormat)
	}
	chain := pixel.Chain{Format: formats[0], Width: picture.Width(), Height: picture.Height(), Depth: 1, Mips: 1}
	if s.Mips {
		chain.Mips = pixel.FullMips(chain.Width, chain.Height)
	}
	if err := chain.Check(); err != nil {
		return err
	}
	replaceImage(root, s, chain, chain.Encode(picture.Flipped(), s.meaning(chain.Format)))
	return nil
}

// replaceImage stores data of a new shape, with all that describes it.
func replaceImage(root *cr2w.Value, s Settings, chain pixel.Chain, data []byte) {
	s.Mips = chain.Mips > 1
	root.SetInOrder("width", cr2w.Uint32(uint32(chain.Width)), rootOrder)
	root.SetInOrder("height", cr2w.Uint32(uint32(chain.Height)), rootOrder)
	root.SetInOrder("depth", unless(chain.Depth == 1, cr2w.Uint32(uint32(chain.Depth))), rootOrder)
	if root.Field("setup").Kind() != cr2w.KindStruct {
		root.SetInOrder("setup", cr2w.Struct("STextureGroupSetup"), rootOrder)
	}
	writeSettings(root.Field("setup"), s)

	blob, _ := blobOf(root)
	if blob.Field("textureData").Kind() != cr2w.KindBuffer {
		blob = cr2w.Struct("rendRenderTextureBlobPC").Set("textureData", cr2w.DeferredBuffer(nil, bufferFlags))
		resource := cr2w.Struct("rendRenderTextureResource").Set("renderResourceBlobPC", cr2w.Handle("IRenderResourceBlob", blob))
		root.SetInOrder("renderTextureResource", resource, rootOrder)
	}
	blob.SetInOrder("header", describe(chain), []string{"header", "textureData"})
	blob.Field("textureData").SetBytes(data)
}

// unless omits a property that has its default, as the game's tools do.
func unless(isDefault bool, v *cr2w.Value) *cr2w.Value {
	if isDefault {
		return nil
	}
	return v
}

// writeSettings changes what differs, and clears the biases: the root's size is the stored one now.
func writeSettings(setup *cr2w.Value, s Settings) {
	old, defaults := readSettings(setup), readSettings(nil)
	enum := func(name, enum, was, member, fallback string) {
		if member != was {
			setup.SetInOrder(name, unless(member == fallback, cr2w.Enum(enum, member)), setupOrder)
		}
	}
	flag := func(name string, was, value, fallback bool) {
		if value != was {
			setup.SetInOrder(name, unless(value == fallback, cr2w.Bool(value)), setupOrder)
		}
	}
	enum("group", "GpuWrapApieTextureGroup", old.Group, s.Group, defaults.Group)
	enum("rawFormat", "ETextureRawFormat", old.RawFormat, s.RawFormat, defaults.RawFormat)
	enum("compression", "ETextureCompression", old.Compression, s.Compression, defaults.Compression)
	flag("isStreamable", old.Streamable, s.Streamable, defaults.Streamable)
	flag("hasMipchain", old.Mips, s.Mips, defaults.Mips)
	flag("isGamma", old.Gamma, s.Gamma, defaults.Gamma)
	setup.Remove("platformMipBiasPC")
	setup.Remove("platformMipBiasConsole")
}

// describe makes a blob's header. An old one's histogram is left behind with its image.
func describe(chain pixel.Chain) *cr2w.Value {
	u32 := func(n int) *cr2w.Value { return unless(n == 0, cr2w.Uint32(uint32(n))) }
	mips := cr2w.Array("rendRenderTextureBlobMipMapInfo")
	for i := range chain.Mips {
		mip := chain.From(i)
		mips.Append(cr2w.Struct("rendRenderTextureBlobMipMapInfo").
			Set("layout", cr2w.Struct("rendRenderTextureBlobMemoryLayout").
				Set("rowPitch", u32(mip.Format.RowBytes(mip.Width))).Set("slicePitch", u32(mip.PlaneBytes()))).
			Set("placement", cr2w.Struct("rendRenderTextureBlobPlacement").
				Set("offset", u32(chain.Offset(i))).Set("size", u32(mip.Offset(1)))))
	}
	flat := chain.Depth == 1
	return cr2w.Struct("rendRenderTextureBlobHeader").
		Set("version", cr2w.Uint32(2)).
		Set("sizeInfo", cr2w.Struct("rendRenderTextureBlobSizeInfo").
			Set("width", cr2w.Uint16(uint16(chain.Width))).
			Set("height", cr2w.Uint16(uint16(chain.Height))).
			Set("depth", unless(flat, cr2w.Uint16(uint16(chain.Depth))))).
		Set("textureInfo", cr2w.Struct("rendRenderTextureBlobTextureInfo").
			Set("type", unless(flat, cr2w.Enum("GpuWrapApieTextureType", "TEXTYPE_3D"))).
			Set("textureDataSize", u32(chain.Size())).
			Set("sliceSize", u32(chain.Size())).
			Set("dataAlignment", cr2w.Uint32(8)).
			Set("sliceCount", cr2w.Uint16(1)).
			Set("mipCount", cr2w.Uint8(uint8(chain.Mips)))).
		Set("mipMapInfo", mips).
		Set("flags", cr2w.Uint32(1))
}
