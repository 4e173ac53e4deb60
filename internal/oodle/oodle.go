// Package oodle calls the game's own Oodle DLL, as a codec for package kark.
//
// Mods write into the DLL's folder and loading a DLL runs it, so the file is
// checked before each load. A loaded DLL blocks a game update, so it is
// released when idle. It is never copied.
package oodle

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"xfmount/compression"
	"xfmount/internal/fault"
)

const idleTime = time.Minute

// InGame returns the place of the DLL in a game folder.
func InGame(folder string) string {
	return filepath.Join(folder, "bin", "x64", "oo2ext_7_win64.dll")
}

// A module is the DLL while it is loaded. Its calls return a size, or 0 on failure.
type module struct {
	decompress func(dst, stream []byte) int64
	compress   func(dst, raw []byte, level int32) int64
	unload     func()
}

// A Library is the DLL, loaded whenever it is needed. It is safe for concurrent use.
type Library struct {
	path string
	load func(path string) (*module, error)

	mu     sync.Mutex
	module *module // nil while released
	calls  int     // in progress
	idle   *time.Timer
	closed bool
}

// Open checks and loads the DLL at path. That takes 64-bit Windows.
func Open(path string) (*Library, error) { return open(path, gameTrust.load) }

func open(path string, load func(string) (*module, error)) (*Library, error) {
	l := &Library{path: path, load: load}
	l.idle = time.AfterFunc(idleTime, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.release()
	})
	if _, err := l.enter(); err != nil {
		l.idle.Stop()
		return nil, err
	}
	l.leave()
	return l, nil
}

// Close releases the DLL as soon as no call is in progress. Later calls fail.
func (l *Library) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.idle.Stop()
	l.release()
}

// release needs mu.
func (l *Library) release() {
	if l.module != nil && l.calls == 0 {
		l.module.unload()
		l.module = nil
	}
}

// enter returns the module, which stays loaded until leave.
func (l *Library) enter() (_ *module, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		err = fs.ErrClosed
	case l.module == nil:
		l.module, err = l.load(l.path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as the game's Oodle DLL: %w", l.path, err)
	}
	l.calls++
	return l.module, nil
}

func (l *Library) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls--
	if l.closed {
		l.release()
	} else {
		l.idle.Reset(idleTime)
	}
}

// Decode fills dst, whose length is the decoded size of stream.
func (l *Library) Decode(dst, stream []byte) error {
	m, err := l.enter()
	if err != nil {
		return err
	}
	defer l.leave()
	const spare = 64 // the DLL may write this far past the end
	roomy := make([]byte, len(dst), len(dst)+spare)
	if len(stream) == 0 || m.decompress(roomy, stream) != int64(len(dst)) {
		return fault.Malformedf("the game's Oodle DLL refuses the compressed data")
	}
	copy(dst, roomy)
	return nil
}

// levels holds Oodle's SuperFast, Normal and Optimal2.
var levels = map[compression.Level]int32{compression.Fast: 1, compression.Default: 4, compression.Best: 6}

// Encode appends a Kraken stream of raw, which must not be empty, to dst.
func (l *Library) Encode(dst, raw []byte, level compression.Level) ([]byte, error) {
	m, err := l.enter()
	if err != nil {
		return nil, err
	}
	defer l.leave()
	// The DLL is not told the room it has. Its own function for the bound takes
	// other arguments from one version to the next, so this is that bound and more.
	out := make([]byte, len(raw)+274*(len(raw)>>18+1)+4096)
	size := m.compress(out, raw, levels[level])
	if size <= 0 || size > int64(len(out)) {
		return nil, fmt.Errorf("the game's Oodle DLL failed to compress %d bytes", len(raw))
	}
	return slices.Concat(dst, out[:size]), nil
}
