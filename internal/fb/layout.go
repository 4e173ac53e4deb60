package fb

import (
	"fmt"
	"slices"

	"xfmount/internal/fault"
)

const (
	// BinaryBundleFormat is the "bundleFormat" of the games that have binary TOCs.
	BinaryBundleFormat   = 2651454669
	dbObjectBundleFormat = 3903225206
)

// Layout is a layout.toc.
type Layout struct {
	Root Node

	envelope, trailer []byte
}

// ParseLayout reads a layout.toc, and refuses those of older games by name.
func ParseLayout(file []byte) (*Layout, error) {
	body, err := openEnvelope(file)
	if err != nil {
		return nil, err
	}
	root, trailer, err := parseNode(body)
	if err == nil && root.Type != Object {
		err = fault.Malformedf("it does not start with an object")
	}
	if err != nil {
		return nil, fmt.Errorf("damaged or encrypted (xfmount decrypts nothing): %w", err)
	}
	if root.Get("manifest") != nil {
		return nil, fault.Unsupportedf("this is the older Frostbite layout with one manifest for the whole game " +
			"(Battlefront II, Battlefield V, Squadrons), which xfmount does not read")
	}
	format, ok := root.Get("installManifest").Get("settings").Get("bundleFormat").Int()
	if !ok || uint32(format) == dbObjectBundleFormat {
		return nil, errDbObjectLayout
	}
	return &Layout{Root: root, envelope: file[:envelopeSize], trailer: trailer}, nil
}

var errDbObjectLayout = fault.Unsupportedf("this is the older Frostbite layout with DbObject TOCs and cas.cat " +
	"(Battlefield 4 to 1, Inquisition, FIFA 17 and 18), which xfmount does not read")

// Marshal returns the layout.toc.
func (l *Layout) Marshal() []byte {
	file := slices.Clone(l.envelope)
	if file == nil {
		file = newEnvelope()
	}
	return append(l.Root.Append(file), l.trailer...)
}

// Folders returns the folder of each install chunk, below Data or Patch, by the
// number that a Location has for it. The folders are untrusted text.
func (l *Layout) Folders() map[uint32]string {
	folders := map[uint32]string{}
	for position, chunk := range l.Root.Get("installManifest").Get("installChunks").Items() {
		number, ok := chunk.Get("persistentIndex").Int()
		if !ok {
			number = int64(position)
		}
		folder := chunk.Get("installBundle").Text()
		if folder == "" {
			folder = "Win32/" + chunk.Get("name").Text()
		}
		folders[uint32(number)] = folder
	}
	return folders
}
