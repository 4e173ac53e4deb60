package stack

const (
	// maxFolderDepth bounds the search for TOCs and cas files. Real ones lie up to 8 deep.
	maxFolderDepth = 24
	// maxCopies bounds the entries of a game's bundles together. skate. has 1.4 million.
	maxCopies = 64 << 20
	// A manifest may have manifestAllowance bytes and manifestPerEntry more for each entry. Real ones take about 120.
	manifestAllowance = 64 << 10
	manifestPerEntry  = 4 << 10
	// maxHeldInMemory bounds an asset of the target that stays readable after the target is replaced.
	maxHeldInMemory = 64 << 20
)
