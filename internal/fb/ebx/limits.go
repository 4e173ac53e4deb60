package ebx

const (
	// MaxSize bounds a document. The largest real ones have a few MiB.
	MaxSize = 128 << 20
	// maxDepth bounds the nesting of values, since a type can name itself.
	maxDepth = 128
	// The JSON of a document may take jsonAllowance bytes and jsonRatio more for each
	// of the document's, up to maxJSON. Only values that share bytes get near that.
	jsonAllowance = 1 << 20
	jsonRatio     = 256
	maxJSON       = 1 << 30
)
