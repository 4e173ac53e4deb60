package fb

import "xfmount/internal/fault"

const (
	regionHeaderSize = 32
	// modMarkBit is set in the first flag of the regions in mods for skate. Its meaning is unknown.
	modMarkBit = 0x04
)

// Region is a bundle's list of locations.
type Region struct {
	// Files has the manifest, unless that is inline, and then each of the manifest's entries.
	Files          []Location
	InlineManifest []byte
	// LongHeader is skate.'s header, which repeats the count of files.
	LongHeader bool
	// LongIDs tells which form the cas identifiers have.
	LongIDs bool
	// ModMark is what tools for skate. set in the regions that they write.
	ModMark bool
}

// ParseRegion reads a region, whose bytes it keeps referring to.
func ParseRegion(data []byte) (*Region, error) {
	if len(data) < regionHeaderSize {
		return nil, fault.Malformedf("its region is cut short")
	}
	inline, err := table(data, uint64(be.Uint32(data)), be.Uint32(data[4:]), 1, "inline manifest")
	if err != nil {
		return nil, err
	}
	flags, err := table(data, uint64(be.Uint32(data[8:])), be.Uint32(data[12:]), 1, "region's flags")
	if err != nil {
		return nil, err
	}
	start := be.Uint32(data[16:])
	if _, err := table(data, uint64(start), uint32(len(flags)), 8, "region's files"); err != nil {
		return nil, err
	}
	region := &Region{InlineManifest: inline, LongHeader: start > regionHeaderSize, Files: make([]Location, len(flags))}
	if len(flags) == 0 {
		return region, nil
	}
	if flags[0] == sameID {
		return nil, fault.Malformedf("the first file of its region names no cas file")
	}
	region.ModMark = flags[0] == longID|modMarkBit
	var at Location
	rest := data[start:]
	for i, form := range flags {
		var ok bool
		if at, rest, ok = cutLocation(rest, form, at.CasID); !ok {
			return nil, fault.Malformedf("its region is cut short at file %d of %d", i, len(flags))
		}
		region.Files[i] = at
		region.LongIDs = region.LongIDs || form > shortID
	}
	return region, nil
}

// Marshal returns the region's stored form.
func (r *Region) Marshal() ([]byte, error) {
	start := regionHeaderSize
	if r.LongHeader {
		start += 4
	}
	data := make([]byte, start, start+10*len(r.Files)+len(r.InlineManifest))
	flags := make([]byte, len(r.Files))
	for i, at := range r.Files {
		if i == 0 || at.CasID != r.Files[i-1].CasID {
			flags[i] = idForm(r.LongIDs)
		}
		if i == 0 && r.LongIDs && r.ModMark {
			flags[i] |= modMarkBit
		}
		var err error
		if data, err = appendLocation(data, flags[i], at); err != nil {
			return nil, err
		}
	}
	inlineAt := 0
	if len(r.InlineManifest) > 0 {
		inlineAt = len(data)
		data = append(data, r.InlineManifest...)
	}
	header := []int{inlineAt, len(r.InlineManifest), len(data), len(flags), start, start, start, 0, len(flags)}
	for i, word := range header[:start/4] {
		be.PutUint32(data[4*i:], uint32(word))
	}
	return append(data, flags...), nil
}

// Entries returns the locations of the manifest's entries.
func (r *Region) Entries() []Location {
	if r.InlineManifest != nil || len(r.Files) == 0 {
		return r.Files
	}
	return r.Files[1:]
}
