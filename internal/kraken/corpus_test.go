package kraken_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/corpus"
	"xfmount/internal/kraken"
)

// A sample is a real stream.
type sample struct {
	name   string
	stream []byte
	size   int
	codec  string // of a vector
	digest string // of a vector
	body   bool   // a segment that is a resource's first
}

func (s sample) decode(t testing.TB) []byte {
	raw := make([]byte, s.size)
	if err := kraken.Decode(raw, s.stream); err != nil {
		t.Fatalf("%s: %v", s.name, err)
	}
	return raw
}

func vectors(t testing.TB) (all []sample) {
	table := strings.TrimSpace(string(corpus.ReadFile(t, "oodle/VECTORS.tsv")))
	for _, line := range strings.Split(table, "\n")[1:] {
		fields := strings.Split(line, "\t")
		size, err := strconv.Atoi(fields[2])
		if err != nil {
			t.Fatal(err)
		}
		stream := corpus.ReadFile(t, "oodle/"+fields[0])
		all = append(all, sample{name: fields[0], stream: stream, size: size, codec: fields[1], digest: fields[3]})
	}
	return all
}

// segments returns each distinct compressed segment of the mods as its author
// stored it, which package archive has no reason to show.
func segments(t testing.TB) (all []sample) {
	const indexHeaderSize, entrySize, segmentSize, frameSize = 28, 56, 16, 8
	u32 := func(b []byte, at int) int { return int(binary.LittleEndian.Uint32(b[at:])) }
	seen := map[string]bool{}
	for _, mod := range corpus.Archives(t) {
		file, err := os.ReadFile(mod.File)
		if err != nil {
			t.Fatal(err)
		}
		index := file[u32(file, 8):]
		entries := index[indexHeaderSize:][:u32(index, 16)*entrySize]
		bodies := map[int]bool{}
		for at := 0; at < len(entries); at += entrySize {
			bodies[u32(entries, at+20)] = true
		}
		for i := range u32(index, 20) {
			segment := index[indexHeaderSize+len(entries)+i*segmentSize:]
			stored, size := file[u32(segment, 0):][:u32(segment, 8)], u32(segment, 12)
			if len(stored) != size && !seen[string(stored)] {
				seen[string(stored)] = true
				name := fmt.Sprintf("%s segment %d", mod.Name, i)
				all = append(all, sample{name: name, stream: stored[frameSize:], size: size, body: bodies[i]})
			}
		}
	}
	return all
}

func TestVectors(t *testing.T) {
	for _, vector := range vectors(t) {
		raw := vector.decode(t)
		if got := fmt.Sprintf("%x", sha256.Sum256(raw)); got != vector.digest {
			t.Errorf("%s decodes to other bytes", vector.name)
		}
		portable := make([]byte, len(raw))
		if err := kraken.DecodePortably(portable, vector.stream); err != nil || !bytes.Equal(portable, raw) {
			t.Errorf("%s: portable code gives other bytes, error %v", vector.name, err)
		}
		for _, n := range []int{1, 200_000} {
			enough := vector.stream[:min(len(vector.stream), kraken.PrefixBound(n))]
			if got, err := kraken.DecodePrefix(enough, vector.size, n); err != nil || !bytes.Equal(got, raw[:min(n, len(raw))]) {
				t.Errorf("%s: wrong prefix of %d bytes, error %v", vector.name, n, err)
			}
		}
	}
}

func TestDamagedVectors(t *testing.T) {
	rig, r := newRig(t), rand.New(rand.NewPCG(1, 1))
	for _, vector := range vectors(t) {
		if vector.size > rigSize {
			continue
		}
		for range min(500_000/vector.size+2, 200) {
			_, _ = rig.decode(t, damage(r, vector.stream), vector.size)
		}
	}
}

func TestEncodeRealSegments(t *testing.T) {
	for i, segment := range segments(t) {
		if i%11 != 0 {
			continue
		}
		raw := segment.decode(t)
		for _, level := range levels {
			if level == compression.Best && len(raw) > 20_000 {
				continue
			}
			if err := kraken.CheckStrict(kraken.Encode(nil, raw, level), raw); err != nil {
				t.Fatalf("%s at level %d: %v", segment.name, level, err)
			}
		}
	}
}
