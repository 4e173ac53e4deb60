package kraken

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// Nothing here encodes Mermaid or Leviathan, so the tests invent streams: they
// draw random commands, and note the bytes that those stand for.

type inventor struct {
	*rand.Rand
	raw    []byte
	arrays arrayEncoder
}

func newInventor(seed uint64) *inventor {
	return &inventor{Rand: rand.New(rand.NewPCG(seed, 7)), raw: []byte("8 plain.")}
}

// size returns a number from least on, mostly a small one.
func (v *inventor) size(least int) int { return least + v.IntN(1<<v.IntN(1+v.IntN(10))) }

// literal adds a byte, and returns it as it is stored.
func (v *inventor) literal(delta bool, distance int) byte {
	value := byte(v.IntN(6) * 47)
	if delta {
		v.raw = append(v.raw, value+v.raw[len(v.raw)-distance])
	} else {
		v.raw = append(v.raw, value)
	}
	return value
}

func (v *inventor) match(distance, length int) {
	for range length {
		v.raw = append(v.raw, v.raw[len(v.raw)-distance])
	}
}

func (v *inventor) distance(least int) int { return min(v.size(least), len(v.raw)) }

func (v *inventor) stream(codec byte, mode int, body []byte) (stream, raw []byte) {
	stream = appendU24([]byte{blockMagic | blockRestart, codec}, 3+plainStart+len(body)-1)
	stream = appendU24(stream, chunkLZ|mode<<chunkModeShift|(plainStart+len(body)))
	return slices.Concat(stream, v.raw[:plainStart], body), v.raw
}

func (v *inventor) appendLists(dst []byte, lists [][]byte) []byte {
	if len(lists) > 1 {
		dst = append(dst, 0x80) // a multi-array with no sources
	}
	for _, list := range lists {
		dst = v.arrays.append(dst, list)
	}
	return dst
}

// InventLeviathan returns a stream of some size up to a chunk. The seed gives
// the mode, and distances are least or more.
func InventLeviathan(seed uint64, size, least int) (stream, raw []byte) {
	v, mode := newInventor(seed), int(seed%6)
	literals, commands := make([][]byte, literalLists[mode]), make([][]byte, 1+7*v.IntN(2))
	recent := slices.Repeat([]int{minDistance}, 7)
	emit := func(n int) {
		for i := range n {
			list := len(v.raw) % len(literals)
			switch mode {
			case modeFirstApart:
				list = 1 - min(i, 1)
			case modeByPrevious:
				list = int(v.raw[len(v.raw)-1] >> 4)
			}
			literals[list] = append(literals[list], v.literal(mode != modePlain && mode != modeByPrevious, recent[0]))
		}
	}
	codes := commandLists{scale: 1}
	var front, back []int
	for len(v.raw) < size {
		count, length, index := v.size(0), v.size(minMatch), v.IntN(8)
		list := &commands[len(v.raw)%len(commands)]
		*list = append(*list, byte(min(length-minMatch, leviathanLongMatch)|min(count, longLiterals)<<3|index<<5))
		if count >= longLiterals {
			front = append(front, count)
		}
		if length >= leviathanLongMatch+minMatch {
			back = slices.Insert(back, 0, length-leviathanLongMatchBias)
		}
		emit(count)
		if index == leviathanNewDistance {
			recent = append(recent[:index], v.distance(least))
			codes.distances = append(codes.distances, int32(recent[index]))
		}
		distance := recent[index]
		recent = slices.Insert(slices.Delete(recent, index, index+1), 0, distance)
		v.match(distance, length)
	}
	emit(v.size(matchStartMargin))
	for _, length := range append(front, back...) {
		codes.addLength(int32(length))
	}
	codes.writeExtraBits()
	body := v.arrays.append(v.arrays.append([]byte{127 + 1}, codes.codes), codes.lengths)
	body = v.appendLists(body, literals)
	if len(commands) > 1 {
		body = append(body, eightCommandLists)
	}
	body = append(v.appendLists(body, commands), codes.extra[0].finish()...)
	return v.stream(codecLeviathan, mode, appendReversed(body, codes.extra[1].finish()))
}

// InventMermaid returns a stream of some size up to a chunk. The seed gives the mode.
func InventMermaid(seed uint64, size int) (stream, raw []byte) {
	v := newInventor(seed)
	m := mermaidLists{inventor: v, delta: seed%2 == modeDelta, recent: minDistance}
	m.half(0, min(size, halfSize))
	split := len(m.commands)
	m.half(halfSize, size)
	body := v.arrays.append(v.arrays.append(nil, m.literals), m.commands)
	if size > halfSize {
		body = binary.LittleEndian.AppendUint16(body, uint16(split))
	}
	body = append(binary.LittleEndian.AppendUint16(body, uint16(len(m.near)/2)), m.near...)
	body = append(body, byte(len(m.far)/3), byte(len(m.far)/3>>8), 0)
	return v.stream(codecMermaid, int(seed%2), slices.Concat(body, m.far, m.lengths))
}

type mermaidLists struct {
	*inventor
	delta                                  bool
	recent                                 int
	literals, commands, near, far, lengths []byte
}

func (m *mermaidLists) emit(n int) {
	for range n {
		m.literals = append(m.literals, m.literal(m.delta, m.recent))
	}
}

func (m *mermaidLists) longLength() int {
	first, more := m.IntN(256), m.IntN(20)
	if m.lengths = append(m.lengths, byte(first)); first <= 251 {
		return first
	}
	m.lengths = append(m.lengths, byte(more), 0)
	return first + 4*more
}

func (m *mermaidLists) half(start, end int) {
	for len(m.raw) < end-500 {
		command, length := m.IntN(256), 0
		switch {
		case command == 0:
			m.emit(m.longLength() + 64)
		case command == 1:
			length = m.longLength() + 91
		case command >= firstShortCommand:
			m.emit(command & 7)
			length = command >> 3 & 15
		case start == 0:
			continue // there is nothing for a far offset to reach
		case command == 2:
			length = m.longLength() + 29
		default:
			length = command + 5
		}
		if command >= 2 && command < firstShortCommand {
			offset := m.size(minDistance)
			m.far, m.recent = append(m.far, byte(offset), byte(offset>>8), 0), len(m.raw)-start+offset
		} else if command != 0 && command < firstRecentCommand {
			m.recent = m.distance(minDistance)
			m.near = binary.LittleEndian.AppendUint16(m.near, uint16(m.recent))
		}
		m.commands = append(m.commands, byte(command))
		m.match(m.recent, length)
	}
	m.emit(end - len(m.raw))
}
