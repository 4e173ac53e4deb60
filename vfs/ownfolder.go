package vfs

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"xfmount/internal/overlay"
)

// OwnFolder is where the tree shows its status, its errors and its layers. It is no part of the sources.
const OwnFolder = ".xfmount"

const (
	statusFile = OwnFolder + "/status.json"
	errorsFile = OwnFolder + "/errors.txt"

	// statusPadding keeps the size of status.json steady while its counts grow,
	// for programs that take a file's size before they read it.
	statusPadding = 512
)

// isReserved reports whether a name belongs to the tree itself, and cannot be written.
func isReserved(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return strings.EqualFold(first, OwnFolder)
}

func findReport(name string) (place, bool) {
	if !isReserved(name) {
		return place{}, false
	}
	switch key := overlay.Key(name); key {
	case OwnFolder:
		return reportPlace(key, folder), true
	case statusFile, errorsFile:
		return reportPlace(key, statusReport), true
	}
	return place{}, false
}

func reportPlaces() []place {
	return []place{reportPlace(errorsFile, statusReport), reportPlace(statusFile, statusReport)}
}

func reportPlace(name string, kind placeKind) place {
	return place{path: name, kind: kind, dirTime: started, current: version{modTime: started}}
}

func (f *FS) report(name string) []byte {
	if name == errorsFile {
		return f.trouble.text(f.backend.Describe().Problems)
	}
	text, _ := json.MarshalIndent(f.Status(), "", "  ") // Status has nothing that cannot be marshalled
	padding := bytes.Repeat([]byte{' '}, statusPadding-1-len(text)%statusPadding)
	return slices.Concat(text, padding, []byte{'\n'})
}
