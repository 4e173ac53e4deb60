package fb

import "xfmount/internal/fault"

// Marshal returns the .toc file. Its rows are in the order that the hash tables need.
func (t *TOC) Marshal() ([]byte, error) {
	bundleTable, bundles, err := arrange(t.Bundles, func(b Bundle) string { return Fold(b.Name) })
	if err != nil {
		return nil, err
	}
	chunkTable, chunks, err := arrange(t.Chunks, func(c Chunk) string { return string(c.GUID[:]) })
	if err != nil {
		return nil, err
	}
	w := tocWriter{body: make([]byte, 4*nameWordCountWord)}
	if t.InheritBundles {
		w.header[flagsWord] |= inheritBundlesFlag
	}
	if t.InheritChunks {
		w.header[flagsWord] |= inheritChunksFlag
	}
	if t.HuffmanNames {
		w.header[flagsWord] |= huffmanFlag
		w.body = make([]byte, 4*tocHeaderWords)
	}
	headerSize := len(w.body)
	w.header[bundleCountWord] = uint32(len(bundles))
	w.section(bundleTableWord, bundleTable)
	w.body = pad(w.body, 8)
	w.section(bundleRowsWord, make([]byte, bundleRowSize*len(bundles)))
	if err := w.writeChunks(chunkTable, chunks); err != nil {
		return nil, err
	}
	w.writeBundles(bundles, w.writeNames(bundles))
	if len(w.body) > MaxFileSize {
		return nil, fault.OverLimitf("a TOC of %d bytes is too large", len(w.body))
	}
	for i, word := range w.header[:headerSize/4] {
		be.PutUint32(w.body[4*i:], word)
	}
	return append(newEnvelope(), w.body...), nil
}

type tocWriter struct {
	header tocHeader
	body   []byte
}

// section appends data and notes its offset in the header.
func (w *tocWriter) section(word int, data []byte) {
	w.header[word] = uint32(len(w.body))
	w.body = pad(append(w.body, data...), 4)
}

func (w *tocWriter) writeChunks(hashTable []byte, chunks []Chunk) (err error) {
	var rows, words []byte
	for _, chunk := range chunks {
		guid := chunk.GUID.reversed()
		rows = append(rows, guid[:]...)
		if chunk.Removed {
			rows = be.AppendUint32(rows, removedWord)
			continue
		}
		if len(words)/4 >= 1<<chunkIndexBits {
			return fault.OverLimitf("%d chunks are too many for a TOC", len(chunks))
		}
		form := idForm(chunk.LongID)
		rows = be.AppendUint32(rows, uint32(form)<<chunkIndexBits|uint32(len(words)/4))
		if words, err = appendLocation(words, form, chunk.Location); err != nil {
			return err
		}
	}
	if len(chunks) > 0 {
		w.section(chunkTableWord, hashTable)
		w.section(chunkRowsWord, rows)
	}
	w.section(chunkWordsWord, words)
	w.header[unknownWord1], w.header[unknownWord2] = w.header[chunkWordsWord], w.header[chunkWordsWord]
	w.header[chunkCountWord], w.header[chunkWordCountWord] = uint32(len(chunks)), uint32(len(words)/4)
	return nil
}

func (w *tocWriter) writeNames(bundles []Bundle) (offsets []uint32) {
	var text []byte
	for _, bundle := range bundles {
		offsets = append(offsets, uint32(len(text)))
		text = append(append(text, bundle.Name...), 0)
	}
	if w.header[flagsWord]&huffmanFlag == 0 {
		w.section(namesWord, text)
		return offsets
	}
	names, offsets := encodeHuffman(text)
	w.section(namesWord, names.bits)
	w.section(treeWord, names.tree)
	w.header[nameWordCountWord], w.header[treeWordCountWord] = uint32(len(names.bits)/4), uint32(len(names.tree)/4)
	return offsets
}

func (w *tocWriter) writeBundles(bundles []Bundle, nameOffsets []uint32) {
	for i, bundle := range bundles {
		word, offset := regionInTOC<<regionSizeBits|uint32(len(bundle.Region)), uint64(len(w.body))
		switch {
		case bundle.Removed:
			word, offset = removedWord, 1<<64-1
		case bundle.InSB:
			word, offset = bundle.SBSize, bundle.SBOffset
		}
		w.body = pad(append(w.body, bundle.Region...), 4)
		row := w.body[int(w.header[bundleRowsWord])+i*bundleRowSize:]
		be.PutUint32(row, nameOffsets[i])
		be.PutUint32(row[4:], word)
		be.PutUint64(row[8:], offset)
	}
}
