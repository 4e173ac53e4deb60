package kraken_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kraken"
)

// A rig decodes with and without assembly, from and to fenced memory.
type rig struct{ src, dst, portable []byte }

const rigSize = 4 * chunk

func newRig(t testing.TB) rig {
	return rig{fenced(t, rigSize), fenced(t, rigSize), make([]byte, rigSize)}
}

// decode fails the test unless both ways agree, with the buffers against either fence.
func (r rig) decode(t testing.TB, stream []byte, size int) (raw []byte, err error) {
	raw = r.portable[:size:size]
	err = kraken.DecodePortably(raw, stream)
	if kind := fault.KindOf(err); err != nil && kind != fault.Malformed && kind != fault.Unsupported && kind != fault.OverLimit {
		t.Fatalf("an error of no kind: %v", err)
	}
	for side := range 2 {
		src, dst := r.src[side*(len(r.src)-len(stream)):][:len(stream)], r.dst[side*(len(r.dst)-size):][:size]
		copy(src, stream)
		if fastErr := kraken.Decode(dst, src); (fastErr == nil) != (err == nil) || err == nil && !bytes.Equal(dst, raw) {
			t.Fatalf("assembly (error %v) and portable code (error %v) disagree", fastErr, err)
		}
	}
	return raw, err
}

// invented returns Mermaid and Leviathan streams of every mode.
func invented(leastDistance int, sizes ...int) (all []generatedCase) {
	for _, size := range sizes {
		for seed := range uint64(12) {
			stream, raw := kraken.InventLeviathan(seed, size, leastDistance)
			all = append(all, generatedCase{fmt.Sprint("Leviathan ", seed, size), raw, stream})
		}
		for seed := range uint64(4) {
			stream, raw := kraken.InventMermaid(seed, size)
			all = append(all, generatedCase{fmt.Sprint("Mermaid ", seed, size), raw, stream})
		}
	}
	return all
}

func TestDecode(t *testing.T) {
	rig := newRig(t)
	for _, c := range slices.Concat(cases(), invented(1, 2000, 90_000), invented(8, 2000, 90_000)) {
		if got, err := rig.decode(t, c.stream, len(c.raw)); err != nil || !bytes.Equal(got, c.raw) {
			t.Errorf("%s: wrong bytes, error %v", c.name, err)
		}
	}
}

func TestOozAgreesWithInventedStreams(t *testing.T) {
	checkWithOoz(t, invented(8, 2000, 90_000))
}

// damage changes a few bits of stream, often near an end, where the headers and extra bits are.
func damage(r *rand.Rand, stream []byte) []byte {
	stream = bytes.Clone(stream)
	for range 1 + r.IntN(3) {
		at := r.IntN(min(len(stream), 16<<r.IntN(16)))
		if r.IntN(2) == 0 {
			at = len(stream) - 1 - at
		}
		stream[at] ^= 1 << r.IntN(8)
	}
	return stream
}

func TestDamagedStreams(t *testing.T) {
	rig, r := newRig(t), rand.New(rand.NewPCG(3, 4))
	for _, c := range slices.Concat(cases(), invented(1, 2000, 3000, 9000)) {
		if len(c.raw) > 20_000 {
			continue
		}
		for range 20 {
			_, _ = rig.decode(t, damage(r, c.stream), len(c.raw))
		}
		if _, err := rig.decode(t, c.stream[:r.IntN(len(c.stream))], len(c.raw)); !errors.Is(err, fault.Malformed) {
			t.Errorf("%s cut short: error %v", c.name, err)
		}
	}
}

func TestDecodePrefix(t *testing.T) {
	for _, c := range cases() {
		for _, n := range []int{0, 100, chunk, chunk + 1, 3 * chunk} {
			if len(c.raw) < chunk && n != 100 {
				continue
			}
			enough := c.stream[:min(len(c.stream), kraken.PrefixBound(n))]
			if got, err := kraken.DecodePrefix(enough, len(c.raw), n); err != nil || !bytes.Equal(got, c.raw[:min(n, len(c.raw))]) {
				t.Errorf("%s: wrong prefix of %d bytes, error %v", c.name, n, err)
			}
		}
	}
}

func TestRestartBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	first, second := textures["text"](r, nil, 2*chunk), textures["records"](r, nil, 9000)
	stream := kraken.Encode(kraken.Encode(nil, first, compression.Fast), second, compression.Fast)
	if got, err := newRig(t).decode(t, stream, len(first)+len(second)); err != nil || !bytes.Equal(got, append(first, second...)) {
		t.Errorf("wrong bytes, error %v", err)
	}
}

