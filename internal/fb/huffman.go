package fb

import (
	"slices"

	"xfmount/internal/fault"
)

// huffmanNames is the coded names of a TOC.
type huffmanNames struct {
	// tree has two words per node, the root last: an earlier node, or the complement of a character.
	tree []byte
	// bits is read from the lowest bit of each word.
	bits []byte
}

func parseHuffman(body []byte, header *tocHeader) (names huffmanNames, err error) {
	if names.bits, err = table(body, uint64(header[namesWord]), header[nameWordCountWord], 4, "names"); err != nil {
		return names, err
	}
	if names.tree, err = table(body, uint64(header[treeWord]), header[treeWordCountWord]/2, 8, "Huffman table"); err != nil {
		return names, err
	}
	if len(names.tree) == 0 || len(names.tree) > 256*8 {
		return names, fault.Malformedf("its Huffman table has %d nodes", len(names.tree)/8)
	}
	for at := 0; at < len(names.tree); at += 4 {
		if child := int(int32(be.Uint32(names.tree[at:]))); child >= at/8 || child < ^0xFF {
			return names, fault.Malformedf("its Huffman table is damaged")
		}
	}
	return names, nil
}

func (h huffmanNames) at(offset uint32) (string, error) {
	var name []byte
	for bit := uint64(offset); len(name) <= maxNameLength; {
		node := int32(len(h.tree)/8 - 1)
		for ; node >= 0; bit++ {
			if bit >= 8*uint64(len(h.bits)) {
				return "", fault.Malformedf("a name lies past the end")
			}
			branch := be.Uint32(h.bits[bit/32*4:]) >> (bit % 32) & 1
			node = int32(be.Uint32(h.tree[8*uint32(node)+4*branch:]))
		}
		if ^node == 0 {
			return string(name), nil
		}
		name = append(name, byte(^node))
	}
	return "", errLongName
}

// encodeHuffman codes zero-terminated names and returns the bit offset of each.
func encodeHuffman(text []byte) (names huffmanNames, offsets []uint32) {
	if len(text) == 0 {
		return names, nil
	}
	var codes [256][]uint32
	names.tree, codes = huffmanTree(text)
	var words []uint32
	var bit uint32
	for i, c := range text {
		if i == 0 || text[i-1] == 0 {
			offsets = append(offsets, bit)
		}
		for _, branch := range slices.Backward(codes[c]) {
			if bit%32 == 0 {
				words = append(words, 0)
			}
			words[bit/32] |= branch << (bit % 32)
			bit++
		}
	}
	for _, word := range words {
		names.bits = be.AppendUint32(names.bits, word)
	}
	return names, offsets
}

// huffmanTree returns the stored tree and each character's branches, from its leaf up.
func huffmanTree(text []byte) (tree []byte, codes [256][]uint32) {
	type subtree struct {
		id, weight int
		leaves     []byte
	}
	// A tree needs two leaves, even if every name is empty.
	weights := [256]int{'/': 1}
	for _, c := range text {
		weights[c]++
	}
	var forest []subtree
	for c, weight := range weights {
		if weight > 0 {
			forest = append(forest, subtree{^c, weight, []byte{byte(c)}})
		}
	}
	for len(forest) > 1 {
		slices.SortStableFunc(forest, func(a, b subtree) int { return a.weight - b.weight })
		parent := subtree{id: len(tree) / 8}
		for branch, child := range forest[:2] {
			tree = be.AppendUint32(tree, uint32(child.id))
			parent.weight += child.weight
			parent.leaves = append(parent.leaves, child.leaves...)
			for _, c := range child.leaves {
				codes[c] = append(codes[c], uint32(branch))
			}
		}
		forest = append(forest[2:], parent)
	}
	return tree, codes
}
