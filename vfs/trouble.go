package vfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"xfmount/internal/fault"
	"xfmount/internal/overlay"
	"xfmount/internal/printable"
)

// task is what is being done with a file: its topic in the log, and how to say that it failed.
type task struct{ topic, failed string }

var (
	reading   = task{"read", "cannot be read"}
	importing = task{"import", "cannot be imported"}
)

// These bound errors.txt for a source that is damaged throughout.
const (
	maxTroubledFiles = 10_000
	maxWarnings      = 32
)

// maxLoggedWarnings is how many warnings of exports the log shows.
const maxLoggedWarnings = 20

// troubleLog holds what is wrong with files at present. It is the content of errors.txt.
type troubleLog struct {
	readWarnings atomic.Int64
	// ofSaves counts the messages about saves, which an export that began earlier must not clear.
	ofSaves atomic.Uint64

	mu    sync.Mutex
	files map[string]*trouble // by key
	// hushed is the file that is being read ahead. Nobody has asked for it, so the log waits until someone does.
	hushed string
}

type trouble struct {
	path     string
	doing    task
	err      error
	version  uint64 // of the sibling that failed; 0 if trying again might work
	warnings []string
	unlogged []func()
	ofSave   uint64 // the number of its latest message about a save
}

// entry needs mu. It returns nil when the log is full.
func (t *troubleLog) entry(name string) *trouble {
	key := overlay.Key(name)
	if t.files == nil {
		t.files = map[string]*trouble{}
	}
	if t.files[key] == nil && len(t.files) < maxTroubledFiles {
		t.files[key] = &trouble{path: name}
	}
	return t.files[key]
}

func (t *troubleLog) fail(name string, version uint64, doing task, err error) {
	if errors.Is(err, errChanged) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.entry(name)
	if e == nil {
		return
	}
	if e.err == nil || e.err.Error() != err.Error() {
		t.log(e, doing, func() { slog.Error(doing.failed, "file", name, "cause", err, "topic", doing.topic) })
	}
	if e.doing, e.err, e.version = doing, err, version; fault.KindOf(err) == fault.IO {
		e.version = 0
	}
}

func (t *troubleLog) warn(name, message string) {
	t.addWarning(name, message, importing, func() { slog.Warn(message, "file", name) })
}

func (t *troubleLog) warnOfExport(name, message string) {
	t.addWarning(name, message, reading, func() { slog.Log(context.Background(), t.readingLevel(), message, "file", name, "topic", "export") })
}

func (t *troubleLog) addWarning(name, message string, doing task, write func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.entry(name); e != nil && len(e.warnings) < maxWarnings && !slices.Contains(e.warnings, message) {
		e.warnings = append(e.warnings, message)
		t.log(e, doing, write)
	}
}

// log needs mu.
func (t *troubleLog) log(e *trouble, doing task, write func()) {
	if doing == importing {
		e.ofSave = t.ofSaves.Add(1)
	}
	if doing == reading && e.path == t.hushed {
		e.unlogged = append(e.unlogged, write)
	} else {
		write()
	}
}

func (t *troubleLog) hush(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hushed = name
}

// opened logs what was held back of a file.
func (t *troubleLog) opened(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hushed == name {
		t.hushed = ""
	}
	if e := t.files[overlay.Key(name)]; e != nil {
		for _, write := range e.unlogged {
			write()
		}
		e.unlogged = nil
	}
}

// readingLevel keeps a program that reads a whole tree from burying the log's news of saves.
func (t *troubleLog) readingLevel() slog.Level {
	count := t.readWarnings.Add(1)
	if count == maxLoggedWarnings {
		slog.Warn("further warnings about files that are read go only to " + errorsFile + "; -v shows them here too")
	}
	if count >= maxLoggedWarnings {
		return slog.LevelDebug
	}
	return slog.LevelWarn
}

// lasting returns the failure of a sibling that would only fail again.
func (t *troubleLog) lasting(name string, version uint64) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.files[overlay.Key(name)]; e != nil && e.version == version {
		return e.err
	}
	return nil
}

func (t *troubleLog) clear(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.files, overlay.Key(name))
}

// clearUnlessSavedSince clears a file's entry, unless a save has added to it since ofSaves had the given value.
func (t *troubleLog) clearUnlessSavedSince(name string, ofSaves uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := overlay.Key(name)
	if e := t.files[key]; e != nil && e.ofSave <= ofSaves {
		delete(t.files, key)
	}
}

func (t *troubleLog) clearAll(names []Event) {
	for _, e := range names {
		t.clear(e.Path)
	}
}

func (t *troubleLog) text(ofSources []error) []byte {
	var out bytes.Buffer
	line := func(format string, args ...any) {
		out.WriteString(printable.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	for _, err := range ofSources {
		line("%v", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	files := slices.SortedFunc(maps.Values(t.files), func(a, b *trouble) int { return strings.Compare(a.path, b.path) })
	for _, e := range files {
		if kind, typed := errors.AsType[fault.Kind](e.err); typed {
			line("%s %s (%s): %v", e.path, e.doing.failed, kind, e.err)
		} else if e.err != nil {
			line("%s %s: %v", e.path, e.doing.failed, e.err)
		}
	}
	for _, e := range files { // after the failures, which are what users come for
		for _, warning := range e.warnings {
			line("%s: %s", e.path, warning)
		}
	}
	return out.Bytes()
}