func unhex(t *testing.T, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRareForms(t *testing.T) {
	for name, c := range map[string]struct{ stream, want string }{
		"checksum":       {"8C86 000005 AABBCC 30018C0001 78", strings.Repeat("x", 100)},
		"stored payload": {"8C06 000002 616263", "abc"},
		"short headers":  {"8C06 00000C 50018C0008 02 800161 B18401 62", "a" + strings.Repeat("b", 99)},
		"one symbol":     {"8C06 000007 20018C0003 005E00", strings.Repeat("x", 100)},
		// Two sources of 50 bytes, taken in pieces of 32, 50 and 18.
		"multi-array": {
			"8C06 000018 50018C0014 82 B0C001 61 B0C001 62 0380 8004 51524100 010090",
			strings.Repeat("a", 32) + strings.Repeat("b", 50) + strings.Repeat("a", 18),
		},
	} {
		got := make([]byte, len(c.want))
		if err := kraken.Decode(got, unhex(t, c.stream)); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, error %v", name, got, err)
		}
	}
}

// nested returns the stream of 1000 bytes whose run-length arrays hold one another.
func nested(depth int) []byte {
	array := []byte{0x30, 0x0F, 0x9C, 0, 1, 0}
	for range depth {
		array = append([]byte{0x30, 0x0F, 0x9C, 0, byte(len(array))}, array...)
	}
	return append([]byte{0x8C, 6, 0, 0, byte(len(array) - 1)}, array...)
}

func TestRefusals(t *testing.T) {
	const opening = "6162636465666768"
	for _, c := range []struct {
		stream []byte
		kind   fault.Kind
		names  string
	}{
		{nil, fault.Malformed, "cut short"},
		{unhex(t, "8D06 07FFFF 00"), fault.Malformed, "block header"},
		{unhex(t, "8C06 0BFFFF 00"), fault.Malformed, "block header"},
		{unhex(t, "8C06 07FFFF 00 00"), fault.Malformed, "left over"},
		{unhex(t, "8C05 07FFFF 00"), fault.Unsupported, "LZNA"},
		{unhex(t, "8C0B 07FFFF 00"), fault.Unsupported, "BitKnit"},
		{unhex(t, "8C06 00000F 88000D"+opening+"8000000000"), fault.Unsupported, "excess"},
		// One match, 9 bytes back from position 8.
		{unhex(t, "8C06 00001A 880018"+opening+"000000 000001C4 00000101 000000 00 80"), fault.Malformed, "outside"},
		// One match at a scaled distance of 7.
		{unhex(t, "8C06 00001A 880018"+opening+"000000 000001C4 80 00000107 000000 80"), fault.Malformed, "distances"},
		{nested(20), fault.OverLimit, "deep"},
	} {
		err := kraken.Decode(make([]byte, 1000), c.stream)
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.names) {
			t.Errorf("%x: error %v, want one that is %s and says %q", c.stream, err, c.kind, c.names)
		}
	}
}

func TestDecodeAllocatesNothing(t *testing.T) {
	raw := mixture(3, 3*chunk)
	all := append(invented(1, 90_000), generatedCase{"Kraken", raw, kraken.Encode(nil, raw, compression.Default)})
	for _, c := range all {
		if n := testing.AllocsPerRun(20, func() { _ = kraken.Decode(c.raw, c.stream) }); n > 0 {
			t.Errorf("%s: %v allocations", c.name, n)
		}
	}
}

func fuzzDecode(f *testing.F, prefix string, seeds []generatedCase) {
	for _, c := range seeds {
		if strings.HasPrefix(c.name, prefix) {
			f.Add(c.stream, uint32(len(c.raw)))
		}
	}
	rig := newRig(f)
	f.Fuzz(func(t *testing.T, stream []byte, declared uint32) {
		stream, size := stream[:min(len(stream), rigSize)], int(declared%rigSize)
		raw, err := rig.decode(t, stream, size)
		prefix, prefixErr := kraken.DecodePrefix(stream, size, 100)
		if err == nil && (prefixErr != nil || !bytes.HasPrefix(raw, prefix)) {
			t.Fatalf("the prefix differs, error %v", prefixErr)
		}
	})
}

func FuzzKraken(f *testing.F) {
	seeds := []generatedCase{{raw: make([]byte, 1000), stream: nested(3)}}
	// Few and small, since each worker encodes them again before it starts.
	for seed := range uint64(60) {
		raw := mixture(seed, 200<<(seed%5))
		seeds = append(seeds, generatedCase{raw: raw, stream: kraken.Encode(nil, raw, compression.Default)})
	}
	fuzzDecode(f, "", seeds)
}

func FuzzMermaid(f *testing.F)   { fuzzDecode(f, "Mermaid", invented(8, 2000, 68_000)) }
func FuzzLeviathan(f *testing.F) { fuzzDecode(f, "Leviathan", invented(1, 1000, 3000)) }
