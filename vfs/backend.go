package vfs

import (
	"context"
	"io"
	"time"
)

// Backend gives the tree a game's resources. All paths are as in io/fs: relative,
// with forward slashes, and "." for the root. Its methods are called concurrently.
//
// A back end may serve views of its own under ".xfmount/archives". They get
// siblings like any other resource, and cannot be written.
type Backend interface {
	// Lookup finds a resource or a folder, ignoring letter case.
	// It also finds those that List leaves out.
	Lookup(path string) (Entry, bool)
	// List returns the entries of a folder, in any order. The caller may keep the slice.
	List(dir string) ([]Entry, error)
	// Open returns the bytes of the resource that Lookup finds at path.
	// It should be cheap, and leave reading and decompressing to ReadAt.
	Open(path string) (Content, error)
	// Siblings returns the kinds of sibling. It is called once.
	Siblings() []Sibling
	// Stamp changes whenever anything but a resource's own bytes could change
	// its siblings: sources, name lists, type packs or options. It is the same
	// in another process that has the same inputs.
	Stamp() uint64
	// Describe tells what is being served.
	Describe() Description
}

// Description is what a back end reports in ".xfmount/status.json" and ".xfmount/errors.txt".
type Description struct {
	// Sources are the files and folders being served, the winning one first.
	Sources []string
	// Resources counts the listed resources.
	Resources int
	// Problems says which sources were skipped or damaged, and why.
	Problems []error
}

// Entry describes a resource or a folder of a back end.
type Entry struct {
	// Path is the true path, which for an alias differs from the one asked for.
	Path  string
	IsDir bool
	Size  int64
	// Estimated is set if Size is a guess. Only List may guess, and never 0.
	Estimated bool
	ModTime   time.Time
	// Version differs between any two contents of this path, also across processes.
	Version uint64
	// Unlisted is set if the entry opens by name but is not in its folder's listing.
	Unlisted bool
}

// Content is the bytes of a file. It is safe for concurrent use and needs no closing.
//
// It may have a method Memory() int64 that tells how many bytes of memory it
// holds at the moment. Without that, it is taken to hold its size. A sibling may also
// have a method WriteCompressed(io.Writer) error: see File.WriteCompact.
type Content interface {
	io.ReaderAt
	Size() int64
}

// Packer is a Backend that can take edits.
type Packer interface {
	// Target is the file or folder that Pack writes, or "" if there is none.
	Target() string
	// IsResource reports whether a file that starts with head can be packed under path.
	// head holds the first 16 bytes, or fewer if the file is shorter.
	IsResource(path string, head []byte) bool
	// Pack applies all changes to the target or none, and then serves the result.
	// It returns what the user should know, a sentence each. progress may be nil.
	Pack(ctx context.Context, changes []Change, progress func(done, total int64)) (notes []string, err error)
}

// Change is a resource to put into a target, or to remove from it.
type Change struct {
	Path string
	// Content is nil for a removal.
	Content Content
	ModTime time.Time
}

// Watcher is a Backend whose sources can change while it is in use.
type Watcher interface {
	// Watch calls changed after each change of the sources, until ctx ends.
	// By then the back end serves the new state.
	Watch(ctx context.Context, changed func())
}
