package cas

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"pgregory.net/rapid"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kraken"
)

// DecodeAll decodes a whole run of blocks.
func DecodeAll(stored []byte) ([]byte, error) {
	r, err := NewReader(bytes.NewReader(stored), int64(len(stored)))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(r, 0, min(r.Size(), 1<<25)))
}

func frame(c codec, decoded int, payload []byte) []byte {
	block := make([]byte, headerSize)
	header{c, uint32(decoded), uint32(len(payload))}.put(block)
	return append(block, payload...)
}

var sample = bytes.Repeat([]byte("kickflip, heelflip, "), 100)

// samplePayloads has sample in each codec that can be written here.
func samplePayloads() map[codec][]byte {
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = w.Write(sample)
	_ = w.Close()
	lz := make([]byte, len(sample))
	n, _ := lz4.CompressBlock(sample, lz, nil)
	encoder, _ := zstd.NewWriter(nil)
	return map[codec][]byte{
		codecStored: sample, codecZlib: deflated.Bytes(), codecLZ4: lz[:n],
		codecZstd: encoder.EncodeAll(sample, nil), codecKraken: kraken.Encode(nil, sample, compression.Fast),
	}
}

func TestCodecsMixInOneAsset(t *testing.T) {
	var stored, want []byte
	for c, payload := range samplePayloads() {
		stored = slices.Concat(stored, frame(c, len(sample), payload), make([]byte, headerSize))
		want = append(want, sample...)
		for _, size := range []int{len(sample) - 1, len(sample) + 1} {
			if _, err := DecodeAll(frame(c, size, payload)); !errors.Is(err, fault.Malformed) {
				t.Errorf("codec %#x with the wrong size %d: %v", c, size, err)
			}
		}
	}
	r, err := NewReader(bytes.NewReader(stored), int64(len(stored)))
	if err == nil {
		err = iotest.TestReader(io.NewSectionReader(r, 0, r.Size()), want)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestEncodedHeaders(t *testing.T) {
	noise := make([]byte, BlockSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for want, asset := range map[uint64][]byte{0x00000000_00700000: nil, 0x00010000_00710000: noise, 0x00000004_00700004: []byte("ebx!")} {
		if got := Encode(nil, asset, compression.Fast); !bytes.Equal(got, append(binary.BigEndian.AppendUint64(nil, want), asset...)) {
			t.Errorf("%d bytes are stored as %d with the header %x", len(asset), len(got), got[:headerSize])
		}
	}
}

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.bytes += len(p)
	return c.ReaderAt.ReadAt(p, offset)
}

func TestRangedReadTouchesOnlyItsBlocks(t *testing.T) {
	payload := samplePayloads()[codecLZ4]
	stored := bytes.Repeat(frame(codecLZ4, len(sample), payload), 10)
	whole := bytes.Repeat(sample, 10)
	rapid.Check(t, func(t *rapid.T) {
		source := &countingReader{ReaderAt: bytes.NewReader(stored)}
		r, _ := NewReader(source, int64(len(stored)))
		start := rapid.IntRange(0, len(whole)-1).Draw(t, "start")
		got := make([]byte, rapid.IntRange(1, len(whole)-start).Draw(t, "length"))
		if _, err := r.ReadAt(got, int64(start)); err != nil || !bytes.Equal(got, whole[start:][:len(got)]) {
			t.Fatal("wrong bytes", err)
		}
		blocks := (start+len(got)-1)/len(sample) - start/len(sample) + 1
		if want := 10*headerSize + blocks*len(payload); source.bytes != want {
			t.Fatalf("read %d stored bytes, want %d", source.bytes, want)
		}
	})
}

func TestRefusedBlocks(t *testing.T) {
	for word, want := range map[uint64]string{
		0x00000001_80700001: "encrypted", 0x01000001_0F700001: "dictionary", 0x00000001_03700001: "codec",
		0x00000001_00600001: "no block header", 0x00000002_00700002: "cut short", 0x00000000_00700000: "cut short",
	} {
		if _, err := DecodeAll(append(binary.BigEndian.AppendUint64(nil, word), 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%016x: got %v, want %q", word, err, want)
		}
	}
}

func FuzzBlocks(f *testing.F) {
	for c, payload := range samplePayloads() {
		f.Add(frame(c, len(sample), payload))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = DecodeAll(data)
		if got, err := DecodeAll(Encode(nil, data, compression.Fast)); err != nil || !bytes.Equal(got, data) {
			t.Fatal("no round trip", err)
		}
	})
}
