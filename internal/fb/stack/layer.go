package stack

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xfmount/internal/diskfile"
	"xfmount/internal/fault"
	"xfmount/internal/fb"
)

// The names of what a layer holds.
const (
	ContentFolder = "Win32"
	LayoutName    = "layout.toc"
	kelvinName    = "kelvin.toc"
)

// Layer is a Data, Patch or mod folder.
type Layer struct {
	// Name is unique in the stack. Dir has its links followed.
	Name, Dir string
	// Rank is the layer's place in the stack. The lowest wins.
	Rank int
	// Hidden is set for a game that was not asked for, but is behind a mod.
	Hidden bool
	// Installed is set for a mod that was found in the game's folder.
	Installed bool
	// Files has the layout and all under Win32, by lower-case path.
	Files map[string]*File
	// Dirs has Dir and every folder under Win32, with links followed.
	Dirs []string
	// Stamp changes whenever a file does.
	Stamp [sha256.Size]byte

	// folders has the lower-case folder of each install chunk.
	folders map[uint32]string
}

// File is the version of a file that was there when the stack was opened.
type File struct {
	*diskfile.File
	// Name is the path below the layer, in its true letter case.
	Name, Path string
	Info       fs.FileInfo
	IsLink     bool
	Layer      *Layer
}

// ReadAll returns a layout or a TOC.
func (f *File) ReadAll() ([]byte, error) { return Range{f, 0, f.Size()}.Bytes() }

func (l *Layer) scan() error {
	l.Files, l.Dirs = map[string]*File{}, nil
	if err := l.scanFolder(l.Dir, ""); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q\n", l.Dir)
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		digest.Write(diskfile.AppendStamp([]byte(name+"\x00"), l.Files[name].Info))
	}
	digest.Sum(l.Stamp[:0])
	return nil
}

// scanStaged keeps the layer's layout, and takes all else from another folder.
func (l *Layer) scanStaged(dir string) error {
	maps.DeleteFunc(l.Files, func(name string, _ *File) bool { return name != LayoutName })
	return l.scanFolder(dir, "")
}

// scanFolder follows links, since a game's larger folders are often moved to another disk.
func (l *Layer) scanFolder(dir, prefix string) error {
	if slices.Contains(l.Dirs, dir) || strings.Count(prefix, "/") > maxFolderDepth {
		return nil
	}
	l.Dirs = append(l.Dirs, dir)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, path := prefix+entry.Name(), filepath.Join(dir, entry.Name())
		if prefix == "" && !strings.EqualFold(name, ContentFolder) && !strings.EqualFold(name, LayoutName) {
			continue
		}
		info, err := diskfile.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // a dangling link
			continue
		case err == nil && info.IsDir():
			if !entry.IsDir() {
				path = diskfile.Resolve(path)
			}
			err = l.scanFolder(path, name+"/")
		case err == nil && info.Mode().IsRegular():
			l.Files[fb.Fold(name)] = &File{diskfile.New(path, info), name, path, info, !entry.Type().IsRegular(), l}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Layer) tocPaths() (paths []string) {
	for path := range l.Files {
		if strings.HasSuffix(path, ".toc") && path != LayoutName {
			paths = append(paths, path)
		}
	}
	return paths
}

// readFolders reads the layer's own layout, if it has one.
func (l *Layer) readFolders() error {
	file := l.Files[LayoutName]
	if file == nil {
		return nil
	}
	defer file.Release()
	data, err := file.ReadAll()
	if err != nil {
		return err
	}
	layout, err := fb.ParseLayout(data)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	l.folders = layout.Folders()
	for number, folder := range l.folders {
		l.folders[number] = fb.Fold(folder)
	}
	return nil
}

// CasPath returns the lower-case path of a cas file below a layer. It is untrusted text.
func (l *Layer) CasPath(id fb.CasID) (string, error) {
	folder, ok := l.folders[id.InstallChunk]
	if !ok {
		return "", fault.Malformedf("layout.toc has no install chunk %d", id.InstallChunk)
	}
	return folder + "/" + id.FileName(), nil
}

// Closed calls do while none of the layer's files is open, which Windows needs to rename their folder.
func (l *Layer) Closed(do func() error) error {
	for _, file := range l.Files {
		inner := do
		do = func() error { return file.Closed(inner) }
	}
	return do()
}

// Release gives back the handles of the layer's files.
func (l *Layer) Release() {
	for _, file := range l.Files {
		file.Release()
	}
}
