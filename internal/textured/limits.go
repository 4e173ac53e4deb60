package textured

const (
	// maxSide is the side of the pictures of a mesh with one material. With more it is halved,
	// and again for as long as all materials together would have more than sharedTexels.
	maxSide      = 2048
	minSide      = 128
	sharedTexels = 12 << 20
	// variantSide bounds the pictures that only further appearances use.
	variantSide = 512
	// maxTileSide bounds one repeat of a layer, and maxLayers is what the game draws.
	maxTileSide = 512
	maxLayers   = 20
	// maxMaskSide bounds the layers of a mask, which are all held at once. A bake may be twice that.
	maxMaskSide = 1024

	// No further appearance is added once there are maxVariants, their own pictures
	// take variantBytes, or variantWork is done.
	maxVariants  = 64
	variantBytes = 16 << 20
	variantWork  = 56 << 20
	// Past maxWork or maxPictureBytes even the first appearance gets stand-ins. The unit
	// of work is the time it takes to paint and compress a texel, so this is under ten seconds of one core.
	maxWork         = 80 << 20
	maxPictureBytes = 80 << 20
	// maxMaterials bounds the materials of all appearances, and maxStops those of a gradient.
	maxMaterials = 4096
	maxStops     = 256
	// maxOverrides bounds a layer template's list of named values. Real ones have hundreds.
	maxOverrides = 4096

	// maxStoredBytes bounds the data of one texture or mask: 8192 x 8192 in BC7 with mips has 86 MiB.
	maxStoredBytes = 96 << 20
	maxMaskTexels  = 8192 * 8192
	// keptBytes is how much of the decoded textures is kept for the next material.
	keptBytes = 16 << 20
)

// How many of each make a unit of work.
const (
	bytesRead     = 32
	texelsDecoded = 4
	maskTexels    = 32
	layerTexels   = 8
)
