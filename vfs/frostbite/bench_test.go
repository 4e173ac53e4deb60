package frostbite

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/internal/fb"
	"xfmount/internal/fb/fbtest"
	"xfmount/internal/yardstick"
	"xfmount/vfs"
	"xfmount/vfs/cyberpunk"
)

func largeName(n int) string {
	return fmt.Sprintf("world/districts/district_%d/block_%d/props_%d/asset_name_%d", n/20_000, n/1000, n/20, n)
}

// writeLargeGame writes a game with skate.'s counts and tiny assets. Half of all bundles are in its first TOC.
func writeLargeGame(dir string) {
	const tocs, bundles = 23, 6056
	const documents, ebxEntries, resources, resourceEntries, chunks, chunkEntries = 185_301, 746_856, 150_000, 428_211, 120_000, 239_810
	data := fbtest.NewData(dir)
	// share adds to a bundle its part of all entries of a kind.
	share := func(assets []fbtest.Asset, bundle, entries int, asset fbtest.Asset, name func(*fbtest.Asset, int)) []fbtest.Asset {
		for i := entries * bundle / bundles; i < entries*(bundle+1)/bundles; i++ {
			name(&asset, i)
			assets = append(assets, asset)
		}
		return assets
	}
	for number, bundle := 0, 0; number < tocs; number++ {
		ebx, resource, chunk := data.EBX("", document("Asset")), data.Resource("", luaType, sound[:100]), data.Chunk(fb.GUID{}, sound[:100])
		var toc fb.TOC
		for ; bundle < bundles/2+bundles/2*number/(tocs-1); bundle++ {
			assets := share(nil, bundle, ebxEntries, ebx, func(a *fbtest.Asset, i int) { a.Name = largeName(i % documents) })
			assets = share(assets, bundle, resourceEntries, resource, func(a *fbtest.Asset, i int) { a.Name = largeName(i % resources) })
			assets = share(assets, bundle, chunkEntries, chunk, func(a *fbtest.Asset, i int) {
				if a.GUID = fbtest.GUID(i % chunks); i < chunks {
					toc.Chunks = append(toc.Chunks, data.ChunkRow(*a))
				}
			})
			toc.Bundles = append(toc.Bundles, data.Bundle(fmt.Sprintf("win32/world/bundles/bundle_%d", bundle), assets...))
		}
		data.WriteTOC(fmt.Sprintf("superbundle_%02d", number), toc)
	}
}

type closingBackend interface {
	vfs.Backend
	io.Closer
}

// firstByte does what a mount does up to a program's first read, apart from speaking to the kernel.
func firstByte(backend closingBackend, path string) {
	defer backend.Close()
	tree := must(vfs.New(backend, vfs.Options{}))
	defer tree.Close()
	must(tree.List("."))
	must(tree.ReadFile(path))
}

func startFrostbite(dir string) {
	firstByte(must(Open([]string{filepath.Join(dir, "skate")}, Options{Home: dir})), largeName(50_000)+".ebx")
}

func BenchmarkTargetFrostbiteStart(b *testing.B) {
	dir := b.TempDir()
	if output, err := exec.Command("go", "run", "-C", corpus.Path(b, "../tools/check"), ".", "game", dir).CombinedOutput(); err != nil {
		b.Fatal(err, string(output))
	}
	startCyberpunk := func() {
		options := cyberpunk.Options{Names: []string{filepath.Join(dir, "names.txt")}, Home: dir}
		firstByte(must(cyberpunk.Open([]string{filepath.Join(dir, "game")}, options)), "base/wide/sound_7.wem")
	}
	writeLargeGame(filepath.Join(dir, "skate"))
	startCyberpunk()
	startFrostbite(dir)
	times := yardstick.Wall(b, func() { startFrostbite(dir) }, startCyberpunk)
	yardstick.AtMost(b, times.Cost(), 2)
	b.ReportMetric(times.Subject.Seconds()*1000, "ms")
}

const childVariable = "XFMOUNT_TEST_FROSTBITE_DIR"

// TestMain lets a benchmark start a game in a process of its own.
func TestMain(m *testing.M) {
	if dir := os.Getenv(childVariable); dir != "" {
		startFrostbite(dir)
		must(os.Stdout.Write(must(os.ReadFile("/proc/self/status"))))
		return
	}
	m.Run()
}

func BenchmarkTargetFrostbiteMemory(b *testing.B) {
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip("this system does not tell a process's peak memory there")
	}
	dir := b.TempDir()
	writeLargeGame(filepath.Join(dir, "skate"))
	start := func() (peakMiB, cpuSeconds float64) {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), childVariable+"="+dir)
		kib := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(child.Output()))[1]
		return must(strconv.ParseFloat(string(kib), 64)) / 1024, (child.ProcessState.UserTime() + child.ProcessState.SystemTime()).Seconds()
	}
	first, cpuSeconds := start()
	var second float64
	for b.Loop() {
		second, _ = start()
	}
	yardstick.AtMost(b, second, 300)
	b.ReportMetric(first, "first-MiB")
	b.ReportMetric(cpuSeconds, "first-cpu-s")
}
