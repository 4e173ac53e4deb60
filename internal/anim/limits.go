package anim

const (
	// maxJoints is what the 13 bits in a key can name. Faces have about 350.
	maxJoints = 1 << 13
	// maxClipKeys bounds the keys of one clip, and maxSetKeys those of all, which may share their bytes.
	maxClipKeys = 8 << 20
	maxSetKeys  = 24 << 20
	// trackKeyCost and channelCost count as that many keys, for the text that they take.
	trackKeyCost = 4
	channelCost  = 16
	// maxBufferBytes bounds all the buffers read for one set.
	maxBufferBytes = 1 << 30
	// maxNameBytes bounds the names of a rig's bones and tracks, and those of a set's clips.
	maxNameBytes = 16 << 20
)
