package cache

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	sizesMagic = "xfsizes1"
	// maxSizes and maxSizeFiles bound the memory and the disk space that sizes take.
	maxSizes     = 1 << 20
	maxSizeFiles = 256
)

// Sizes remembers how long decoded files are, so that a later mount can tell without
// decoding. A wrong size would cut a file short, so a file of sizes is used only by the
// build that wrote it, and only if its checksum is right.
type Sizes struct {
	file string // "" if sizes last only as long as the process
	load sync.Once

	mu    sync.RWMutex
	sizes map[uint64]int64
	dirty bool
}

// OpenSizes returns the sizes that were stored in dir under stamp. dir may be "".
func OpenSizes(dir string, stamp uint64) *Sizes {
	s := &Sizes{sizes: map[uint64]int64{}}
	if build, err := buildID(); dir != "" && err == nil {
		s.file = filepath.Join(dir, fmt.Sprintf("%016x-%016x.sizes", build, stamp))
	}
	return s
}

func buildID() (uint64, error) {
	program, err := os.Executable()
	if err != nil {
		return 0, err
	}
	info, err := os.Stat(program)
	if err != nil {
		return 0, err
	}
	id := fnv.New64a()
	fmt.Fprint(id, program, info.Size(), info.ModTime().UnixNano())
	return id.Sum64(), nil
}

// Get returns a remembered size.
func (s *Sizes) Get(key uint64) (size int64, ok bool) {
	s.load.Do(s.read)
	s.mu.RLock()
	defer s.mu.RUnlock()
	size, ok = s.sizes[key]
	return size, ok
}

// Put remembers a size.
func (s *Sizes) Put(key uint64, size int64) {
	s.load.Do(s.read)
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, ok := s.sizes[key]; ok && old == size {
		return
	}
	if len(s.sizes) >= maxSizes {
		clear(s.sizes)
	}
	s.sizes[key], s.dirty = size, true
}

func (s *Sizes) read() {
	data, err := os.ReadFile(s.file)
	end := len(data) - crc32.Size
	if err != nil || end < len(sizesMagic) || string(data[:len(sizesMagic)]) != sizesMagic ||
		crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return
	}
	for rest := data[len(sizesMagic):end]; len(rest) >= 16; rest = rest[16:] {
		s.sizes[binary.LittleEndian.Uint64(rest)] = int64(binary.LittleEndian.Uint64(rest[8:]))
	}
}

// Save stores the sizes, if there are new ones. Two processes may save at once:
// a mixture of their writes fails the checksum.
func (s *Sizes) Save() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == "" || !s.dirty {
		return nil
	}
	data := []byte(sizesMagic)
	for key, size := range s.sizes {
		data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, key), uint64(size))
	}
	data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	dir := filepath.Dir(s.file)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	s.dirty = false
	return errors.Join(os.WriteFile(s.file, data, 0o666), pruneSizeFiles(dir))
}

func pruneSizeFiles(dir string) error {
	entries, err := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) != ".sizes" })
	if len(entries) <= maxSizeFiles {
		return err
	}
	written := map[string]time.Time{}
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			written[e.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return written[b.Name()].Compare(written[a.Name()]) })
	for _, e := range entries[maxSizeFiles:] {
		err = errors.Join(err, os.Remove(filepath.Join(dir, e.Name())))
	}
	return err
}
