// Package jsonimport turns WolvenKit's JSON, of any version, into a resource.
//
// With no original, Create builds every value from the schema's types. With one,
// Patch compares the saved text with the text that was served, knowing nothing
// of types, and builds only what differs. So what JSON does not show, and what
// no schema knows, stays as it is.
package jsonimport

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/text/transform"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/jsonexport"
	"xfmount/internal/jsontree"
	"xfmount/internal/schema"
	"xfmount/internal/textfile"
)

// Options holds what an import draws on. It may be left empty.
type Options struct {
	Types *schema.Set
	// Names finds the depot path with a given hash. It may be nil.
	Names func(hash uint64) (string, bool)
	// Warn is told of input that has no effect or could not be checked. It may be nil.
	Warn func(message string)
}

// importer is the state that the builders of one import share.
type importer struct {
	Options
	// stored tells the types that the resource being patched uses.
	stored    func() *storedTypes
	types     map[string]*cr2w.Type
	classes   map[string]*knownClass
	lastClass *knownClass
	leaves    leafCache
	// quiet is above 0 while values are made that the user did not write.
	quiet    int
	warnings []string
	// ignored is an edit that can have no effect.
	ignored node
}

func newImporter(o Options) *importer {
	nothing := new(storedTypes)
	return &importer{
		Options: o, stored: func() *storedTypes { return nothing },
		types: map[string]*cr2w.Type{}, classes: map[string]*knownClass{},
	}
}

// Create makes a resource from its JSON. The file shares memory with saved, as does that of Patch.
func Create(saved []byte, o Options) (*cr2w.File, error) {
	doc, err := parseSaved(saved)
	if err != nil {
		return nil, err
	}
	defer doc.data.Release()
	return newImporter(o).create(doc)
}

func (im *importer) create(doc *document) (*cr2w.File, error) {
	b := im.builder(doc)
	b.objects = make(map[int]*cr2w.Value, len(doc.handles))
	f := b.file(doc.data)
	if b.err != nil {
		return nil, b.err
	}
	im.report()
	return f, nil
}

// Patch applies to current what distinguishes the saved JSON from that of the
// closest of the served versions, or of current if there are none. The file is
// nil if nothing changes. Overlaps tells that the edit overwrote a change made since.
func Patch(saved, current []byte, served [][]byte, o Options) (f *cr2w.File, overlaps bool, err error) {
	doc, err := parseSaved(saved)
	if err != nil {
		return nil, false, err
	}
	defer doc.data.Release()
	im := newImporter(o)
	now, err := im.open(current, doc)
	if err != nil {
		im.warnings = append(im.warnings, fmt.Sprintf("the resource is made anew from the JSON, since it could not be read: %v", err))
		f, err = im.create(doc)
		return f, false, err
	}
	defer now.doc.data.Release()
	ours, err := im.closest(doc, now, served)
	if err != nil || ours.root == nil {
		return nil, false, err
	}
	var theirs *diff
	if ours.base != now.doc {
		theirs = newDiff(now.doc, ours.base)
		theirs.counterparts = map[node]node{}
		theirs.run()
	}
	p := im.patcher(ours, theirs, now)
	if !p.patch(ours.root) { // the root is of another class
		f, err = im.create(doc)
		return f, theirs != nil && theirs.root != nil, err
	}
	switch {
	case p.err != nil:
		return nil, false, p.err
	case !p.edited && im.ignored.Exists():
		return nil, false, errorAt(im.ignored, "this only shows what is stored elsewhere, so editing it has no effect; undo this edit, and make it where the value is stored")
	}
	if im.report(); !p.edited {
		return nil, false, nil
	}
	return now.file, p.overlaps, nil
}

// version is a resource with its JSON.
type version struct {
	content []byte
	file    *cr2w.File
	doc     *document
}

// open reads a version, whose JSON is likely to be much the same as the saved one.
func (im *importer) open(content []byte, saved *document) (version, error) {
	f, err := cr2w.Parse(content)
	if err != nil {
		return version{}, err
	}
	text, err := export(f, im.Options, len(saved.data.Source()))
	if err != nil {
		return version{}, err
	}
	doc, err := parseDocument(asString(text), saved.data)
	return version{content, f, doc}, err
}

// export returns a resource's JSON as users get it.
func export(f *cr2w.File, o Options, likelySize int) ([]byte, error) {
	const headerAndEdits = 4 << 10
	return jsonexport.Text(f, jsonexport.Options{Types: o.Types, Names: o.Names}, likelySize+likelySize/64+headerAndEdits)
}

// closest compares doc with the served version that it differs from least. The newest wins a tie.
func (im *importer) closest(doc *document, now version, served [][]byte) (best *diff, err error) {
	if len(served) == 0 {
		served = [][]byte{now.content}
	}
	for _, content := range slices.Backward(served) {
		base := now
		if !bytes.Equal(content, now.content) {
			if base, err = im.open(content, doc); err != nil {
				continue // it had no JSON that could have been served
			}
		}
		if d := newDiff(doc, base.doc).run(); best == nil || d.size < best.size {
			best = d
		}
		if best.root == nil {
			break
		}
	}
	if best == nil {
		return nil, fmt.Errorf("the version that the JSON was made from cannot be read: %w", err)
	}
	return best, nil
}

func parseSaved(saved []byte) (*document, error) {
	if len(saved) > jsontree.MaxSize {
		return nil, fault.OverLimitf("the JSON is over %d MiB long", jsontree.MaxSize>>20)
	}
	text, _, err := transform.String(textfile.Decoder(), asString(saved))
	if err != nil {
		return nil, fault.Malformedf("the file is not text: %w", err)
	}
	return parseDocument(text, node{})
}

// asString spares a copy of bytes that do not change.
func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func (im *importer) pathOf(hash uint64) (string, bool) {
	if path, ok := im.stored().paths[hash]; ok || im.Names == nil {
		return path, ok
	}
	return im.Names(hash)
}

func (im *importer) warnf(n node, format string, args ...any) {
	if im.quiet == 0 && im.Warn != nil && len(im.warnings) < maxWarnings {
		im.warnings = append(im.warnings, errorAt(n, format, args...).Error())
	}
}

// report passes the warnings on, once the import is known to succeed.
func (im *importer) report() {
	for _, warning := range im.warnings {
		if im.Warn != nil {
			im.Warn(warning)
		}
	}
}
