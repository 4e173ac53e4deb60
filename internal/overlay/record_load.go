package overlay

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"

	"xfmount/internal/fault"
)

func (s *Store) loadRecords() error {
	entries, err := os.ReadDir(s.path(recordsDir))
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := s.loadRecord(e.Name()); err != nil {
			return err
		}
	}
	return nil
}

// loadRecord drops a damaged record: the user's files are imported afresh without it.
// The saves that it still leads to are kept, since it may have been all that held them.
func (s *Store) loadRecord(name string) error {
	file := s.path(recordsDir, name)
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	r, damage := s.parseRecord(name, data)
	if damage == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.recorded[Key(r.Path)] = r
		return nil
	}
	if _, unreadable := errors.AsType[*fs.PathError](damage); unreadable {
		return damage
	}
	slog.Warn("dropping a damaged record of the overlay; check this resource", "resource", r.Path, "cause", damage)
	for _, i := range r.Imports {
		if i.Saved == nil {
			continue
		}
		location, err := s.Keep(r.Path+path.Ext(i.Sibling), io.NewSectionReader(i.Saved, 0, i.Saved.Size()))
		if err != nil {
			return err
		}
		slog.Warn("a save of that resource is kept", "kept at", location)
	}
	return remove(file)
}

// parseRecord returns as much as it can of a damaged record.
func (s *Store) parseRecord(name string, data []byte) (_ Record, failure error) {
	var in storedRecord
	if err := json.Unmarshal(data, &in); err != nil {
		return Record{}, err
	}
	if !fs.ValidPath(in.Path) || name != recordName(in.Path) {
		return Record{}, fault.Malformedf("%s is not the record of %q", name, in.Path)
	}
	open := func(name string) *Blob {
		s.mu.Lock()
		defer s.mu.Unlock()
		b, err := s.openBlob(name)
		failure = errors.Join(failure, err)
		return b
	}
	r := Record{Path: in.Path, Deleted: in.Deleted, Resource: in.Resource, Inert: in.Inert, Served: map[string][]*Blob{}, Companions: map[string]*Blob{}}
	for path, name := range in.Companions {
		r.Companions[path] = open(name)
	}
	if in.Origin != "" {
		r.Origin = open(in.Origin)
	}
	for _, stored := range in.Imports {
		i := Import{Sibling: stored.Sibling, Saved: open(stored.Saved), Time: stored.Time}
		for _, name := range stored.From {
			i.From = append(i.From, open(name))
		}
		r.Imports = append(r.Imports, i)
	}
	for sibling, names := range in.Served {
		r.Served[sibling] = make([]*Blob, len(names))
		for i, name := range names {
			if name != "" {
				r.Served[sibling][i] = open(name)
			}
		}
	}
	return r, failure
}
