//go:build linux && !cgofuse

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"xfmount/internal/corpus"
	"xfmount/internal/mount"
	"xfmount/internal/yardstick"
)

// The benchmarks run the program in a process of its own, and mount afresh wherever the target is for a cold mount.

const mebibyte = 1 << 20

func check(b *testing.B, errs ...error) {
	b.Helper()
	if err := errors.Join(errs...); err != nil {
		b.Fatal(err)
	}
}

// xfmount returns a command line of the program, which TestMain has put on the PATH.
func xfmount(home string, args ...string) *exec.Cmd {
	cmd := exec.Command("xfmount", args...)
	cmd.Env = append(os.Environ(), "XFMOUNT_HOME="+home, "HOME="+home, "XDG_DATA_HOME="+home)
	return cmd
}

func outputOf(b *testing.B, cmd *exec.Cmd) string {
	b.Helper()
	var log strings.Builder
	cmd.Stderr = &log
	output, err := cmd.Output()
	if err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, &log)
	}
	return string(output)
}

func timed(b *testing.B, cmd *exec.Cmd) time.Duration {
	b.Helper()
	began := time.Now()
	outputOf(b, cmd)
	return time.Since(began)
}

// bestOf is yardstick.Wall for work that times itself, to leave its preparation out.
func bestOf(b *testing.B, rounds int, subject, reference func() time.Duration) yardstick.Times {
	best := yardstick.Times{Subject: math.MaxInt64, Yardstick: math.MaxInt64}
	for b.Loop() {
		for range rounds {
			best.Subject, best.Yardstick = min(best.Subject, subject()), min(best.Yardstick, reference())
		}
	}
	b.ReportMetric(float64(best.Subject), "ns/op")
	return best
}

// medianSpeed returns the subject's speed over the reference's, from pairs of runs. It is for work whose time
// swings both ways, so that the best run of each side would tell which was lucky.
func medianSpeed(b *testing.B, pairs int, subject, reference func() time.Duration) float64 {
	var speeds []float64
	for b.Loop() {
		for range pairs {
			speeds = append(speeds, reference().Seconds()/subject().Seconds())
		}
	}
	slices.Sort(speeds)
	return speeds[len(speeds)/2]
}

// server is a process that serves a mount.
type server struct {
	b       *testing.B
	cmd     *exec.Cmd
	point   string
	startUp time.Duration
}

// mountWith mounts what args say. With a new home, no size and no index is remembered.
func mountWith(b *testing.B, home string, args ...string) *server {
	point := b.TempDir()
	return startServer(b, xfmount(home, append(append([]string{"mount"}, args...), point)...), point, ".xfmount")
}

// startServer returns once there is a file named sign in the mount.
func startServer(b *testing.B, cmd *exec.Cmd, point, sign string) *server {
	if err := mount.Available(); err != nil {
		b.Skip(err)
	}
	s, began := &server{b: b, cmd: cmd, point: point}, time.Now()
	check(b, cmd.Start())
	b.Cleanup(s.stop)
	for ; !exists(s.path(sign)); time.Sleep(time.Millisecond) {
		if time.Since(began) > patience {
			b.Fatalf("%s did not mount", cmd)
		}
	}
	s.startUp = time.Since(began)
	return s
}

func (s *server) path(name string) string { return filepath.Join(s.point, name) }

// stop returns when the edits are packed and the process has ended.
func (s *server) stop() {
	if s.cmd.ProcessState == nil {
		check(s.b, s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait())
	}
}

func (s *server) peakMiB() float64 {
	peak, err := peakMiB(s.cmd)
	check(s.b, err)
	return peak
}

// peakMiB returns the most memory that a running process has had resident.
// The figure that the system gives after its end would include this process's.
func peakMiB(cmd *exec.Cmd) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, scanErr := fmt.Sscan(rest, &kib)
	return kib / 1024, errors.Join(err, scanErr)
}

// runForPeak runs a command, and returns its peakMiB of just before its end.
func runForPeak(b *testing.B, cmd *exec.Cmd) (peak float64) {
	check(b, cmd.Start())
	for now, err := peakMiB(cmd); err == nil; now, err = peakMiB(cmd) {
		peak = now
		time.Sleep(time.Millisecond)
	}
	check(b, cmd.Wait())
	return peak
}

// readThrough reads a file to its end.
func readThrough(name string, buffer []byte) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	for err == nil {
		_, err = file.Read(buffer)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// packFiles returns an archive of files by their names.
func packFiles(b *testing.B, files map[string][]byte) string {
	dir, mod := b.TempDir(), filepath.Join(b.TempDir(), "mod.archive")
	for name, data := range files {
		check(b, os.WriteFile(filepath.Join(dir, name), data, 0o666))
	}
	outputOf(b, xfmount(b.TempDir(), "pack", dir, "-o", mod))
	check(b, os.RemoveAll(dir))
	return mod
}

// corpusFolder returns a folder with all mods of the corpus in it.
func corpusFolder(b *testing.B) string {
	dir := b.TempDir()
	for i, mod := range corpus.Archives(b) {
		check(b, os.Symlink(mod.File, filepath.Join(dir, fmt.Sprintf("%03d.archive", i))))
	}
	return dir
}
