package jsonexport

const (
	// A document's text, buffers aside, may take baseText plus textPerByte for each
	// byte of the resource, and at most maxText. Real ones reach 562 times their
	// resource, and 87 MB.
	baseText    = 34 << 20
	textPerByte = 1024
	maxText     = 1 << 30

	// maxBuffers bounds the buffers that a document shows, since many values can point at one.
	maxBuffers = 2 << 30

	// maxPlanned bounds the memory of a Lister's plans, and maxOrderings what one plan remembers.
	maxPlanned   = 2 << 20
	maxOrderings = 32
	// deepestDefaultText bounds the depths at which printed defaults are kept.
	// Only graphs go deeper, and they seldom meet a class twice at one depth.
	deepestDefaultText = 32
)
