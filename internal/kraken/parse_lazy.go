package kraken

import (
	"encoding/binary"
	"math/bits"

	"xfmount/compression"
)

const (
	// A table entry is a position in the job's window, below more bits of its hash.
	positionBits = 22
	positionMask = 1<<positionBits - 1
	_            = uint(1<<positionBits - jobSize - historySize)

	hashPrime = 0x9E3779B185EBCA87

	// A match scores for its length, less something for a new distance. These
	// weights gave the smallest output on real mods.
	byteScore        = 16
	distanceBitScore = 3
	delayScore       = 4 // what a match a byte later must gain

	goodRecentMatch = 16 // ends the search
	maxShortGap     = 56 // after more literals, a match of 2 bytes is chance
)

// A lazyParser takes the best match at a position unless the next has a better one.
type lazyParser struct {
	// The latest two positions of each hash of 4 and of 8 bytes.
	short, long []uint64
	shift       uint // from a hash to its index
	level       compression.Level
	recent      recentDistances
}

// A candidate is a match with its score.
type candidate struct {
	length, distance, score int
}

func (p *lazyParser) reset(src []byte, start int, level compression.Level) {
	tableBits, stride := min(max(log2(len(src))-1, 8), 16), 5
	if level == compression.Fast {
		tableBits, stride = min(tableBits, 14), 61
	}
	p.level, p.shift = level, uint(64-tableBits)
	p.short, p.long = resize(p.short, 1<<tableBits), resize(p.long, 1<<tableBits)
	clear(p.short)
	clear(p.long)
	for pos := 0; pos+8 <= start; pos += stride {
		p.insert(src, pos)
	}
}

// push enters pos and returns the earlier entries, xored with its hash bits:
// what is left of one is a position if they agree, and larger if not.
func (p *lazyParser) push(table []uint64, key uint64, pos int) uint64 {
	hash := key * hashPrime
	bucket := &table[hash>>(p.shift&63)]
	tag, earlier := hashTag(hash), *bucket
	*bucket = earlier<<32 | tag | uint64(pos)
	return earlier ^ tag ^ tag<<32
}

func (p *lazyParser) insert(src []byte, pos int) {
	word := load64(src, pos)
	p.push(p.short, word<<32, pos)
	p.push(p.long, word, pos)
}

// parse appends the sequences for the chunk src[pos:].
func (p *lazyParser) parse(sequences []sequence, src []byte, pos int) []sequence {
	p.recent = firstDistances
	limit, done := len(src)-matchStartMargin, pos
	skipShift, lookAhead := uint(7), 64
	if p.level == compression.Fast {
		skipShift, lookAhead = 3, 0
	}
	for pos < limit {
		best := p.find(src, pos, pos-done)
		if best.score <= 0 {
			pos = p.skip(src, pos, done, skipShift)
			continue
		}
		searched := pos
		for best.length < lookAhead && pos+1 < limit {
			searched = pos + 1
			next := p.find(src, pos+1, pos+1-done)
			if next.score <= best.score+delayScore {
				break
			}
			best, pos = next, pos+1
		}
		for pos > done && pos > best.distance && src[pos-1] == src[pos-1-best.distance] {
			pos--
			best.length++
		}
		sequences = append(sequences, sequence{int32(pos - done), int32(best.length), int32(best.distance)})
		p.recent.use(int32(best.distance))
		pos += best.length
		done = pos
		if p.level != compression.Fast {
			for at, step := searched+1, 1; at < pos-1; at, step = at+step, 2*step+1 {
				p.insert(src, at)
			}
		}
		if pos-1 > searched {
			p.insert(src, pos-1)
		}
	}
	return sequences
}

// skip returns the next position after pos that may have a match. It uses the
// short table only, and takes longer steps the more literals there are since done.
func (p *lazyParser) skip(src []byte, pos, done int, skipShift uint) int {
	table, shift := p.short, p.shift&63
	first, second, third := int(p.recent[0]), int(p.recent[1]), int(p.recent[2])
	for {
		if pos += 1 + (pos-done)>>(skipShift&63); pos >= len(src)-matchStartMargin {
			return pos
		}
		word := load32(src, pos)
		hash := uint64(word) << 32 * hashPrime
		bucket, tag := &table[hash>>shift], hashTag(hash)
		earlier := *bucket ^ tag ^ tag<<32
		recent := min(uint16(word^load32(src, pos-first)), uint16(word^load32(src, pos-second)), uint16(word^load32(src, pos-third)))
		if recent == 0 || min(uint32(earlier), uint32(earlier>>32)) <= positionMask {
			return pos
		}
		*bucket = *bucket<<32 | tag | uint64(pos)
	}
}

// hashTag returns the bits of a hash that an entry keeps.
func hashTag(hash uint64) uint64 { return hash >> 16 & (1<<32 - 1) &^ positionMask }

// find enters pos in the tables and returns its best match.
func (p *lazyParser) find(src []byte, pos, literals int) (best candidate) {
	word, end := load64(src, pos), len(src)-matchEndMargin
	short, long := p.push(p.short, word<<32, pos), p.push(p.long, word, pos)
	for _, recent := range &p.recent {
		distance := int(recent)
		length := bits.TrailingZeros64(word^load64(src, pos-distance)) >> 3
		if length == 8 {
			length += matchLength(src, pos+8, distance, end)
		}
		if length > best.length {
			best.length, best.distance = length, distance
		}
	}
	if best.length < minMatch || best.length == minMatch && literals > maxShortGap {
		best.length = 0
	}
	best.score = byteScore * best.length
	if best.length >= goodRecentMatch {
		return best
	}
	for _, entry := range [...]uint32{uint32(short), uint32(short >> 32), uint32(long), uint32(long >> 32)} {
		if entry > positionMask {
			continue
		}
		distance := pos - int(entry)
		if distance < minDistance {
			// The data has a short period, which repeats at a multiple too.
			if distance = int(periodMultiples[distance&7]); distance > pos {
				continue
			}
		}
		length := bits.TrailingZeros64(word^load64(src, pos-distance)) >> 3
		if length == 8 {
			length += matchLength(src, pos+8, distance, end)
		}
		if score := byteScore*length - distanceBitScore*log2(distance); score > best.score && length > minNewMatch {
			best = candidate{length, distance, score}
		}
	}
	return best
}

var periodMultiples = [minDistance]byte{8, 8, 8, 9, 8, 10, 12, 14}

// matchLength counts the bytes of src[pos:end] that equal those distance before them.
func matchLength(src []byte, pos, distance, end int) int {
	a, b := src[pos:end], src[pos-distance:end-distance]
	n := 0
	for ; n+8 <= len(a); n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)>>3
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}
