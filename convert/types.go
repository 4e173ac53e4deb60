package convert

import "xfmount/internal/schema"

// Types describes the game's classes beyond those that are built in. With a
// type pack, JSON lists every property of every class, as WolvenKit's does; a
// class dump gives the types of properties that an edit adds.
//
// A nil *Types stands for the built-in classes alone. It is safe for concurrent use.
type Types struct {
	set *schema.Set
}

// LoadTypes reads type packs and files of the public class dump, plain or
// gzipped, and tells them apart by their content. A folder stands for the
// classes.json, enums.json and bitfields.json in it. A type pack wins over a
// dump, and among files of one kind the first wins.
func LoadTypes(files ...string) (*Types, error) {
	set, err := schema.Load(files...)
	if err != nil {
		return nil, err
	}
	return &Types{set}, nil
}

// Fingerprint returns a short text that changes with the content of the loaded
// files, for use in cache keys. It is empty if none were loaded.
func (t *Types) Fingerprint() string { return t.schema().Fingerprint() }

func (t *Types) schema() *schema.Set {
	if t == nil {
		return nil
	}
	return t.set
}
