package mask

const (
	// maxLayers is the width of a tile's set of layers. Real masks have up to 20.
	maxLayers = 32
	// maxTileSize bounds a tile's side. Real ones are 14.
	maxTileSize = 254
	// maxTiles bounds the full grid. A mask of 16384 x 16384 has 1.4 million.
	maxTiles = 1 << 21
	// maxUses bounds the cells that all tiles refer to in an import. Twenty full
	// layers of 8192 x 8192 have 6.9 million.
	maxUses = 1 << 23
	// maxCellsAcross is what the ten bits of a cell's column or row can reach.
	maxCellsAcross = 1 << 10
)
