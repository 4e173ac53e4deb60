// Package kark reads and writes Cyberpunk 2077's compressed data: the bytes
// KARK, a 32-bit decoded size, and an Oodle stream.
//
// Containers record a stored size and a decoded size. When the two are equal
// the data is raw, even if it begins with KARK; otherwise it is a frame.
package kark

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"sync"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kraken"
)

// HeaderSize is the size of a frame before its stream.
const HeaderSize = 8

const (
	magic = "KARK"
	// maxAlwaysRaw is the size up to which the game's tools never compress.
	maxAlwaysRaw = 256
)

// IsFrame reports whether data starts like a frame.
func IsFrame(data []byte) bool {
	return len(data) >= HeaderSize && bytes.HasPrefix(data, []byte(magic))
}

// Size returns the decoded size that a frame declares. The header is enough.
func Size(frame []byte) (int, error) {
	if !IsFrame(frame) {
		return 0, fault.Malformedf("compressed data does not start with %s", magic)
	}
	return int(binary.LittleEndian.Uint32(frame[len(magic):])), nil
}

// Decode decodes a frame, unless it declares more than limit bytes.
func Decode(frame []byte, limit int) ([]byte, error) { return decode(nil, frame, limit) }

var checked = sync.Pool{New: func() any { return new([]byte) }}

// Check returns the error that Decode would, and leaves no garbage.
func Check(frame []byte, limit int) error {
	scratch := checked.Get().(*[]byte)
	defer checked.Put(scratch)
	raw, err := decode(*scratch, frame, limit)
	if err == nil {
		*scratch = raw
	}
	return err
}

// decode uses the memory of raw if that is enough.
func decode(raw, frame []byte, limit int) ([]byte, error) {
	size, err := Size(frame)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fault.OverLimitf("compressed data declares %d bytes, more than the limit of %d", size, limit)
	}
	if int64(size) > kraken.MaxDecodedSize(len(frame)-HeaderSize) {
		return nil, fault.Malformedf("%d bytes of compressed data cannot hold the %d that they declare", len(frame), size)
	}
	if raw == nil || cap(raw) < size {
		raw = make([]byte, size)
	}
	if err := DecodeStream(raw[:size], frame[HeaderSize:]); err != nil {
		return nil, err
	}
	return raw[:size], nil
}

// DecodeInto decodes a frame that must declare exactly len(dst) bytes.
func DecodeInto(dst, frame []byte) error {
	size, err := Size(frame)
	if err != nil {
		return err
	}
	if size != len(dst) {
		return fault.Malformedf("compressed data declares %d bytes where %d are expected", size, len(dst))
	}
	return DecodeStream(dst, frame[HeaderSize:])
}

// DecodePrefix returns the first n decoded bytes of a frame, or all if it has
// fewer, without decoding the rest. The frame may end after PrefixBound(n) bytes.
func DecodePrefix(frame []byte, n int) ([]byte, error) {
	size, err := Size(frame)
	if err != nil {
		return nil, err
	}
	return kraken.DecodePrefix(frame[HeaderSize:], size, n)
}

// PrefixBound returns how much of a frame DecodePrefix can need for n bytes.
func PrefixBound(n int) int { return HeaderSize + kraken.PrefixBound(n) }

// DecodeStream decodes a stream with no frame, such as an archive's name
// block. The length of dst is its decoded size.
func DecodeStream(dst, stream []byte) error {
	if codec := registered.Load(); codec != nil && len(dst) > 0 {
		return (*codec).Decode(dst, stream)
	}
	return kraken.Decode(dst, stream)
}

// Encode returns raw as a container stores it: a frame if that is smaller,
// and otherwise raw itself, not a copy.
func Encode(raw []byte, level compression.Level) []byte {
	if len(raw) > maxAlwaysRaw {
		if frame := Frame(raw, level); len(frame) < len(raw) {
			return frame
		}
	}
	return raw
}

// Frame returns raw, which must be under 4 GiB, in a frame even if that is larger.
func Frame(raw []byte, level compression.Level) []byte {
	header := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(raw)))
	if codec := registered.Load(); codec != nil && len(raw) > 0 {
		frame, err := (*codec).Encode(header, raw, level)
		if err == nil {
			return frame
		}
		slog.Warn("compressing with the built-in codec instead", "cause", err)
	}
	return kraken.Encode(header, raw, level)
}

// EncodeStream is Encode without the frame's header, for name blocks.
func EncodeStream(raw []byte, level compression.Level) []byte {
	if frame := Frame(raw, level); len(frame) < len(raw) {
		return frame[HeaderSize:]
	}
	return raw
}
