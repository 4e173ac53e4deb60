package index

import (
	"math"
	"slices"
	"strings"

	"xfmount/internal/pathhash"
	"xfmount/names"
)

// refused stands for a folder whose path cannot be used.
const refused Folder = math.MaxUint32

// Builder collects the files of a table: either names only, which cannot be listed, or files only.
// No unsafe path gets in, and no file has the path of a folder: such files are left unnamed.
type Builder struct {
	// Taken, if set, tells whether the path with this hash is already a file elsewhere when it is
	// wanted for a folder, or a folder when it is wanted for a file. Such a path is not used.
	Taken func(hash uint64, forFolder bool) bool

	folders      []draft
	folderByHash map[uint64]Folder
	files        []draft
	locations    []File
	text         []byte
}

// draft is a file or a folder. hash is that of its path, if it has one.
type draft struct {
	hash   uint64
	parent Folder
	name   uint32 // offset in the text; 0 is the empty name
}

// NewBuilder returns an empty builder, with room for that many calls of Add.
func NewBuilder(files int) *Builder {
	const usualName = 32
	return &Builder{
		folders:      make([]draft, Unnamed+1),
		folderByHash: map[uint64]Folder{0: Root},
		files:        make([]draft, 0, files),
		locations:    make([]File, 0, files),
		text:         make([]byte, 1, 1+usualName*files),
	}
}

// AddNames adds clean paths to a table of names only.
func (b *Builder) AddNames(paths []string) {
	const batchSize = 64
	var folderHashes [batchSize]uint64
	var folders [batchSize]Folder
	for batch := range slices.Chunk(paths, batchSize) {
		for i, path := range batch {
			dir, _ := split(path)
			folderHashes[i] = pathhash.Of(dir)
		}
		for i := range batch { // a loop of its own, so that the waits for memory overlap
			folders[i] = b.folderByHash[folderHashes[i]]
		}
		for i, path := range batch {
			b.addPath(path, folderHashes[i], folders[i])
		}
	}
}

// addPath takes Root for a folder that is yet to be looked up.
func (b *Builder) addPath(path string, folderHash uint64, folder Folder) bool {
	dir, name := split(path)
	if !names.Safe(name) || path[0] == '/' {
		return false
	}
	if folder == Root {
		folder = b.folder(folderHash, dir)
	}
	return b.place(pathhash.In(folderHash, name), folder, name)
}

// Add adds a file under a clean path, or unnamed if the path is "". No two may have one hash.
func (b *Builder) Add(f File, path string) {
	if dir, _ := split(path); !b.addPath(path, pathhash.Of(dir), Root) {
		b.files = append(b.files, draft{f.Hash, Unnamed, 0})
	}
	b.locations = append(b.locations, f)
}

// AddNamedBy adds those files for which another table has a path, and
// returns the others in the same slice. It is fastest in order of hash.
func (b *Builder) AddNamedBy(t *Table, files []File) (rest []File) {
	const batchSize = 64
	var found [batchSize]foundName
	ours := make([]Folder, t.Folders) // by their number; Root until it is known
	rest = files[:0]
	for batch := range slices.Chunk(files, batchSize) {
		t.findNames(found[:len(batch)], batch)
		for i, f := range batch {
			theirs, hash := found[i].folder, f.Hash
			if ours[theirs] == Root {
				ours[theirs] = b.borrow(t, theirs)
			}
			folder := ours[theirs]
			if t.Locations > 0 && folder != refused { // only a file can be under another hash than its path's
				hash = pathhash.In(b.folders[folder].hash, string(found[i].name))
			}
			if b.place(hash, folder, string(found[i].name)) {
				b.locations = append(b.locations, f)
			} else {
				rest = append(rest, f)
			}
		}
	}
	return rest
}

func (b *Builder) borrow(t *Table, theirs Folder) Folder {
	if theirs == Unnamed {
		return refused
	}
	path := strings.TrimSuffix(string(t.appendFolder(nil, theirs)), "/")
	return b.folder(pathhash.Of(path), path)
}

func split(path string) (dir, name string) {
	slash := strings.LastIndexByte(path, '/')
	return path[:max(slash, 0)], path[slash+1:]
}

func (b *Builder) place(hash uint64, folder Folder, name string) bool {
	if folder == refused || b.Taken != nil && b.Taken(hash, false) {
		return false
	}
	b.files = append(grown(b.files, 1), draft{hash, folder, b.addText(name)})
	return true
}

// grown makes room in few steps and without touching it, where append would copy a large slice many times over.
func grown[T any](s []T, n int) []T {
	if len(s)+n > cap(s) {
		return append(make([]T, 0, 3*len(s)+n), s...)
	}
	return s
}

func (b *Builder) addText(name string) uint32 {
	offset := len(b.text)
	b.text = append(append(grown(b.text, len(name)+1), byte(len(name))), name...)
	return uint32(offset)
}

// folder goes by the hash alone: were two paths to share one, the game could not tell them apart either.
func (b *Builder) folder(hash uint64, path string) Folder {
	if folder, ok := b.folderByHash[hash]; ok {
		return folder
	}
	if !names.Safe(path) || b.Taken != nil && b.Taken(hash, true) {
		return refused
	}
	dir, name := split(path)
	parent := b.folder(pathhash.Of(dir), dir)
	if parent == refused {
		return refused
	}
	b.folderByHash[hash] = Folder(len(b.folders))
	b.folders = append(b.folders, draft{hash, parent, b.addText(name)})
	return Folder(len(b.folders) - 1)
}
