package kraken

// A sequence is some literals and then a match.
type sequence struct {
	literals, length, distance int32
}

// recentDistances mirrors the decoder's.
type recentDistances [3]int32

var firstDistances = recentDistances{minDistance, minDistance, minDistance}

// use moves distance to the front and returns the command's field for it.
func (r *recentDistances) use(distance int32) int {
	index := newDistance
	if distance == r[2] {
		index = 2
	}
	if distance == r[1] {
		index = 1
	}
	if distance == r[0] {
		index = 0
	}
	second, third := r[1], r[2]
	if index > 1 {
		third = second
	}
	if index > 0 {
		second = r[0]
	}
	r[0], r[1], r[2] = distance, second, third
	return index
}

// commandLists is a parsed chunk, sorted into the lists that Kraken stores.
type commandLists struct {
	plain, delta []byte // the literals, both ways
	commands     []byte
	distances    []int32
	lengths      []byte
	long         []int32

	mode       int
	scale      int
	codes      []byte
	remainders []byte
	extra      [2]bitWriter
}

func (l *commandLists) collect(src []byte, pos int, sequences []sequence) {
	plain, delta := resize(l.plain, len(src)-pos+8), resize(l.delta, len(src)-pos+8)
	commands, distances := resize(l.commands, len(sequences)), resize(l.distances, len(sequences))
	l.lengths, l.long = l.lengths[:0], l.long[:0]
	recent := firstDistances
	literals, newDistances := 0, 0
	for i, s := range sequences {
		// Whole words are safe here, since no match starts near the end.
		for done := 0; ; done += 8 {
			word := load64(src, pos+done)
			store64(plain, literals+done, word)
			store64(delta, literals+done, subtractBytes(word, load64(src, pos+done-int(recent[0]))))
			if done+8 >= int(s.literals) {
				break
			}
		}
		literals += int(s.literals)
		pos += int(s.literals + s.length)
		if s.literals >= longLiterals {
			l.addLength(s.literals)
		}
		if s.length >= longMatch+minMatch {
			l.addLength(s.length - longMatchBias)
		}
		index := recent.use(s.distance)
		distances[newDistances] = s.distance
		newDistances += (index + 1) >> 2
		commands[i] = commandByte(int(s.literals), int(s.length), index)
	}
	total := literals + copy(plain[literals:], src[pos:])
	l.plain, l.delta = plain[:total], delta[:total]
	subtract(l.delta[literals:], src[pos:], src[pos-int(recent[0]):])
	l.commands, l.distances = commands, distances[:newDistances]
}

func commandByte(literals, length, index int) byte {
	return byte(min(literals, longLiterals) | min(length-minMatch, longMatch)<<2 | index<<6)
}

func (l *commandLists) addLength(length int32) {
	length -= lengthBias
	l.lengths = append(l.lengths, byte(min(length, longLength)))
	if length >= longLength {
		l.long = append(l.long, length-longLength)
	}
}

// subtractBytes subtracts each of the 8 bytes on its own.
func subtractBytes(a, b uint64) uint64 { return ((a | highBits) - b&^highBits) ^ (a^^b)&highBits }

func subtract(dst, a, b []byte) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		store64(dst, i, subtractBytes(load64(a, i), load64(b, i)))
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

func (l *commandLists) literals() []byte {
	if l.mode == modeDelta {
		return l.delta
	}
	return l.plain
}

// appendChunk writes the lists as an LZ chunk that opens with the given plain bytes.
func (l *commandLists) appendChunk(dst, opening []byte, arrays *arrayEncoder) []byte {
	l.mode = modePlain
	if len(l.plain) > maxRawArray && estimateSize(l.delta) < estimateSize(l.plain) {
		l.mode = modeDelta
	}
	l.scale = chooseScale(l.distances, arrays.level)
	l.writeExtraBits()

	start := len(dst)
	dst = append(appendU24(dst, 0), opening...)
	dst = arrays.append(dst, l.literals())
	dst = arrays.append(dst, l.commands)
	if l.scale > 0 {
		dst = append(dst, byte(127+l.scale))
	}
	dst = arrays.append(dst, l.codes)
	if l.scale > 1 {
		dst = arrays.append(dst, l.remainders)
	}
	dst = arrays.append(dst, l.lengths)
	dst = appendReversed(append(dst, l.extra[0].finish()...), l.extra[1].finish())
	appendU24(dst[:start], chunkLZ|l.mode<<chunkModeShift|(len(dst)-start-3))
	return dst
}

// writeExtraBits also fills codes and remainders.
func (l *commandLists) writeExtraBits() {
	for i := range l.extra {
		l.extra[i] = bitWriter{out: l.extra[i].out[:0]}
	}
	l.extra[1].write(len(l.long)+1, 2*log2(len(l.long)+1)+1)
	l.codes, l.remainders = resize(l.codes, len(l.distances)), resize(l.remainders, len(l.distances))
	for i, distance := range l.distances {
		var bits, width int
		l.codes[i], l.remainders[i], bits, width = splitDistance(distance, l.scale)
		l.extra[i&1].write(bits, width)
	}
	for i, length := range l.long {
		l.extra[i&1].write(int(length)+64, 2*log2(int(length)+64)-5)
	}
}
