package fb

import (
	"fmt"

	"xfmount/internal/fault"
)

// CasID names a cas file.
type CasID struct {
	InstallChunk uint32
	Number       uint16
	// Patch is set if the file is in the Patch folder or, for a mod, in the mod's.
	Patch bool
}

// FileName is the name of the cas file in its install chunk's folder.
func (id CasID) FileName() string { return fmt.Sprintf("cas_%02d.cas", id.Number) }

// Location is a range of stored bytes.
type Location struct {
	CasID
	Offset, Size uint32
}

// The forms of a stored CasID, as region flags and chunk rows name them.
const (
	sameID  = 0x00
	shortID = 0x01
	longID  = 0x80
)

// cutLocation reads a location of the given form. previous is its file if the form is sameID.
func cutLocation(data []byte, form byte, previous CasID) (at Location, rest []byte, ok bool) {
	at.CasID = previous
	switch {
	case form == sameID && len(data) >= 8:
	case form == shortID && len(data) >= 12:
		at.CasID = CasID{Patch: data[1] != 0, InstallChunk: uint32(data[2]), Number: uint16(data[3])}
		data = data[4:]
	case form > shortID && len(data) >= 16:
		at.CasID = CasID{Patch: data[1] != 0, InstallChunk: be.Uint32(data[2:]), Number: be.Uint16(data[6:])}
		data = data[8:]
	default:
		return at, nil, false
	}
	at.Offset, at.Size = be.Uint32(data), be.Uint32(data[4:])
	return at, data[8:], true
}

func appendLocation(dst []byte, form byte, at Location) ([]byte, error) {
	var patch byte
	if at.Patch {
		patch = 1
	}
	switch form {
	case sameID:
	case shortID:
		if at.InstallChunk > 0xFF || at.Number > 0xFF {
			return nil, fault.OverLimitf("this game cannot name %s of install chunk %d", at.FileName(), at.InstallChunk)
		}
		dst = append(dst, 0, patch, byte(at.InstallChunk), byte(at.Number))
	default:
		dst = be.AppendUint16(be.AppendUint32(append(dst, 0, patch), at.InstallChunk), at.Number)
	}
	return be.AppendUint32(be.AppendUint32(dst, at.Offset), at.Size), nil
}

func idForm(long bool) byte {
	if long {
		return longID
	}
	return shortID
}
