// Package cas decodes and encodes the runs of blocks in which Frostbite stores an asset.
package cas

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kraken"
)

const (
	headerSize = 8
	// BlockSize is how much of an asset goes into each block that Encode writes.
	BlockSize = 64 << 10
	// guard is in every header, and catches most wrong offsets.
	guard = 7
)

type codec byte

const (
	codecStored    codec = 0x00
	codecZlib      codec = 0x02
	codecLZ4       codec = 0x09
	codecZstd      codec = 0x0F
	codecKraken    codec = 0x11
	codecSelkie    codec = 0x15
	codecLeviathan codec = 0x19
)

// decoders fill dst, whose length is the decoded size. An Oodle stream names its own codec.
var decoders = map[codec]func(dst, src []byte) error{
	codecStored:    decodeStored,
	codecZlib:      decodeZlib,
	codecLZ4:       decodeLZ4,
	codecZstd:      decodeZstd,
	codecKraken:    kraken.Decode,
	codecSelkie:    kraken.Decode,
	codecLeviathan: kraken.Decode,
}

type header struct {
	codec            codec
	decoded, payload uint32
}

func parseHeader(data []byte) (header, error) {
	word := binary.BigEndian.Uint64(data)
	h := header{codec: codec(word >> 24 & 0x7F), decoded: uint32(word >> 32 & 0xFFFFFF), payload: uint32(word & 0xFFFFF)}
	switch {
	case word == 0:
	case word>>20&0xF != guard:
		return h, fault.Malformedf("% X is no block header", data[:headerSize])
	case word>>31&1 != 0:
		return h, fault.Unsupportedf("it is encrypted, and xfmount decrypts nothing")
	case word>>56 != 0:
		return h, fault.Unsupportedf("it needs a Zstandard dictionary, which the game keeps encrypted")
	case decoders[h.codec] == nil:
		return h, fault.Unsupportedf("it has the unknown codec %#02x", byte(h.codec))
	case h.codec == codecStored && h.decoded != h.payload, h.payload == 0 && h.decoded != 0:
		return h, fault.Malformedf("%d bytes cannot hold %d", h.payload, h.decoded)
	}
	return h, nil
}

func (h header) put(dst []byte) {
	binary.BigEndian.PutUint64(dst, uint64(h.decoded)<<32|uint64(h.codec)<<24|guard<<20|uint64(h.payload))
}

// Encode appends an asset's stored form to dst: blocks of Kraken, or of the bytes
// themselves where that is no larger. They are the only two kinds that skate. has.
func Encode(dst, asset []byte, level compression.Level) []byte {
	for {
		piece := asset[:min(len(asset), BlockSize)]
		start := len(dst) + headerSize
		dst = append(dst, make([]byte, headerSize)...)
		h := header{codec: codecKraken, decoded: uint32(len(piece))}
		if len(piece) > 0 {
			dst = kraken.Encode(dst, piece, level)
		}
		if len(dst)-start >= len(piece) {
			h.codec, dst = codecStored, append(dst[:start], piece...)
		}
		h.payload = uint32(len(dst) - start)
		h.put(dst[start-headerSize:])
		if asset = asset[len(piece):]; len(asset) == 0 {
			return dst
		}
	}
}

var errWrongSize = errors.New("it does not decode to the size in its header")

func decodeStored(dst, src []byte) error {
	copy(dst, src)
	return nil
}

func decodeZlib(dst, src []byte) error {
	stream, err := zlib.NewReader(bytes.NewReader(src))
	if err != nil {
		return damaged("zlib", err)
	}
	if _, err := io.ReadFull(stream, dst); err != nil {
		return damaged("zlib", err)
	}
	// Reading to the end checks the checksum.
	n, err := io.Copy(io.Discard, io.LimitReader(stream, 1))
	return decodedExactly("zlib", int(n), 0, err)
}

func decodeLZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	return decodedExactly("LZ4", n, len(dst), err)
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func decodeZstd(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	decoded, err := decoder.DecodeAll(src, dst[:0:len(dst)])
	copy(dst, decoded)
	return decodedExactly("Zstandard", len(decoded), len(dst), err)
}

func decodedExactly(codec string, got, want int, err error) error {
	if err == nil && got != want {
		err = errWrongSize
	}
	if err != nil {
		return damaged(codec, err)
	}
	return nil
}

func damaged(codec string, err error) error { return fault.Malformedf("%s: %w", codec, err) }
