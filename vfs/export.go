package vfs

import (
	"io/fs"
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
	ofSaves := f.trouble.ofSaves.Load() // the decode may wait its turn
	return f.cache.Decode(key, p.current.size, func() (cache.Content, error) {
		f.exports.Add(1)
		f.trouble.clearUnlessSavedSince(p.path, ofSaves)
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
