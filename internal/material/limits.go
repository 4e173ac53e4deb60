package material

const (
	// maxChain bounds the instances between a mesh and a template. Real chains have up to five.
	maxChain = 16
	// maxFiles and maxMemory bound the resources opened for one mesh, and their objects.
	maxFiles  = 4096
	maxMemory = 96 << 20
	// maxValues bounds the values of one material. Real templates have about a hundred.
	maxValues = 1024
	// maxSteps bounds the values looked at for one mesh. One with a thousand hair colours needs 100,000.
	maxSteps = 1 << 21
	// maxJSON bounds a .Material.json. Real ones reach a few megabytes.
	maxJSON = 32 << 20
	// maxPath bounds a path once ArchiveXL's placeholder is filled in.
	maxPath = 1 << 10
)
