package overlay

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Record holds what the user's files cannot tell about one path.
type Record struct {
	Path string
	// Deleted hides the sources' file or folder.
	Deleted bool
	// Resource makes the user's file count as a resource, whatever it holds.
	Resource bool
	// Origin is what Imports apply to, once a pack has put their result into the target.
	Origin *Blob
	// Companions are the other resources that Imports replace, as they were before.
	Companions map[string]*Blob
	// Imports are the saved siblings that make up the resource, in the order they apply.
	Imports []Import
	// Served lists, per sibling, the versions of the resource that it was read from.
	// A nil version stands for the one in the sources.
	Served map[string][]*Blob
	// Inert gives, per sibling, the ID of a saved file whose import has changed nothing.
	Inert map[string]uint64
}

// Import is one saved sibling.
type Import struct {
	Sibling string
	Saved   *Blob
	// From are the versions of the resource that it may have been made from.
	From []*Blob
	Time time.Time
}

type storedRecord struct {
	Path       string              `json:"path"`
	Deleted    bool                `json:"deleted,omitempty"`
	Resource   bool                `json:"resource,omitempty"`
	Origin     string              `json:"origin,omitempty"`
	Companions map[string]string   `json:"companions,omitempty"`
	Imports    []storedImport      `json:"imports,omitempty"`
	Served     map[string][]string `json:"served,omitempty"`
	Inert      map[string]uint64   `json:"inert,omitempty"`
}

type storedImport struct {
	Sibling string    `json:"sibling"`
	Saved   string    `json:"saved"`
	From    []string  `json:"from,omitempty"`
	Time    time.Time `json:"time"`
}

// Records returns every stored record.
func (s *Store) Records() []Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.recorded))
}

// Save replaces the record of r.Path. The caller does not change r afterwards,
// and does not save one path from two goroutines at once.
func (s *Store) Save(r Record) error {
	key := Key(r.Path)
	file := s.path(recordsDir, recordName(r.Path))
	s.mu.Lock()
	_, stored := s.recorded[key]
	s.mu.Unlock()

	empty := !r.Deleted && !r.Resource && r.Origin == nil && len(r.Imports)+len(r.Served)+len(r.Companions)+len(r.Inert) == 0
	var err error
	if !empty {
		err = s.writeRecord(file, r)
	} else if stored {
		err = remove(file)
	}
	if err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if empty {
		delete(s.recorded, key)
		delete(s.unsynced, file)
		return nil
	}
	s.recorded[key], s.unsynced[file] = r, true
	for _, b := range r.blobs() {
		if b != nil {
			s.unsynced[b.disk] = true
		}
	}
	return nil
}

func recordName(path string) string { return fmt.Sprintf("%x.json", sha256.Sum256([]byte(Key(path)))) }

func (s *Store) writeRecord(file string, r Record) error {
	out := storedRecord{Path: r.Path, Deleted: r.Deleted, Resource: r.Resource, Origin: r.Origin.name(), Inert: r.Inert, Served: map[string][]string{}, Companions: map[string]string{}}
	for path, b := range r.Companions {
		out.Companions[path] = b.name()
	}
	for _, i := range r.Imports {
		out.Imports = append(out.Imports, storedImport{i.Sibling, i.Saved.name(), blobNames(i.From), i.Time})
	}
	for sibling, versions := range r.Served {
		out.Served[sibling] = blobNames(versions)
	}
	data, err := json.MarshalIndent(out, "", "  ")
	if err != nil {
		return err
	}
	return s.replaceFile(file, append(data, '\n'))
}

func blobNames(blobs []*Blob) (names []string) {
	for _, b := range blobs {
		names = append(names, b.name())
	}
	return names
}

func (r Record) blobs() []*Blob {
	all := slices.AppendSeq([]*Blob{r.Origin}, maps.Values(r.Companions))
	for _, i := range r.Imports {
		all = append(append(all, i.Saved), i.From...)
	}
	for _, versions := range r.Served {
		all = append(all, versions...)
	}
	return all
}
