package schema

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/transform"

	"xfmount/internal/fault"
	"xfmount/internal/textfile"
)

// dumpFiles are the files that a folder with the public class dump holds.
var dumpFiles = []string{"classes.json", "enums.json", "bitfields.json"}

// Load reads type packs and files of the public class dump, plain or gzipped,
// and folders that hold the dump. Among files of one kind the first wins.
func Load(paths ...string) (*Set, error) {
	s := new(Set)
	digest := sha256.New()
	for _, path := range paths {
		files, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			content, err := readFile(file)
			if err != nil {
				return nil, err
			}
			if err := s.add(filepath.Base(file), content); err != nil {
				return nil, fmt.Errorf("%s is not a type pack or a class dump: %w", file, err)
			}
			digest.Write(content)
			s.fingerprint = hex.EncodeToString(digest.Sum(nil)[:8])
		}
	}
	return s, nil
}

func filesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var files []string
	for _, name := range dumpFiles {
		file := filepath.Join(path, name)
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, fault.Malformedf("%s holds no class dump: none of %v is there", path, dumpFiles)
	}
	return files, nil
}

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileSize {
		return nil, fault.OverLimitf("%s is too large for a type file: over %d MiB", path, maxFileSize>>20)
	}
	return os.ReadFile(path)
}

// add puts one file under the layers that are there.
func (s *Set) add(fileName string, content []byte) error {
	text, err := plainText(content)
	if err != nil {
		return err
	}
	switch (&scanner{text: text}).peek() {
	case '{':
		var p *pack
		p, err = indexPack(text)
		s.packs = append(s.packs, p)
	case '[':
		err = s.dump.add(fileName, text)
	default:
		err = errors.New("it is not JSON")
	}
	if err != nil {
		return fault.Malformedf("%w", err)
	}
	return nil
}

func plainText(content []byte) (text []byte, err error) {
	if bytes.HasPrefix(content, []byte{0x1f, 0x8b}) {
		if content, err = gunzip(content); err != nil {
			return nil, err
		}
	}
	text, _, err = transform.Append(textfile.Decoder(), make([]byte, 0, len(content)), content)
	return text, err
}

func gunzip(content []byte) ([]byte, error) {
	in, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, fault.Malformedf("%w", err)
	}
	const bestLikelyRatio = 32
	claimed := int64(binary.LittleEndian.Uint32(content[len(content)-4:]))
	var out bytes.Buffer
	out.Grow(int(min(claimed, bestLikelyRatio*int64(len(content)), maxFileSize)) + bytes.MinRead)
	if _, err := out.ReadFrom(io.LimitReader(in, maxFileSize+1)); err != nil {
		return nil, fault.Malformedf("%w", err)
	}
	if out.Len() > maxFileSize {
		return nil, fault.OverLimitf("it unpacks to over %d MiB", maxFileSize>>20)
	}
	return out.Bytes(), nil
}
