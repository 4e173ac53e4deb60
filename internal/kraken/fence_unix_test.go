//go:build unix

package kraken_test

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// fenced returns memory between two pages that crash whatever touches them,
// which is the only way to see assembly read out of bounds.
func fenced(t testing.TB, size int) []byte {
	page := os.Getpagesize()
	size = (size + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(all) })
	inside := all[page:][:size:size]
	if err := unix.Mprotect(inside, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return inside
}
