// Package compression holds the one setting that archives, converters and both back ends share:
// how hard to compress.
package compression

// Level says how hard to compress.
type Level int

// The levels. Default is the zero value.
const (
	Default Level = iota // about as small as the game's tools make it
	Fast                 // for output that is soon replaced
	Best                 // a few percent smaller, and many times slower
)
