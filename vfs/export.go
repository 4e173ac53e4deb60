package vfs

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"slices"
	"strings"

	"xfmount/internal/cache"
	"xfmount/internal/fault"
)

// siblingKey stands for every input of a sibling.
func (f *FS) siblingKey(p *place) uint64 {
	var others uint64
	if p.link.UsesOthers {
		others = f.epoch.Load()
	}
	return digest(p.path, p.current.id, f.backend.Stamp(), others)
}

// siblingSize returns a sibling's exact size, from memory if it can.
func (f *FS) siblingSize(p *place) (int64, error) {
	if size, ok := f.sizes.Get(f.siblingKey(p)); ok {
		return size, nil
	}
	item, err := f.export(p)
	if err != nil {
		return 0, err
	}
	return item.Size(), nil
}

// export returns a sibling's bytes. The version of its resource must be frozen.
func (f *FS) export(p *place) (*cache.Item, error) {
	key := f.siblingKey(p)
	if err := f.trouble.lasting(p.path, key); err != nil {
		return nil, err
	}
	return f.cache.Decode(key, p.current.size, func() (cache.Content, error) {
		f.exports.Add(1)
		f.trouble.clear(p.path)
		content, err := f.runExport(*p.link, p.current, loudEnv{tree: f, subject: p.path, wait: true})
		if err != nil && f.replacedSince(p.current) {
			err = errChanged
		}
		if err != nil {
			f.trouble.fail(p.path, key, reading, err)
			return nil, err
		}
		f.sizes.Put(key, content.Size())
		return content, nil
	})
}

// replacedSince reports whether the sources have moved on from a version of theirs.
func (f *FS) replacedSince(v version) bool {
	if v.source == "" {
		return false
	}
	entry, ok := f.backend.Lookup(v.source)
	return !ok || sourceVersion(entry).id != v.id
}

func (f *FS) runExport(l link, v version, env Env) (_ Content, err error) {
	defer fault.Recover(&err)
	content, err := f.content(v)
	if err != nil {
		return nil, err
	}
	return l.Export(Resource{l.resource, content, env}, l.part)
}

// partsOf returns the files of a sibling folder. A resource that cannot be read has none.
func (f *FS) partsOf(res place, l link) []string {
	if !res.current.exists() {
		return nil
	}
	l.part = ""
	whole := place{path: l.path(), link: &l, current: res.current}
	key := f.siblingKey(&whole)
	if parts, ok := f.parts.Get(key); ok {
		return parts
	}
	parts, err := func() (_ []string, err error) {
		defer fault.Recover(&err)
		return l.Parts(f.glanceAt(&res))
	}()
	if err != nil {
		f.trouble.fail(whole.path, key, reading, err)
		return nil
	}
	f.trouble.clear(whole.path)
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
		return !fs.ValidPath(part) || part == "." || strings.Contains(part, `\`)
	})
	f.parts.Add(key, parts)
	return parts
}

// OpenResource returns a resource with the edits made to it so far.
// The path may have either slash.
func (f *FS) OpenResource(name string) (Resource, error) {
	return loudEnv{tree: f, subject: name, wait: true}.OpenResource(name)
}

// loudEnv serves a conversion, and files its warnings under the name being converted.
type loudEnv struct {
	tree    *FS
	subject string
	// wait is unset for an import, since two that wait for each other's resource would hang.
	wait bool
}

func (e loudEnv) Warn(message string) {
	level := slog.LevelWarn
	if e.wait {
		level = e.tree.trouble.readingLevel()
	}
	e.tree.trouble.warn(level, e.subject, message)
}

func (e loudEnv) OpenResource(name string) (r Resource, err error) {
	f := e.tree
	if e.wait {
		f.settleSuppliers()
	}
	for range maxRetries {
		p := f.find(depotPath(name))
		if p.unsettled {
			if e.wait {
				f.settle(p.history)
			} else if p.history.lock.TryLock() {
				f.settleLocked(p.history)
				p.history.lock.Unlock()
			}
			p = f.find(p.path)
		}
		if r, err = f.resourceAt(p, e); !errors.Is(err, errChanged) {
			break
		}
	}
	return r, err
}

// quietEnv serves a listing, which imports nothing and has nobody to warn.
type quietEnv struct{ tree *FS }

func (quietEnv) Warn(string) {}

func (e quietEnv) OpenResource(name string) (Resource, error) {
	return e.tree.resourceAt(e.tree.find(depotPath(name)), e)
}

func (f *FS) resourceAt(p place, env Env) (Resource, error) {
	if p.kind != resource || !p.current.exists() {
		return Resource{}, fmt.Errorf("%s: %w", p.path, fs.ErrNotExist)
	}
	v, err := f.freeze(p.current)
	if err != nil {
		return Resource{}, err
	}
	content, err := f.content(v)
	return Resource{p.path, content, env}, err
}

// depotPath spells a path from inside a resource as the tree does.
func depotPath(name string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(name, `\`, "/")), "/")
}
