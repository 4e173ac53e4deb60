package kark

import (
	"bytes"
	"fmt"
	"sync/atomic"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kraken"
)

// A Codec can take the place of the built-in one. It is used concurrently, and
// never for empty data.
type Codec interface {
	// Decode fills dst, whose length is the decoded size.
	Decode(dst, stream []byte) error
	// Encode appends a Kraken stream of raw to dst.
	Encode(dst, raw []byte, level compression.Level) ([]byte, error)
}

var registered atomic.Pointer[Codec]

// Register makes the whole process use codec, or the built-in one again if it
// is nil. DecodePrefix always uses the built-in one.
func Register(codec Codec) {
	if codec == nil {
		registered.Store(nil)
		return
	}
	registered.Store(&codec)
}

// Compare returns a Codec that decodes each stream with both the game's codec
// and the built-in one, and fails unless they agree. With it registered, reading
// an archive that xfmount packed proves that the game can read it too.
func Compare(game Codec) Codec { return comparison{game} }

type comparison struct{ Codec }

func (c comparison) Decode(dst, stream []byte) error {
	ours := make([]byte, len(dst))
	ourErr, gameErr := kraken.Decode(ours, stream), c.Codec.Decode(dst, stream)
	switch {
	case ourErr != nil && gameErr != nil:
		return ourErr
	case gameErr != nil:
		return fmt.Errorf("only the built-in codec reads this data: %w", gameErr)
	case ourErr != nil:
		return fmt.Errorf("only the game's codec reads this data: %w", ourErr)
	case !bytes.Equal(dst, ours):
		return fault.Malformedf("the game's codec and the built-in one decode this data differently")
	}
	return nil
}
