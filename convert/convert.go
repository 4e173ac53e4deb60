// Package convert turns Cyberpunk 2077 resources into JSON, PNG and GLB files,
// and applies edits of those files to the resources.
//
// A [Converter] has a To method for each kind of file. It takes a [Resource], and gives
// the same bytes for the same input. Where a resource becomes a folder of files, as a
// mask, an atlas or embedded resources do, another method lists them.
//
// A kind of file that can be edited also has a From method. It takes an [Edit], and
// patches a copy of the resource: what the user did not edit keeps its bits.
//
// No input is trusted. A damaged or oversized one gives an error that says what is
// wrong, either at once or from the [Content] when the damaged part is read.
package convert

import "io"

// Content is the bytes of a file. It is safe for concurrent use.
//
// A Content that produces its bytes on demand also has a method Memory() int64,
// which tells how many bytes of memory it holds at the moment.
type Content interface {
	io.ReaderAt
	Size() int64
}

// Resource is a game file as it is extracted from an archive.
type Resource struct {
	// Path is the resource's place in the depot, with forward slashes.
	Path string
	Content
}

// Depot finds the resources that another one refers to.
type Depot interface {
	// Open takes a depot path in any letter case and with either slash.
	// A missing resource gives an error that matches fs.ErrNotExist.
	Open(path string) (Resource, error)
}

// Edit is a converted file that a user has saved.
type Edit struct {
	// Path is the depot path of the resource, with forward slashes.
	Path string
	// Part names the saved file where a resource has a folder of them.
	Part string
	// Saved is the user's file.
	Saved []byte
	// Current is the resource to patch, or nil to create one.
	Current []byte
	// Served holds the versions of the resource that the user's file may have
	// been made from, oldest first. Only the differences from the closest of them
	// are applied to Current. If it is empty, the file was made from Current.
	Served [][]byte
}

// Result is the outcome of an Edit.
type Result struct {
	// Resource is the patched resource, or nil if the edit changes nothing.
	Resource []byte
	// Overlaps is set if the edit overwrote a change made since the file was served.
	Overlaps bool
}
