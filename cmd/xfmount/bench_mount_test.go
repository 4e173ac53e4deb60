//go:build linux && !cgofuse

package main

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"xfmount/internal/corpus"
	"xfmount/internal/pixel/pixeltest"
	"xfmount/internal/yardstick"
)

// memoryServerVariable makes the test binary a plain go-fuse server. It holds the mount point.
const memoryServerVariable = "XFMOUNT_TEST_MEMORY_SERVER"

const largeName = "large.bk2"

func init() {
	if point := os.Getenv(memoryServerVariable); point != "" {
		if err := serveFromMemory(point); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
}

// largeFile stands for a video or the buffers of a texture, which an archive holds as they are.
func largeFile() []byte {
	data := make([]byte, 256*mebibyte)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}

func serveFromMemory(point string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	root, file := new(gofs.Inode), &gofs.MemRegularFile{Data: largeFile()}
	served, err := gofs.Mount(point, root, &gofs.Options{
		MountOptions: fuse.MountOptions{DirectMount: true},
		OnAdd: func(ctx context.Context) {
			root.AddChild(largeName, root.NewPersistentInode(ctx, file, gofs.StableAttr{}), false)
		},
	})
	if err != nil {
		return err
	}
	<-ctx.Done()
	return served.Unmount()
}

// BenchmarkTargetMountColdRead compares with a go-fuse server that holds the file in memory.
func BenchmarkTargetMountColdRead(b *testing.B) {
	mod, buffer := packFiles(b, map[string][]byte{largeName: largeFile()}), make([]byte, mebibyte)
	self, err := os.Executable()
	check(b, err)
	read := func(s *server) time.Duration {
		defer s.stop()
		began := time.Now()
		check(b, readThrough(s.path(largeName), buffer))
		return time.Since(began)
	}
	speed := medianSpeed(b, 25, func() time.Duration { return read(mountWith(b, b.TempDir(), mod)) }, func() time.Duration {
		point, cmd := b.TempDir(), exec.Command(self)
		cmd.Env = append(os.Environ(), memoryServerVariable+"="+point)
		return read(startServer(b, cmd, point, largeName))
	})
	yardstick.AtLeast(b, speed, 0.9)
}

// BenchmarkTargetMountCopy compares cp -r of every fifth mod of the corpus with extracting the same files.
func BenchmarkTargetMountCopy(b *testing.B) {
	const kinds = "raw,json,png,glb"
	mods, out := corpus.Archives(b), filepath.Join(b.TempDir(), "out")
	eachMod := func(work func(mod string) time.Duration) func() time.Duration {
		return func() (total time.Duration) {
			for i := 0; i < len(mods); i += 5 {
				check(b, os.RemoveAll(out))
				total += work(mods[i].File)
			}
			return total
		}
	}
	times := bestOf(b, 5, eachMod(func(mod string) time.Duration {
		s := mountWith(b, b.TempDir(), "--read-only", "--show", kinds, mod)
		defer s.stop()
		return timed(b, exec.Command("cp", "-r", s.point, out))
	}), eachMod(func(mod string) time.Duration {
		return timed(b, xfmount(b.TempDir(), "extract", mod, "--as", kinds, "-o", out))
	}))
	yardstick.AtMost(b, times.Cost(), 1.3)
}

// BenchmarkTargetSmallMod mounts the demo's mod with nothing remembered.
func BenchmarkTargetSmallMod(b *testing.B) {
	mod := filepath.Join(b.TempDir(), "mod.archive")
	outputOf(b, xfmount(b.TempDir(), "demo", "-o", mod))
	b.Run("ms", func(b *testing.B) {
		quickest := patience
		for b.Loop() {
			for range 5 {
				s := mountWith(b, b.TempDir(), mod)
				quickest = min(quickest, s.startUp)
				s.stop()
			}
		}
		yardstick.AtMost(b, quickest.Seconds()*1000, 100)
	})
	b.Run("MiB", func(b *testing.B) {
		reportPeak(b, 0, 40, func(s *server) { outputOf(b, exec.Command("ls", "-lR", s.point)) }, mod)
	})
}

// BenchmarkTargetSmallEdit times a painted square from its save into a mount to the end of the pack.
func BenchmarkTargetSmallEdit(b *testing.B) {
	encode := func(picture image.Image) []byte {
		var file bytes.Buffer
		check(b, png.Encode(&file, picture))
		return file.Bytes()
	}
	photo := pixeltest.Photo(2048, 2048)
	original, err := os.ReadFile(packFiles(b, map[string][]byte{"a.png": encode(photo)}))
	check(b, err)
	var edited []byte
	times := bestOf(b, 3, func() time.Duration {
		mod := filepath.Join(b.TempDir(), "mod.archive")
		check(b, os.WriteFile(mod, original, 0o666))
		s := mountWith(b, b.TempDir(), mod)
		served, err := os.ReadFile(s.path("a.png"))
		if check(b, err); edited == nil {
			picture, err := png.Decode(bytes.NewReader(served))
			check(b, err)
			draw.Draw(picture.(draw.Image), image.Rect(501, 702, 565, 766), image.NewUniform(color.White), image.Point{}, draw.Src)
			edited = encode(picture)
		}
		began := time.Now()
		check(b, os.WriteFile(s.path("a.png"), edited, 0o666))
		s.stop()
		took := time.Since(began)
		if packed, err := os.ReadFile(mod); err != nil || bytes.Equal(packed, original) {
			b.Fatal("the edit was not packed:", err)
		}
		return took
	}, func() time.Duration {
		began := time.Now()
		encode(photo)
		return time.Since(began)
	})
	yardstick.AtMost(b, times.Cost(), 0.25)
}

// BenchmarkTargetWholeGame mounts a generated installation of real size, from its saved index.
func BenchmarkTargetWholeGame(b *testing.B) {
	home, dir := b.TempDir(), b.TempDir()
	outputOf(b, exec.Command("go", "run", "-C", corpus.Path(b, "../tools/check"), ".", "game", dir))
	args := []string{"--names", filepath.Join(dir, "names.txt"), filepath.Join(dir, "game")}
	mountWith(b, home, args...).stop()
	b.Run("wide-folder", func(b *testing.B) {
		list := func(dir string) []os.DirEntry {
			entries, err := os.ReadDir(dir)
			check(b, err)
			return entries
		}
		wide, local := mountWith(b, home, args...).path("base/wide"), b.TempDir()
		for _, entry := range list(wide) {
			check(b, os.WriteFile(filepath.Join(local, entry.Name()), nil, 0o666))
		}
		yardstick.AtMost(b, yardstick.Wall(b, func() { list(wide) }, func() { list(local) }).Cost(), 5)
	})
	b.Run("walk", func(b *testing.B) {
		s := mountWith(b, home, args...)
		for b.Loop() {
			outputOf(b, exec.Command("du", "-s", s.point))
		}
		yardstick.AtMost(b, s.peakMiB(), 500)
	})
}
