package fb

import (
	"bytes"

	"xfmount/internal/fault"
)

// TOC is a superbundle's table of contents.
type TOC struct {
	Bundles []Bundle
	Chunks  []Chunk
	// InheritBundles and InheritChunks add those of the same TOC in the layer below.
	InheritBundles, InheritChunks bool
	// HuffmanNames is how games store names. Mods store plain strings.
	HuffmanNames bool
}

// Bundle is a TOC's row for a bundle.
type Bundle struct {
	Name string
	// Region is the stored region. It is nil if Removed or InSB is set.
	Region []byte
	// InSB is set if the region is in the .sb file beside the TOC, at SBOffset.
	InSB     bool
	SBOffset uint64
	SBSize   uint32
	// Removed hides the bundle of the layer below.
	Removed bool
}

// Chunk is a TOC's row for a chunk.
type Chunk struct {
	GUID GUID
	Location
	LongID bool
	// Removed hides the chunk of the layer below.
	Removed bool
}

// The words of a TOC's header.
const (
	bundleTableWord = iota
	bundleRowsWord
	bundleCountWord
	chunkTableWord
	chunkRowsWord
	chunkCountWord
	unknownWord1
	unknownWord2
	namesWord
	chunkWordsWord
	chunkWordCountWord
	flagsWord
	nameWordCountWord // this and the rest only with huffmanFlag
	treeWordCountWord
	treeWord
	tocHeaderWords
)

const (
	inheritBundlesFlag = 1
	inheritChunksFlag  = 2
	huffmanFlag        = 4

	bundleRowSize  = 16
	chunkRowSize   = 20
	regionSizeBits = 30
	regionInSB     = 0
	regionInTOC    = 1
	removedWord    = 0xFFFFFFFF
	chunkIndexBits = 24
)

type tocHeader [tocHeaderWords]uint32

// ParseTOC reads a superbundle's .toc file, which it keeps referring to.
func ParseTOC(file []byte) (*TOC, error) {
	body, err := openEnvelope(file)
	if err != nil {
		return nil, err
	}
	header, err := parseTOCHeader(body)
	if err != nil {
		return nil, err
	}
	toc := &TOC{
		InheritBundles: header[flagsWord]&inheritBundlesFlag != 0,
		InheritChunks:  header[flagsWord]&inheritChunksFlag != 0,
		HuffmanNames:   header[flagsWord]&huffmanFlag != 0,
	}
	if toc.Bundles, err = parseBundles(body, header); err != nil {
		return nil, err
	}
	if toc.Chunks, err = parseChunks(body, header); err != nil {
		return nil, err
	}
	return toc, nil
}

func parseTOCHeader(body []byte) (*tocHeader, error) {
	if len(body) > 0 && body[0] == unnamedBit|byte(Object) {
		return nil, errDbObjectLayout
	}
	size := 4 * nameWordCountWord
	if len(body) >= size && be.Uint32(body[4*flagsWord:])&huffmanFlag != 0 {
		size = 4 * tocHeaderWords
	}
	if len(body) < size {
		return nil, fault.Malformedf("cut short within its header")
	}
	var header tocHeader
	for i := range size / 4 {
		header[i] = be.Uint32(body[4*i:])
	}
	if header[bundleTableWord] > 4*tocHeaderWords && header[bundleCountWord] != 0 {
		return nil, fault.Malformedf("damaged or encrypted (xfmount decrypts nothing): its body starts with % X", body[:4])
	}
	return &header, nil
}

func parseBundles(body []byte, header *tocHeader) ([]Bundle, error) {
	rows, err := table(body, uint64(header[bundleRowsWord]), header[bundleCountWord], bundleRowSize, "bundle rows")
	if len(rows) == 0 {
		return nil, err
	}
	nameAt, err := nameReader(body, header)
	if err != nil {
		return nil, err
	}
	bundles := make([]Bundle, len(rows)/bundleRowSize)
	// Rows that shared their bytes could make a small file stand for a huge game.
	nameBytes, regionBytes := 0, 0
	for i := range bundles {
		row, bundle := rows[i*bundleRowSize:], &bundles[i]
		if bundle.Name, err = nameAt(be.Uint32(row)); err != nil {
			return nil, err
		}
		if err := bundle.locate(body, be.Uint32(row[4:]), be.Uint64(row[8:])); err != nil {
			return nil, err
		}
		nameBytes += len(bundle.Name)
		regionBytes += len(bundle.Region)
		if nameBytes > 8*len(body) || regionBytes > len(body) {
			return nil, fault.Malformedf("its bundles overlap")
		}
	}
	return bundles, nil
}

func (b *Bundle) locate(body []byte, word uint32, offset uint64) (err error) {
	size := word & (1<<regionSizeBits - 1)
	switch place := word >> regionSizeBits; {
	case word == removedWord && offset == 1<<64-1:
		b.Removed = true
	case place == regionInTOC:
		b.Region, err = table(body, offset, size, 1, "region of "+b.Name)
	case place == regionInSB:
		b.InSB, b.SBOffset, b.SBSize = true, offset, size
	default:
		err = fault.Malformedf("bundle %q has its region in the unknown place %d", b.Name, place)
	}
	return err
}

func nameReader(body []byte, header *tocHeader) (func(offset uint32) (string, error), error) {
	if header[flagsWord]&huffmanFlag != 0 {
		names, err := parseHuffman(body, header)
		return names.at, err
	}
	return func(offset uint32) (string, error) {
		return stringAt(body, uint64(header[namesWord])+uint64(offset))
	}, nil
}

var errLongName = fault.Malformedf("a name has no end within %d bytes", maxNameLength)

func stringAt(data []byte, offset uint64) (string, error) {
	if offset >= uint64(len(data)) {
		return "", fault.Malformedf("a name lies past the end")
	}
	data = data[offset:]
	length := bytes.IndexByte(data[:min(len(data), maxNameLength+1)], 0)
	if length < 0 {
		return "", errLongName
	}
	return string(data[:length]), nil
}

func parseChunks(body []byte, header *tocHeader) ([]Chunk, error) {
	rows, err := table(body, uint64(header[chunkRowsWord]), header[chunkCountWord], chunkRowSize, "chunk rows")
	if len(rows) == 0 {
		return nil, err
	}
	words, err := table(body, uint64(header[chunkWordsWord]), header[chunkWordCountWord], 4, "chunk locations")
	if err != nil {
		return nil, err
	}
	chunks := make([]Chunk, len(rows)/chunkRowSize)
	for i := range chunks {
		row, chunk := rows[i*chunkRowSize:], &chunks[i]
		chunk.GUID = GUID(row).reversed()
		word := be.Uint32(row[16:])
		if word == removedWord {
			chunk.Removed = true
			continue
		}
		form, offset := row[16], 4*int(word&(1<<chunkIndexBits-1))
		if form != shortID && form != longID {
			return nil, fault.Malformedf("chunk %v has a location of the unknown form %#02x", chunk.GUID, form)
		}
		var ok bool
		if chunk.Location, _, ok = cutLocation(words[min(offset, len(words)):], form, CasID{}); !ok {
			return nil, fault.Malformedf("the location of chunk %v lies past the end", chunk.GUID)
		}
		chunk.LongID = form == longID
	}
	return chunks, nil
}
