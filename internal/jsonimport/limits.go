package jsonimport

const (
	// maxProperties bounds the keys of an object. The largest class has some 400.
	maxProperties = 2048
	// maxBits bounds the members of a bitfield's value.
	maxBits = 64
	// maxLikenesses bounds the pairs of changed elements that are weighed against each other in one array.
	maxLikenesses = 128 * 128
	// maxRepeats bounds how many times its own length a document may grow through BufferRefId.
	maxRepeats = 8
	// maxWarnings bounds the warnings about one document.
	maxWarnings = 20
)
