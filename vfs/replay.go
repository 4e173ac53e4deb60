package vfs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"xfmount/internal/fault"
	"xfmount/internal/overlay"
)

// replay returns the base with edits applied. It imports only those whose input has changed.
func (im *importer) replay(edits []*edit) (result version, others companions) {
	result, current := im.base, im.baseBlob
	var changed companions
	for _, e := range edits {
		from := e.from
		// A resource that the user wrote is the base of the siblings written with it.
		if im.base.file != nil && !slices.Contains(from, im.baseBlob) {
			from = slices.Concat([]*overlay.Blob{im.baseBlob}, from)
		}
		input := digest("", blobID(current), blobID(im.baseBlob))
		if im.baseErr != nil {
			e.input, e.outcome = 0, outcome{failure: im.baseErr}
		} else if e.input != input || isTransient(e) {
			out, err := im.apply(e, current, from, im.history.companions.with(changed))
			out.failure = err
			e.input, e.outcome = input, out
		}
		if changed = changed.with(e.others); e.output != nil {
			result, current = blobVersion(e.output, e.time), e.output
		}
	}
	return result, im.history.companions.with(changed)
}

func blobID(b *overlay.Blob) uint64 {
	if b == nil {
		return 0
	}
	return b.ID()
}

func isTransient(e *edit) bool { return mayPassLater(e.link, e.failure) }

// mayPassLater reports whether an import failed for a reason outside its file and its resource.
func mayPassLater(l link, failure error) bool {
	return isDiskError(failure) || failure != nil && l.UsesOthers
}

func isDiskError(err error) bool {
	_, ofFile := errors.AsType[*fs.PathError](err)
	_, ofRename := errors.AsType[*os.LinkError](err)
	return ofFile || ofRename
}

func (im *importer) apply(e *edit, current *overlay.Blob, from []*overlay.Blob, others companions) (out outcome, err error) {
	defer fault.Recover(&err)
	f := im.tree
	if current == nil && len(e.from) > 0 {
		return out, fmt.Errorf("%s, which it was saved over, is no longer in the sources: put that back", path.Base(e.link.resource))
	}
	if current == nil && !e.link.Creates {
		return out, fmt.Errorf("there is no %s to import it into, and this kind of file cannot make one: copy a resource to that name first",
			path.Base(e.link.resource))
	}
	in := Edit{Path: e.link.resource, Part: e.link.part, Env: companionEnv{loudEnv{tree: f, subject: e.link.path()}, f, others}}
	load := func(b *overlay.Blob) (data []byte) {
		if b == current && in.Current != nil {
			return in.Current
		}
		if b != nil && err == nil {
			data, err = readAll(b)
		}
		return data
	}
	in.Current = load(current)
	in.Saved = load(e.saved)
	if current != nil && !slices.Equal(from, []*overlay.Blob{current}) {
		for _, b := range from {
			in.Served = append(in.Served, load(b))
		}
	}
	if err != nil {
		return out, err
	}
	f.imports.Add(1)
	result, err := e.link.Import(in)
	if err != nil {
		return out, err
	}
	if result.Resource != nil && !bytes.Equal(result.Resource, in.Current) {
		if out.output, err = f.store.Put(bytes.NewReader(result.Resource)); err != nil {
			return outcome{}, err
		}
	}
	if out.others, err = im.storeCompanions(result.Others); err != nil {
		return outcome{}, err
	}
	out.overlap = result.Overlaps
	return out, nil
}
