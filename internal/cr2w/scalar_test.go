package cr2w

import (
	"testing"

	"pgregory.net/rapid"
)

func TestVLQ(t *testing.T) {
	for value, want := range map[int]string{0: "\x00", -2: "\x82", 63: "\x3F", -64: "\xC0\x01", 8192: "\x40\x80\x01"} {
		if got := appendVLQ(nil, value); string(got) != want {
			t.Errorf("%d is % X, want % X", value, got, want)
		}
	}
	for _, bad := range []string{"", "\x40", "\x40\x80\x80\x80\x80\x01"} {
		if _, size := readVLQ([]byte(bad)); size != 0 {
			t.Errorf("% X was accepted", bad)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Int32().Draw(t, "value")
		encoded := appendVLQ(nil, int(value))
		if got, size := readVLQ(encoded); got != int64(value) || size != len(encoded) {
			t.Fatalf("read %d from %d of % X", got, size, encoded)
		}
	})
}

func TestHashes(t *testing.T) {
	for _, c := range []struct{ got, want uint64 }{
		{HashText(KindName, "CMesh"), 0x277B2AFA4D97FA1B},
		{HashText(KindName, "None"), 0},
		{uint64(nameHash32("CMesh", false)), 0x6AECD0E1},
		{uint64(nameHash32("CMesh", true)), 0x4D97FA1B},
		{HashText(KindNodeRef, "$/#hello;alias/world/12345"), 14998808953798625955},
		{HashText(KindTweakID, "123456789"), 9<<32 | 0xCBF43926},
	} {
		if c.got != c.want {
			t.Errorf("got %X, want %X", c.got, c.want)
		}
	}
}
