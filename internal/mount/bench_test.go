//go:build linux && !cgofuse

package mount

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"xfmount/internal/corpus"
	"xfmount/internal/yardstick"
)

// These benchmarks run the real program, on a fresh mount wherever the target is for a cold one.

// memoryServerVariable makes the test binary a plain go-fuse server. It holds the mount point.
const memoryServerVariable = "XFMOUNT_TEST_MEMORY_SERVER"

const largeName = "large.bk2"

func init() { roles[memoryServerVariable] = serveFromMemory }

// largeFile stands for a video or the buffers of a texture, which an archive holds as they are.
func largeFile() []byte {
	data := make([]byte, 256<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}

func serveFromMemory(point string) error {
	root, file := new(gofs.Inode), &gofs.MemRegularFile{Data: largeFile()}
	server, err := gofs.Mount(point, root, &gofs.Options{
		MountOptions: fuse.MountOptions{DirectMount: true},
		OnAdd: func(ctx context.Context) {
			root.AddChild(largeName, root.NewPersistentInode(ctx, file, gofs.StableAttr{}), false)
		},
	})
	if err == nil {
		server.Wait()
	}
	return err
}

// program is a build of xfmount, with a home of its own.
type program struct {
	b          *testing.B
	file, home string
}

func buildProgram(b *testing.B) program {
	if err := Available(); err != nil {
		missing(b, err)
	}
	p := program{b, filepath.Join(b.TempDir(), "xfmount"), b.TempDir()}
	timed(b, exec.Command("go", "build", "-o", p.file, "xfmount/cmd/xfmount"))
	return p
}

func (p program) command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.file, args...)
	cmd.Env = append(os.Environ(), "XFMOUNT_HOME="+p.home)
	return cmd
}

// mount calls use while args are mounted.
func (p program) mount(use func(point string, pid int), args ...string) {
	point := p.b.TempDir()
	server := p.command(append(append([]string{"mount"}, args...), point)...)
	whileServing(p.b, server, point, ".xfmount", func() { use(point, server.Process.Pid) })
}

func whileServing(b *testing.B, server *exec.Cmd, point, sign string, use func()) {
	check(b, server.Start())
	defer func() {
		if err := detach(point); err != nil {
			b.Error(err, server.Process.Kill())
		}
		check(b, server.Wait())
	}()
	eventually(b, "the mount is ready", func() bool {
		_, err := os.Stat(filepath.Join(point, sign))
		return err == nil
	})
	use()
}

func timed(b *testing.B, cmd *exec.Cmd) time.Duration {
	began := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return time.Since(began)
}

// bestOf is yardstick.Wall for work that times itself, to leave its preparation out.
func bestOf(b *testing.B, subject, reference func() time.Duration) yardstick.Times {
	const rounds = 3
	best := yardstick.Times{Subject: math.MaxInt64, Yardstick: math.MaxInt64}
	for b.Loop() {
		for range rounds {
			best.Subject, best.Yardstick = min(best.Subject, subject()), min(best.Yardstick, reference())
		}
	}
	b.ReportMetric(float64(best.Subject), "ns/op")
	return best
}

func timeReading(b *testing.B, name string) time.Duration {
	began, buffer := time.Now(), make([]byte, 1<<20)
	file, err := os.Open(name)
	check(b, err)
	defer file.Close()
	for err == nil {
		_, err = file.Read(buffer)
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
	return time.Since(began)
}

// BenchmarkTargetMountColdRead compares with a go-fuse server that holds the file in memory.
func BenchmarkTargetMountColdRead(b *testing.B) {
	p, mod := buildProgram(b), filepath.Join(b.TempDir(), "large.archive")
	timed(b, p.command("pack", writeTree(b, files{"base/" + largeName: largeFile()}), "-o", mod))
	self, err := os.Executable()
	check(b, err)
	times := bestOf(b, func() (took time.Duration) {
		p.mount(func(point string, _ int) { took = timeReading(b, filepath.Join(point, "base", largeName)) }, mod)
		return took
	}, func() (took time.Duration) {
		point, server := b.TempDir(), exec.Command(self)
		server.Env = append(os.Environ(), memoryServerVariable+"="+point)
		whileServing(b, server, point, largeName, func() { took = timeReading(b, filepath.Join(point, largeName)) })
		return took
	})
	yardstick.AtLeast(b, times.Speed(), 0.9)
}

// BenchmarkTargetMountCopy compares cp -r of each mod of the corpus with extracting the same files.
func BenchmarkTargetMountCopy(b *testing.B) {
	const kinds = "raw,json,png,glb"
	p, mods, out := buildProgram(b), corpus.Archives(b), filepath.Join(b.TempDir(), "out")
	eachMod := func(work func(mod string) time.Duration) func() time.Duration {
		return func() (total time.Duration) {
			for _, mod := range mods {
				check(b, os.RemoveAll(out), os.RemoveAll(p.home)) // no sizes are remembered
				total += work(mod.File)
			}
			return total
		}
	}
	times := bestOf(b, eachMod(func(mod string) (took time.Duration) {
		p.mount(func(point string, _ int) { took = timed(b, exec.Command("cp", "-r", point, out)) }, "--read-only", "--show", kinds, mod)
		return took
	}), eachMod(func(mod string) time.Duration {
		return timed(b, p.command("extract", mod, "--as", kinds, "-o", out))
	}))
	yardstick.AtMost(b, times.Cost(), 1.3)
}

// mountGame mounts a generated installation of real size, from its saved index.
func mountGame(b *testing.B, use func(point string, pid int)) {
	generator, p, dir := corpus.Path(b, "../tools/check"), buildProgram(b), b.TempDir()
	timed(b, exec.Command("go", "run", "-C", generator, ".", "game", dir))
	args := []string{"--names", filepath.Join(dir, "names.txt"), filepath.Join(dir, "game")}
	timed(b, p.command(append([]string{"ls"}, args...)...))
	p.mount(use, args...)
}

// BenchmarkTargetMountWideFolder compares a listing of 80,000 files with one on the local disk.
func BenchmarkTargetMountWideFolder(b *testing.B) {
	mountGame(b, func(point string, _ int) {
		list := func(dir string) []os.DirEntry {
			entries, err := os.ReadDir(dir)
			check(b, err)
			return entries
		}
		wide, local := filepath.Join(point, "base/wide"), b.TempDir()
		for _, entry := range list(wide) {
			check(b, os.WriteFile(filepath.Join(local, entry.Name()), nil, 0o666))
		}
		yardstick.AtMost(b, yardstick.Wall(b, func() { list(wide) }, func() { list(local) }).Cost(), 5)
	})
}

// BenchmarkTargetMountWalk gives the server's peak memory after du of the whole game, as a share of 500 MiB.
func BenchmarkTargetMountWalk(b *testing.B) {
	mountGame(b, func(point string, pid int) {
		for b.Loop() {
			timed(b, exec.Command("du", "-s", point))
		}
		status, err := os.ReadFile(caller(pid).procFile("status"))
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		var peakKiB float64
		_, scanErr := fmt.Sscan(rest, &peakKiB)
		check(b, err, scanErr)
		b.ReportMetric(peakKiB/1024, "MiB")
		yardstick.AtMost(b, peakKiB/1024/500, 1)
	})
}
