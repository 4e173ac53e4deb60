// Package datapack downloads the public name list and class dump, when a user asks for them.
//
// Each file is pinned to a commit of its repository and checked against its
// digest there. They have licences of their own, and are never shipped with xfmount.
package datapack

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"time"

	"xfmount/internal/diskfile"
)

// Host is where the files are published.
const Host = "https://raw.githubusercontent.com"

const (
	maxFileSize = 64 << 20
	// patience is how long a download may stall.
	patience = time.Minute
)

// Kind is what a pack is for.
type Kind string

// The kinds of pack.
const (
	Names Kind = "names"
	Types Kind = "types"
)

// Pack is files that are of use only together.
type Pack struct {
	Kind Kind
	// Purpose says what the pack adds, in a modder's words.
	Purpose                     string
	Repository, Commit, Licence string
	Files                       []File
}

// File is a file of a pack.
type File struct {
	// Path is its place in the repository.
	Path string
	// BlobID is the digest by which Git knows its content.
	BlobID string
}

// Packs returns all that can be fetched.
func Packs() []Pack {
	return []Pack{{
		Kind: Names, Purpose: "the paths of the game's files",
		Repository: "WolvenKit/WolvenKit", Commit: "80f5f30875abafcda40966ee8f950e05f49f50e4", Licence: "GPL-3.0",
		Files: []File{{"WolvenKit.Common/Resources/usedhashes.kark", "297adbb57fa192eea1fef05967d977eac02368e5"}},
	}, {
		Kind: Types, Purpose: "the types of the properties of every class in game 2.31",
		Repository: "rayshader/cp2077-nativedb", Commit: "829054011b4460699d19f389446b3712fb5e7a7f", Licence: "MIT",
		Files: []File{
			{"src/assets/reddump/classes.json", "8faf6d6917616eb2fbe0dee6f6caf7eb64b604a7"},
			{"src/assets/reddump/enums.json", "306a1e7531d20da29f2242d351842a9f7f51152a"},
			{"src/assets/reddump/bitfields.json", "1fd95d56801266f1c78d6e51268f6bc3ad20298b"},
		},
	}}
}

// place has the commit in it, so that two versions of xfmount can share a folder.
func (p Pack) place(dir string, f File) string {
	return filepath.Join(dir, fmt.Sprintf("%s-%.8s", p.Kind, p.Commit), path.Base(f.Path))
}

// Find returns the pack's files in dir, or nil unless all are there.
func (p Pack) Find(dir string) (files []string) {
	for _, f := range p.Files {
		if _, err := os.Stat(p.place(dir, f)); err != nil {
			return nil
		}
		files = append(files, p.place(dir, f))
	}
	return files
}

// Installed is the files of the packs that have been fetched.
type Installed struct{ Names, Types []string }

// In returns what has been fetched into dir.
func In(dir string) (installed Installed) {
	for _, p := range Packs() {
		switch p.Kind {
		case Names:
			installed.Names = append(installed.Names, p.Find(dir)...)
		case Types:
			installed.Types = append(installed.Types, p.Find(dir)...)
		}
	}
	return installed
}

// Progress is told how many bytes of a file have arrived. total is -1 if the server does not say.
type Progress func(name string, done, total int64)

// Fetch downloads into dir those of the pack's files that are missing or
// damaged there, from Host or a mirror of it. progress may be nil.
func (p Pack) Fetch(ctx context.Context, host, dir string, progress Progress) error {
	for _, f := range p.Files {
		place := p.place(dir, f)
		if data, err := os.ReadFile(place); err == nil && blobID(data) == f.BlobID {
			continue
		}
		url := fmt.Sprintf("%s/%s/%s/%s", host, p.Repository, p.Commit, f.Path)
		data, err := download(ctx, url, progress)
		if err == nil && blobID(data) != f.BlobID {
			err = errors.New("what arrived is not the expected file, and was not kept")
		}
		if err != nil {
			return fmt.Errorf("cannot fetch %s: %w; try again, or get the file another way and give it with --%s", url, err, p.Kind)
		}
		if err := diskfile.WriteFile(place, data); err != nil {
			return err
		}
	}
	return nil
}

// blobID returns the digest by which Git knows a file's content.
func blobID(data []byte) string {
	digest := sha1.New()
	fmt.Fprintf(digest, "blob %d\x00", len(data))
	digest.Write(data)
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func download(ctx context.Context, url string, progress Progress) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(patience, func() { cancel(errors.New("the server stopped answering")) })
	defer stalled.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	var data []byte
	for buffer := make([]byte, 64<<10); len(data) <= maxFileSize; {
		n, err := response.Body.Read(buffer)
		data = append(data, buffer[:n]...)
		if stalled.Reset(patience); progress != nil {
			progress(path.Base(url), int64(len(data)), response.ContentLength)
		}
		if errors.Is(err, io.EOF) {
			return data, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the file is larger than the limit of %d bytes", maxFileSize)
}
