package kraken

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestVectors(t *testing.T) {
	const dir = "../../../shared/corpus/oodle/"
	table, err := os.ReadFile(dir + "VECTORS.tsv")
	if err != nil {
		t.Skip(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		f := strings.Split(line, "\t")
		if f[1] != "kraken" {
			continue
		}
		src, _ := os.ReadFile(dir + f[0])
		size, _ := strconv.Atoi(f[2])
		dst := make([]byte, size)
		if err := Decode(dst, src); err != nil || fmt.Sprintf("%x", sha256.Sum256(dst)) != f[3] {
			t.Errorf("%s (%s): wrong bytes, error %v", f[0], f[4], err)
		}
	}
}
