package cas

const (
	// MaxSize bounds a decoded asset, whose size a manifest holds in 32 bits.
	MaxSize = 1<<32 - 1
	// maxBlocks bounds the blocks of an asset. MaxSize in the usual blocks makes 65,536.
	maxBlocks = 1 << 18
)
