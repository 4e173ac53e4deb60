package kark

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kraken"
)

var text = bytes.Repeat([]byte("base\\characters\\head.mesh\r\n"), 12_000)

func TestRoundTrip(t *testing.T) {
	frame := Encode(text, compression.Default)
	if got, err := Decode(frame, len(text)); err != nil || !bytes.Equal(got, text) || len(frame) > len(text)/100 {
		t.Errorf("Decode of %d bytes: wrong bytes, error %v", len(frame), err)
	}
	got := make([]byte, len(text))
	if err := DecodeInto(got, frame); err != nil || !bytes.Equal(got, text) {
		t.Errorf("DecodeInto: wrong bytes, error %v", err)
	}
	clear(got)
	if err := DecodeStream(got, EncodeStream(text, compression.Fast)); err != nil || !bytes.Equal(got, text) {
		t.Errorf("DecodeStream: wrong bytes, error %v", err)
	}
	if got, err := DecodePrefix(frame, 40); err != nil || !bytes.Equal(got, text[:40]) {
		t.Errorf("DecodePrefix: got %q, error %v", got, err)
	}
}

func TestRawUnlessSmaller(t *testing.T) {
	noise := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, raw := range [][]byte{nil, make([]byte, maxAlwaysRaw), noise} {
		if !bytes.Equal(Encode(raw, compression.Default), raw) {
			t.Errorf("%d bytes are not stored raw", len(raw))
		}
		frame := Frame(raw, compression.Default)
		if got, err := DecodePrefix(frame[:min(len(frame), PrefixBound(9))], 9); err != nil || !bytes.Equal(got, raw[:min(9, len(raw))]) {
			t.Errorf("a frame of %d bytes starts with %q, error %v", len(raw), got, err)
		}
	}
	if !bytes.Equal(EncodeStream(noise, compression.Default), noise) {
		t.Error("noise became a stream")
	}
}

func TestRefusals(t *testing.T) {
	frame := Encode(text, compression.Fast)
	for name, c := range map[string]struct {
		frame []byte
		limit int
		want  fault.Kind
	}{
		"no frame":         {text, len(text), fault.Malformed},
		"half a header":    {frame[:6], len(text), fault.Malformed},
		"cut short":        {frame[:len(frame)-1], len(text), fault.Malformed},
		"over the limit":   {frame, len(text) - 1, fault.OverLimit},
		"impossibly large": {[]byte("KARK\x00\x00\x00\x40\x8C\x06\x07\xFF\xFF\x00"), 1 << 30, fault.Malformed},
	} {
		if _, err := Decode(c.frame, c.limit); !errors.Is(err, c.want) {
			t.Errorf("%s: error %v, want %s", name, err, c.want)
		}
	}
	if err := DecodeInto(make([]byte, 5), frame); !errors.Is(err, fault.Malformed) {
		t.Errorf("another size than expected: error %v", err)
	}
}

// constantCodec decodes everything to one byte.
type constantCodec struct {
	value byte
	err   error
}

func (c constantCodec) Decode(dst, _ []byte) error {
	copy(dst, bytes.Repeat([]byte{c.value}, len(dst)))
	return c.err
}

func (c constantCodec) Encode(dst, _ []byte, _ compression.Level) ([]byte, error) {
	return append(dst, c.value), c.err
}

func TestRegister(t *testing.T) {
	defer Register(nil)
	builtIn := Encode(text, compression.Fast)
	Register(constantCodec{value: 'x'})
	if got := Encode(text, compression.Fast); string(got[HeaderSize:]) != "x" {
		t.Error("Encode does not use the codec")
	}
	if got, err := Decode(builtIn, len(text)); err != nil || got[0] != 'x' {
		t.Errorf("Decode does not use the codec, error %v", err)
	}
	Register(constantCodec{err: errors.New("the file is gone")})
	if !bytes.Equal(Encode(text, compression.Fast), builtIn) {
		t.Error("Encode does not fall back on the built-in codec")
	}
}

func TestCompare(t *testing.T) {
	sound, refusal := kraken.Encode(nil, make([]byte, 500), compression.Fast), errors.New("refused")
	for _, c := range []struct {
		game   constantCodec
		stream []byte
		want   string
	}{
		{constantCodec{}, sound, ""},
		{constantCodec{value: 1}, sound, "differently"},
		{constantCodec{err: refusal}, sound, "only the built-in codec"},
		{constantCodec{}, sound[:3], "only the game's codec"},
		{constantCodec{err: refusal}, sound[:3], "damaged"},
	} {
		err := Compare(c.game).Decode(make([]byte, 500), c.stream)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v, want %q", err, c.want)
		}
	}
}
