// Release builds xfmount's archives, Debian packages and checksums. From the project's root:
//
//	go run ./internal/cmd/release [-out dist] [-version 1.2.3] [OS/ARCH]...
//
// One commit and one version of Go always give the same bytes. macOS builds need cgo,
// so they are made only when named, on a Mac.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var defaultTargets = []string{"linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

// release is what all targets share.
type release struct {
	version string
	// date is the commit's, and stands in for every time of day.
	date        time.Time
	manual      []file
	manPage     []byte
	completions []file
}

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the folder to write to")
	version := flag.String("version", "", "the version (default: the commit's tag, or one made of its date and hash)")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = defaultTargets
	}
	if err := run(*out, *version, targets); err != nil {
		log.Fatal("release: ", err)
	}
}

func run(out, version string, targets []string) error {
	r, err := newRelease(version)
	if err != nil {
		return err
	}
	var products []file
	for _, name := range targets {
		system, arch, ok := strings.Cut(name, "/")
		if !ok {
			return fmt.Errorf("%q is not a target, such as linux/amd64", name)
		}
		files, err := r.build(target{system, arch})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		products = append(products, files...)
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	for _, f := range append(products, checksums(products)) {
		name := filepath.Join(out, f.name)
		if err := os.WriteFile(name, f.data, 0o666); err != nil {
			return err
		}
		fmt.Println(name)
	}
	return nil
}

func newRelease(version string) (r release, err error) {
	if r.version, r.date, err = describeCommit(); err != nil {
		return r, err
	}
	if version != "" {
		r.version = strings.TrimPrefix(version, "v")
	}
	if r.manual, err = readManual(); err != nil {
		return r, err
	}
	commands, err := os.ReadFile("docs/commands.md")
	if err != nil {
		return r, err
	}
	r.manPage = r.renderManPage(string(commands))
	r.completions, err = completions()
	return r, err
}

// build makes a target's archive and, for Linux, its Debian package.
func (r release) build(t target) ([]file, error) {
	program, err := t.compile(r.version)
	if err != nil {
		return nil, err
	}
	notices, err := t.notices()
	if err != nil {
		return nil, err
	}
	base := fmt.Sprintf("xfmount_%s_%s_%s", r.version, t.os, t.arch)
	files := slices.Concat([]file{program, {name: "NOTICES.txt", data: notices}}, r.manual, under("completions", r.completions))
	if t.os == "windows" {
		data, err := zipOf(under(base, files), r.date)
		return []file{{name: base + ".zip", data: data}}, err
	}
	files = append(files, file{name: "man/xfmount.1", data: r.manPage})
	data, err := tarballOf(under(base, files), r.date)
	archive := file{name: base + ".tar.gz", data: data}
	if err != nil || t.os != "linux" {
		return []file{archive}, err
	}
	data, err = r.debianPackage(t.arch, program, notices)
	return []file{archive, {name: fmt.Sprintf("xfmount_%s_%s.deb", r.version, t.arch), data: data}}, err
}

// checksums lists files as sha256sum does.
func checksums(files []file) file {
	var list bytes.Buffer
	for _, f := range files {
		fmt.Fprintf(&list, "%x  %s\n", sha256.Sum256(f.data), f.name)
	}
	return file{name: "SHA256SUMS", data: list.Bytes()}
}
