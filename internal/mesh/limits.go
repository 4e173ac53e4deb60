package mesh

const (
	// The largest real meshes, of hair, have about 500,000 vertices. Chunks may
	// share their bytes, so the size of the buffer bounds none of these.
	maxVertices = 8 << 20
	maxIndices  = 64 << 20
	maxChunks   = 4096
	// maxBufferBytes bounds all the buffers read for one resource.
	maxBufferBytes = 1 << 30
	// maxBones is far above a head's 254.
	maxBones = 1 << 14
	// maxTargetChunks bounds morph targets times chunks; a real maximum is 105 times 23.
	maxTargetChunks = 1 << 15
	maxMorphRows    = 32 << 20
	// maxNameBytes bounds the material and target names, which a GLB repeats for every chunk.
	maxNameBytes = 32 << 20
	// maxInfluenceSets is how many sets of four weights are read from a GLB.
	maxInfluenceSets = 16
	// maxCoincident is how many stored vertices in one place are tried as the origin of a saved one.
	maxCoincident = 64

	// What the format can hold.
	maxChunkVertices = 1<<16 - 1
	maxSkinBones     = 1 << 8
	maxInfluences    = 8
	maxElements      = 32
)
