package kraken_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"xfmount/compression"
	"xfmount/internal/kraken"
	"xfmount/internal/yardstick"
)

func bodies(b *testing.B) []sample {
	return slices.DeleteFunc(segments(b), func(s sample) bool { return !s.body })
}

func decodeAll(b *testing.B, samples []sample) (raws [][]byte) {
	for _, s := range samples {
		raws = append(raws, s.decode(b))
	}
	return raws
}

func encodedSize(raws [][]byte, level compression.Level) (size int) {
	var stream []byte
	for _, raw := range raws {
		stream = kraken.Encode(stream[:0], raw, level)
		size += len(stream)
	}
	return size
}

// newZstd leaves out zstd's checksum, since Kraken has none.
func newZstd(b *testing.B) *zstd.Encoder {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	if err != nil {
		b.Fatal(err)
	}
	return encoder
}

// decoding returns a function that decodes every sample.
func decoding(b *testing.B, samples []sample) func() {
	out := make([]byte, slices.MaxFunc(samples, func(x, y sample) int { return x.size - y.size }).size)
	return func() {
		for _, s := range samples {
			if err := kraken.Decode(out[:s.size], s.stream); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkTargetKrakenDecode gives the speed on the mods' segments, over
// zstd's on its own default encoding of the same content.
func BenchmarkTargetKrakenDecode(b *testing.B) {
	samples, encoder := segments(b), newZstd(b)
	var frames [][]byte
	for _, s := range samples {
		frames = append(frames, encoder.EncodeAll(s.decode(b), nil))
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		b.Fatal(err)
	}
	defer decoder.Close()
	var out []byte
	times := yardstick.OneCore(b, decoding(b, samples), func() {
		for _, frame := range frames {
			if out, err = decoder.DecodeAll(frame, out[:0]); err != nil {
				b.Fatal(err)
			}
		}
	})
	yardstick.AtLeast(b, times.Speed(), 0.85)
}

// BenchmarkTargetLeviathanDecode gives the speed on the vectors that Oodle's own
// encoder wrote, over our Kraken's on the same content.
func BenchmarkTargetLeviathanDecode(b *testing.B) {
	var leviathan, twins []sample
	for _, v := range vectors(b) {
		if v.codec == "leviathan" && !strings.HasPrefix(v.name, "gen-") {
			leviathan = append(leviathan, v)
			twins = append(twins, sample{stream: kraken.Encode(nil, v.decode(b), compression.Best), size: v.size})
		}
	}
	yardstick.AtLeast(b, yardstick.OneCore(b, decoding(b, leviathan), decoding(b, twins)).Speed(), 0.5)
}

// BenchmarkTargetKrakenEncode gives the default level's speed on the mods'
// resource bodies, over that of zstd's default level.
func BenchmarkTargetKrakenEncode(b *testing.B) {
	raws, encoder := decodeAll(b, bodies(b)), newZstd(b)
	var frame []byte
	times := yardstick.OneCore(b, func() { encodedSize(raws, compression.Default) }, func() {
		for _, raw := range raws {
			frame = encoder.EncodeAll(raw, frame[:0])
		}
	})
	yardstick.AtLeast(b, times.Speed(), 0.25)
}

// BenchmarkTargetKrakenSize gives the default level's size of the bodies, over
// their size in their authors' archives.
func BenchmarkTargetKrakenSize(b *testing.B) {
	samples := bodies(b)
	raws, stored, size := decodeAll(b, samples), 0, 0
	for _, s := range samples {
		stored += len(s.stream)
	}
	for b.Loop() {
		size = encodedSize(raws, compression.Default)
	}
	yardstick.AtMost(b, float64(size)/float64(stored), 1.01)
}

// BenchmarkTargetKrakenBestSize gives the best level's size of every eighth body, over the default's.
func BenchmarkTargetKrakenBestSize(b *testing.B) {
	var raws [][]byte
	for eight := range slices.Chunk(bodies(b), 8) {
		raws = append(raws, eight[0].decode(b))
	}
	size := 0
	for b.Loop() {
		size = encodedSize(raws, compression.Best)
	}
	yardstick.AtMost(b, float64(size)/float64(encodedSize(raws, compression.Default)), 0.97)
}

// BenchmarkTargetKrakenTenTimes gives the time for the mods' bodies as one stream of 20 MiB, over that for the same bytes as ten.
func BenchmarkTargetKrakenTenTimes(b *testing.B) {
	const size = 2 << 20
	all := slices.Concat(decodeAll(b, bodies(b))...)[:10*size]
	one, ten := [][]byte{all}, slices.Collect(slices.Chunk(all, size))
	b.Run("encode", func(b *testing.B) {
		times := yardstick.OneCore(b, func() { encodedSize(one, compression.Default) }, func() { encodedSize(ten, compression.Default) })
		yardstick.AtMost(b, times.Cost(), 1.3)
	})
	b.Run("decode", func(b *testing.B) {
		encoded := func(raws [][]byte) (samples []sample) {
			for _, raw := range raws {
				samples = append(samples, sample{stream: kraken.Encode(nil, raw, compression.Default), size: len(raw)})
			}
			return samples
		}
		yardstick.AtMost(b, yardstick.OneCore(b, decoding(b, encoded(one)), decoding(b, encoded(ten))).Cost(), 1.3)
	})
}

// BenchmarkEncodeTexture encodes what a 2048 x 2048 BC7 texture is like: blocks
// of 16 bytes, of which only the first few are at all predictable.
func BenchmarkEncodeTexture(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	raw := textures["noise"](r, nil, 2048*2048*4/3)
	for i := 0; i+16 <= len(raw); i += 16 {
		raw[i], raw[i+1], raw[i+2] = 0x40, raw[i+1]&0x0F, raw[i+2]&0x71
	}
	for name, level := range map[string]compression.Level{"fast": compression.Fast, "default": compression.Default} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(raw)))
			for b.Loop() {
				b.ReportMetric(float64(encodedSize([][]byte{raw}, level))/float64(len(raw)), "of-raw")
			}
		})
	}
}
