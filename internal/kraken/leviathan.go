package kraken

// Leviathan's further modes keep several lists of literals. All but
// modeByPrevious store them as deltas.
const (
	modeFirstApart = 2 // the first literal of each run has a list of its own
	modeByOffset4  = 3 // by position
	modeByPrevious = 4 // by the high half of the byte before
	modeByOffset16 = 5
)

var literalLists = [...]int{modeDelta: 1, modePlain: 1, modeFirstApart: 2, modeByOffset4: 4, modeByPrevious: 16, modeByOffset16: 16}

// The fields of a Leviathan command, from the low bits up: 3 for the match
// length, 2 for the number of literals, 3 for the distance. The highest value
// of each takes an entry of a list instead.
const (
	leviathanLongMatch     = 7
	leviathanLongMatchBias = 6
	leviathanNewDistance   = 7

	// eightCommandLists announces commands that are kept apart by position.
	eightCommandLists = 0x83
)

// A listSet is some lists, a power of two, that lie end to end.
type listSet struct {
	// data runs on to the end of scratch memory, so reading past a list is
	// harmless, and it is enough to check the ends once.
	data      []byte
	mask      int
	next, end [16]int
}

func (s *listSet) take(list int) byte {
	next := &s.next[list&s.mask&15]
	*next++
	return s.data[*next-1]
}

// listSet decodes an array if count is 1, or else a multi-array.
func (d *decoder) listSet(s *listSet, src []byte, count, limit int) (rest []byte, err error) {
	room, err := d.alloc(limit)
	if err != nil {
		return nil, err
	}
	s.data, s.mask = room[:cap(room)], count-1
	if count == 1 {
		s.end[0], rest, err = d.arrayInto(room, src)
		return rest, err
	}
	var lists [16][]byte
	rest, err = d.multiArray(lists[:count], room, src)
	size := 0
	for i, list := range lists[:count] {
		s.next[i] = size
		size += len(list)
		s.end[i] = size
	}
	return rest, err
}

// A leviathanRun is a Leviathan chunk being decoded. Its lists hold what is left.
type leviathanRun struct {
	out                []byte // from the start of the stream to the end of the chunk
	pos                int    // chunks are aligned, so its low bits are those within the chunk
	mode               int
	literals, commands listSet
	commandsLeft       int
	distances          []uint32
	lengths            []uint32  // for literals at the front, for matches at the back
	recent             [8]uint32 // seven, and room for a new one
}

func (d *decoder) leviathanChunk(out []byte, pos, mode int, body []byte) error {
	run := leviathanRun{out: out, mode: mode}
	if err := d.openLeviathan(&run, pos, body); err != nil {
		return err
	}
	if err := run.hurry(); err != nil {
		return err
	}
	return run.finish()
}

func (d *decoder) openLeviathan(run *leviathanRun, pos int, body []byte) (err error) {
	if run.mode >= len(literalLists) {
		return errChunk
	}
	n := len(run.out) - pos
	for i := range run.recent {
		run.recent[i] = minDistance
	}
	if run.pos, body, err = openBody(run.out, pos, body, 13); err != nil {
		return err
	}
	codes, body, err := d.matchCodes(body, n/3, n/5)
	if err != nil {
		return err
	}
	if body, err = d.listSet(&run.literals, body, literalLists[run.mode], n); err != nil {
		return err
	}
	lists := 1
	if len(body) > 0 && body[0]&0x80 != 0 {
		if body[0] != eightCommandLists {
			return errChunk
		}
		lists, body = 8, body[1:]
	}
	if body, err = d.listSet(&run.commands, body, lists, n/minMatch); err != nil {
		return err
	}
	run.commandsLeft = run.commands.end[lists-1]
	run.distances, run.lengths, err = d.expandCodes(&codes, body, 1)
	return err
}

// finish runs the remaining commands and writes the literals after them.
func (r *leviathanRun) finish() error {
	for range r.commandsLeft {
		command := r.commands.take(r.pos)
		literals, length, ok := r.sizes(command)
		if !ok || literals+length > len(r.out)-r.pos {
			return errCommands
		}
		r.emit(literals)
		if !r.pickDistance(int(command >> 5)) {
			return errCommands
		}
		if int(r.recent[0]) > r.pos {
			return errDistance
		}
		copyMatch(r.out, r.pos, int(r.recent[0]), length)
		r.pos += length
	}
	r.emit(len(r.out) - r.pos)
	if r.literals.next != r.literals.end || r.commands.next != r.commands.end || len(r.distances)+len(r.lengths) > 0 {
		return errCommands
	}
	return nil
}

// sizes returns a command's number of literals and its match length.
func (r *leviathanRun) sizes(command byte) (literals, length int, ok bool) {
	literals, length = int(command>>3&3), int(command&7)+minMatch
	if literals == longLiterals {
		if len(r.lengths) == 0 {
			return 0, 0, false
		}
		literals, r.lengths = int(r.lengths[0]), r.lengths[1:]
	}
	if length == leviathanLongMatch+minMatch {
		last := len(r.lengths) - 1
		if last < 0 {
			return 0, 0, false
		}
		length, r.lengths = int(r.lengths[last])+leviathanLongMatchBias, r.lengths[:last]
	}
	return literals, length, true
}

// pickDistance puts a distance at the front of the recent ones.
func (r *leviathanRun) pickDistance(index int) bool {
	if index == leviathanNewDistance {
		if len(r.distances) == 0 {
			return false
		}
		r.recent[index], r.distances = r.distances[0], r.distances[1:]
	}
	distance := r.recent[index]
	copy(r.recent[1:], r.recent[:index])
	r.recent[0] = distance
	return true
}

// emit writes the next n literals.
func (r *leviathanRun) emit(n int) {
	out, pos, end := r.out, r.pos, r.pos+n
	lists, distance := &r.literals, int(r.recent[0])
	r.pos = end
	switch r.mode {
	case modePlain:
		lists.next[0] += copy(out[pos:end], lists.data[lists.next[0]:])
	case modeDelta, modeFirstApart:
		if r.mode == modeFirstApart && pos < end {
			out[pos] = lists.take(1) + out[pos-distance]
			pos++
		}
		addLiterals(out, pos, distance, lists.data[lists.next[0]:][:end-pos])
		lists.next[0] += end - pos
	case modeByPrevious:
		for ; pos < end; pos++ {
			out[pos] = lists.take(int(out[pos-1] >> 4))
		}
	default:
		for ; pos < end; pos++ {
			out[pos] = lists.take(pos) + out[pos-distance]
		}
	}
}
