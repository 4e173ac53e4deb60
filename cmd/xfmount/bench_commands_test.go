//go:build linux && !cgofuse

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xfmount/internal/yardstick"
)

// BenchmarkTargetTwoCores runs each command on one archive that holds the whole corpus.
// taskset confines the kernel's share of the work too, which GOMAXPROCS would not.
func BenchmarkTargetTwoCores(b *testing.B) {
	if _, err := exec.LookPath("taskset"); err != nil || runtime.NumCPU() < 2 {
		b.Skip("it takes two cores and taskset")
	}
	home, dir := b.TempDir(), b.TempDir()
	resources, mod, out := filepath.Join(dir, "resources"), filepath.Join(dir, "corpus.archive"), filepath.Join(dir, "out")
	outputOf(b, xfmount(home, "extract", corpusFolder(b), "-o", resources))
	outputOf(b, xfmount(home, "pack", resources, "-o", mod))
	measure := func(name string, rounds int, args ...string) {
		b.Run(name, func(b *testing.B) {
			on := func(cores string) time.Duration {
				check(b, os.RemoveAll(out), os.Mkdir(out, 0o777))
				cmd := exec.Command("taskset", append([]string{"-c", cores, "xfmount"}, args...)...)
				cmd.Env = xfmount(home).Env
				return timed(b, cmd)
			}
			on("0,1") // brings the input into the system's cache
			core := 0
			onOne := func() time.Duration { core = 1 - core; return on(strconv.Itoa(core)) }
			yardstick.AtLeast(b, medianSpeed(b, rounds, func() time.Duration { return on("0,1") }, onOne), 1.8)
		})
	}
	measure("extract", 21, "extract", mod, "-o", out)
	measure("extract-siblings", 5, "extract", mod, "--as", "png,glb", "-o", out)
	measure("pack", 11, "pack", resources, "-o", filepath.Join(out, "mod.archive"))
	measure("search", 21, "search", mod, "metal_base")
	measure("verify", 11, "verify", mod)
}

// BenchmarkTargetTenTimes runs each command on 1,000 copies of the demo's resources and on 100.
// It gives the worst growth among them of the program's CPU time, and of its memory.
func BenchmarkTargetTenTimes(b *testing.B) {
	home, dir := b.TempDir(), b.TempDir()
	outputOf(b, xfmount(home, "demo", "-o", filepath.Join(dir, "demo.archive")))
	outputOf(b, xfmount(home, "extract", filepath.Join(dir, "demo.archive"), "-o", filepath.Join(dir, "demo")))
	costs := func(copies int) (seconds, mebibytes []float64) {
		dir, demo := b.TempDir(), os.DirFS(filepath.Join(dir, "demo"))
		in, mod := filepath.Join(dir, "in"), filepath.Join(dir, "mod.archive")
		for i := range copies {
			check(b, os.CopyFS(filepath.Join(in, strconv.Itoa(i)), demo))
		}
		note := func(cmd *exec.Cmd, peak float64) {
			seconds = append(seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
			mebibytes = append(mebibytes, peak)
		}
		for _, args := range [][]string{{"pack", in, "-o", mod}, {"extract", mod, "-o", b.TempDir()}, {"search", mod, "lantern"}, {"verify", mod}} {
			cmd := xfmount(home, args...)
			note(cmd, runForPeak(b, cmd))
		}
		s := mountWith(b, home, "--read-only", "--show", "raw,json,glb", mod)
		outputOf(b, exec.Command("cp", "-r", s.point, b.TempDir()))
		peak := s.peakMiB()
		s.stop()
		note(s.cmd, peak)
		return seconds, mebibytes
	}
	report := func(name string, usual, large []float64) {
		b.Run(name, func(b *testing.B) {
			worst := 0.0
			for i := range usual {
				worst = max(worst, large[i]/usual[i])
			}
			yardstick.AtMost(b, worst, 12)
		})
	}
	usualTime, usualMemory := costs(100)
	largeTime, largeMemory := costs(1000)
	for range 2 { // the best of three
		for copies, best := range map[int][]float64{100: usualTime, 1000: largeTime} {
			again, _ := costs(copies)
			for i := range best {
				best[i] = min(best[i], again[i])
			}
		}
	}
	report("time", usualTime, largeTime)
	report("memory", usualMemory, largeMemory)
}

// BenchmarkTargetSearchAgainstGrep runs grep once, on a cold mount that lists only JSON.
func BenchmarkTargetSearchAgainstGrep(b *testing.B) {
	const text = "metal_base"
	mods, home := corpusFolder(b), b.TempDir()
	search := func() *exec.Cmd { return xfmount(home, "search", "-l", mods, text) }
	want := slices.Sorted(strings.Lines(outputOf(b, search())))
	times := bestOf(b, 1, func() time.Duration { return min(timed(b, search()), timed(b, search())) }, func() time.Duration {
		s := mountWith(b, home, "--show", "json", mods)
		defer s.stop()
		grep := exec.Command("grep", "-rlF", "--exclude-dir=.xfmount", text)
		grep.Dir = s.point
		began := time.Now()
		found := outputOf(b, grep)
		took := time.Since(began)
		got := slices.Sorted(strings.Lines(strings.ReplaceAll(found, ".json\n", "\n")))
		if diff := cmp.Diff(want, got); diff != "" {
			b.Errorf("they find different resources (-search +grep):\n%s", diff)
		}
		return took
	})
	yardstick.AtLeast(b, times.Speed(), 10)
}
