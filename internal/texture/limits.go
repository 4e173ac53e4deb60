package texture

const (
	// maxLUTSide bounds a volume that is shown as a Hald image. Real LUTs reach 65.
	maxLUTSide = 129
	// maxAtlasParts bounds the parts of one set of an atlas. Real ones have hundreds.
	maxAtlasParts = 1 << 14
	// maxPartName bounds the bytes of a part's name that go into its file's name.
	maxPartName = 60
)
