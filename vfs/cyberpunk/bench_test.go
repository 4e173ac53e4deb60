package cyberpunk

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xfmount/archive"
	"xfmount/internal/yardstick"
	"xfmount/names"
	"xfmount/vfs"
)

// text compresses about as well as a resource's body does.
func text(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for len(data) < size {
		data = fmt.Appendf(data, "property_%d = %d;", random.IntN(50), random.IntN(5000))
	}
	return data[:size]
}

// packer returns a function that packs count new resources of one content.
func packer(b *testing.B, count int, content []byte) func() {
	changes := make([]vfs.Change, count)
	for i := range changes {
		changes[i] = vfs.Change{Path: fmt.Sprintf("mod/%d/%d.ent", i/25, i), Content: bytes.NewReader(content)}
	}
	options := Options{Home: b.TempDir(), Out: temp(b, "mod.archive")}
	return func() {
		mod := open(b, options)
		pack(b, mod, changes...)
		check(b, mod.Close())
		check(b, os.Remove(options.Out))
	}
}

func BenchmarkTargetPackTenTimesTheEntries(b *testing.B) {
	times := yardstick.OneCore(b, packer(b, 20_000, text(1000)), packer(b, 2000, text(1000)))
	yardstick.AtMost(b, times.Cost(), 12)
}

// The yardstick is the same ranges of the archive, read from a file that is kept open.
func BenchmarkTargetReadRange(b *testing.B) {
	const size, part = 32 << 20, 128 << 10
	mod := writeArchive(b, temp(b, "mod.archive"), files{"film.bk2": strings.Repeat("x", size)})
	content, err := open(b, Options{}, mod).Open("film.bk2")
	check(b, err)
	file, err := os.Open(mod)
	check(b, err)
	defer file.Close()
	buffer := make([]byte, part)
	reader := func(readAt func([]byte, int64) (int, error)) func() {
		return func() {
			for offset := int64(0); offset < size; offset += part {
				_, err := readAt(buffer, offset)
				check(b, err)
			}
		}
	}
	yardstick.AtLeast(b, yardstick.OneCore(b, reader(content.ReadAt), reader(file.ReadAt)).Speed(), 0.8)
}

// The yardstick is a folder on the local disk that has the same names.
func BenchmarkListWideFolder(b *testing.B) {
	const count = 80_000
	dir, list := b.TempDir(), []string{}
	var w archive.Writer
	for i := range count {
		name := fmt.Sprintf("sound_%d.dat", i)
		check(b, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
		list = append(list, `base\wide\`+name)
		w.Add(archive.Resource{Hash: names.Hash(list[i]), Content: bytes.NewReader(nil)})
	}
	root := writeGame(b, map[string]files{"mod/m": numbered(100)})
	writeWith(b, filepath.Join(root, "archive/pc/content/basegame_1.archive"), &w)
	game := open(b, Options{Names: []string{writeFile(b, temp(b, "names.txt"), strings.Join(list, "\n"))}}, root)
	ours := func() {
		if entries, _ := game.List("base/wide"); len(entries) != count {
			b.Fatalf("%d files are listed", len(entries))
		}
	}
	times := yardstick.OneCore(b, ours, func() {
		_, err := os.ReadDir(dir)
		check(b, err)
	})
	yardstick.AtMost(b, times.Cost(), 1)
	b.ReportMetric(testing.AllocsPerRun(1, ours), "allocs/listing")
}
