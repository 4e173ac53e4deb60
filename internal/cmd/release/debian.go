package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const control = `Package: xfmount
Version: %s
Architecture: %s
Maintainer: The xfmount authors
Installed-Size: %d
Recommends: fuse3
Section: utils
Priority: optional
Description: %s
 Shows Cyberpunk 2077 archives and Frostbite games as an ordinary folder, with
 every resource also as JSON, PNG or GLB, and packs what is saved into a mod.
`

func (r release) debianPackage(arch string, program file, notices []byte) ([]byte, error) {
	const docs = "usr/share/doc/xfmount"
	files := append(under("usr/bin", []file{program}), file{name: "usr/share/man/man1/xfmount.1.gz", data: gzipped(r.manPage)})
	for _, page := range r.manual {
		if page.name == "LICENSE" {
			files = append(files, file{name: docs + "/copyright", data: slices.Concat(page.data, []byte("\n"), notices)})
		}
	}
	files = append(files, under(docs, r.manual)...)
	for i, c := range completionFiles {
		if c.debianPath != "" {
			files = append(files, file{name: c.debianPath, data: r.completions[i].data})
		}
	}
	kibibytes := 0
	for _, f := range files {
		kibibytes += (len(f.data) + 1023) / 1024
	}
	version := strings.ReplaceAll(r.version, "-", "~") // so that 1.0.0-rc1 sorts before 1.0.0
	head, headErr := tarballOf([]file{{name: "control", data: fmt.Appendf(nil, control, version, arch, kibibytes, summary)}}, r.date)
	data, dataErr := tarballOf(files, r.date)

	// A package is an ar archive of three members, each padded to an even length.
	out := bytes.NewBufferString("!<arch>\n")
	for _, member := range []file{{name: "debian-binary", data: []byte("2.0\n")}, {name: "control.tar.gz", data: head}, {name: "data.tar.gz", data: data}} {
		fmt.Fprintf(out, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", member.name, r.date.Unix(), 0, 0, "100644", len(member.data))
		out.Write(member.data)
		out.WriteString("\n"[:len(member.data)%2])
	}
	return out.Bytes(), errors.Join(headErr, dataErr)
}
