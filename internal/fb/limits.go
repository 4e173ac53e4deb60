package fb

const (
	// MaxFileSize bounds a layout, a TOC, a region or a manifest. FC 24's largest TOCs have a few MiB.
	MaxFileSize = 256 << 20
	// maxNameLength bounds the name of a bundle or an asset. Real ones stay under 300 bytes.
	maxNameLength = 1024
	// maxDepth bounds the nesting of a DbObject. Real ones reach 6.
	maxDepth = 64
	// maxNodes bounds a DbObject. The metadata of skate.'s largest bundle has about 30,000.
	maxNodes = 2 << 20
	// maxSeed ends the search for a hash table's seed. Real tables need a few thousand at most.
	maxSeed = 1 << 20
)
