package kraken

// A hashChain links each position to the last one that starts with the same bytes.
type hashChain struct {
	heads    []int32 // 0 is no position, so position 0 is never found
	previous []int32
	width    uint // of a key, in bytes
	depth    int  // of a search
	shift    uint
}

func (c *hashChain) reset(size int, width uint, depth int) {
	headBits := min(max(log2(size), 8), 18)
	c.heads, c.previous = resize(c.heads, 1<<headBits), resize(c.previous, size)
	c.width, c.depth, c.shift = width, depth, uint(64-headBits)
	clear(c.heads)
}

func (c *hashChain) insert(word uint64, pos int) {
	head := &c.heads[word<<(64-8*c.width)*hashPrime>>c.shift]
	c.previous[pos], *head = *head, int32(pos)
}

// A match is a length at a distance.
type match struct{ length, distance int32 }

// A matchFinder lists matches for every position of a chunk, each longer and
// further away than the one before.
type matchFinder struct {
	chains   [3]hashChain
	inserted int
	matches  []match
	starts   []int32 // in matches, for each position of the chunk
}

func (f *matchFinder) reset(src []byte) {
	f.chains[0].reset(len(src), minNewMatch, 2)
	f.chains[1].reset(len(src), 4, 8)
	f.chains[2].reset(len(src), 8, 32)
	f.inserted = 0
}

func (f *matchFinder) findMatches(src []byte, first int) {
	f.matches, f.starts = f.matches[:0], f.starts[:0]
	resume := first
	for pos := first; pos < len(src)-matchStartMargin; pos++ {
		f.starts = append(f.starts, int32(len(f.matches)))
		if pos < resume {
			continue
		}
		for ; f.inserted <= pos; f.inserted++ {
			for i := range f.chains {
				f.chains[i].insert(load64(src, f.inserted), f.inserted)
			}
		}
		if longest := f.search(src, pos); longest >= decisiveMatch {
			resume = pos + longest
		}
	}
	f.starts = append(f.starts, int32(len(f.matches)))
}

// search appends the matches at pos and returns the greatest length.
func (f *matchFinder) search(src []byte, pos int) int {
	longest, end := minNewMatch-1, len(src)-matchEndMargin
	for i := range f.chains {
		chain := &f.chains[i]
		at := chain.previous[pos]
		for tries := chain.depth; at != 0 && tries > 0; at, tries = chain.previous[at], tries-1 {
			distance := pos - int(at)
			if distance < minDistance {
				distance = int(periodMultiples[distance])
			}
			if distance > pos || src[pos+longest] != src[pos+longest-distance] {
				continue
			}
			if length := matchLength(src, pos, distance, end); length > longest {
				longest = length
				f.matches = append(f.matches, match{int32(length), int32(distance)})
			}
		}
	}
	return longest
}

// at returns the matches at a position within the chunk.
func (f *matchFinder) at(i int) []match { return f.matches[f.starts[i]:f.starts[i+1]] }
