package vfs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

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
	if e.wait {
		e.tree.trouble.warnOfExport(e.subject, message)
	} else {
		e.tree.trouble.warn(e.subject, message)
	}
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
