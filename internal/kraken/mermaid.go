package kraken

// Mermaid and Selkie are one format. A chunk is two halves, so that near
// distances fit 16 bits, and has one recent distance.
const (
	halfSize = chunkSize / 2

	// Commands below this are a long literal run, a long match or a far match.
	firstShortCommand = 24
	// Commands from this on keep the recent distance.
	firstRecentCommand = 128

	nearAsArrays   = 0xFFFF
	farCountEscape = 4095
	// A far offset from wideOffset on has a fourth byte, once the output is that long.
	wideOffset = 0xC00000
)

// A mermaidRun is a Mermaid chunk being decoded. Its lists hold what is left.
type mermaidRun struct {
	window
	commands [2][]byte // of each half
	far      [2][]uint32
	near     []byte // 16 bits each
	lengths  []byte
	recent   int
}

func (d *decoder) mermaidChunk(out []byte, pos, mode int, body []byte) error {
	run, err := d.openMermaid(out, pos, mode, body)
	if err != nil {
		return err
	}
	for half := range run.commands {
		start := min(pos+half*halfSize, len(out))
		run.out = out[:min(start+halfSize, len(out))]
		if err := run.half(start, run.commands[half], run.far[half]); err != nil {
			return err
		}
	}
	if len(run.literals)+len(run.near)+len(run.lengths) > 0 {
		return errCommands
	}
	return nil
}

func (d *decoder) openMermaid(out []byte, pos, mode int, body []byte) (run mermaidRun, err error) {
	if mode > modePlain {
		return run, errChunk
	}
	n := len(out) - pos
	run.delta, run.recent = mode == modeDelta, minDistance
	if run.pos, body, err = openBody(out, pos, body, 10); err != nil {
		return run, err
	}
	if run.literals, body, err = d.array(body, n); err != nil {
		return run, err
	}
	commands, body, err := d.array(body, n)
	if err != nil {
		return run, err
	}
	split := len(commands)
	if n > halfSize {
		if len(body) < 2 || u16le(body) > len(commands) {
			return run, errCommands
		}
		split, body = u16le(body), body[2:]
	}
	run.commands = [2][]byte{commands[:split], commands[split:]}
	if run.near, body, err = d.nearDistances(body, n/2); err != nil {
		return run, err
	}
	run.lengths, err = d.farOffsets(&run.far, body, pos)
	return run, err
}

func (d *decoder) nearDistances(src []byte, limit int) (near, rest []byte, err error) {
	if len(src) < 2 {
		return nil, nil, errShort
	}
	count, src := u16le(src), src[2:]
	if count != nearAsArrays {
		if 2*count > len(src) {
			return nil, nil, errShort
		}
		return src[:2*count], src[2*count:], nil
	}
	high, src, err := d.array(src, limit)
	if err != nil {
		return nil, nil, err
	}
	low, src, err := d.array(src, limit)
	if err != nil {
		return nil, nil, err
	}
	if len(low) != len(high) {
		return nil, nil, errExtraBits
	}
	near, err = d.alloc(2 * len(low))
	for i := range len(near) / 2 {
		near[2*i], near[2*i+1] = low[i], high[i]
	}
	return near, src, err
}

// farOffsets reads the offsets of both halves of the chunk at pos.
func (d *decoder) farOffsets(far *[2][]uint32, src []byte, pos int) (rest []byte, err error) {
	if len(src) < 3 {
		return nil, errShort
	}
	counts := [2]int{u24le(src) >> 12, u24le(src) & 0xFFF}
	src = src[3:]
	for half, count := range counts {
		if count == farCountEscape {
			if len(src) < 2 {
				return nil, errShort
			}
			counts[half], src = u16le(src), src[2:]
		}
	}
	if counts[0]+counts[1] > len(d.distances) {
		return nil, errExtraBits
	}
	*far = [2][]uint32{d.distances[:counts[0]], d.distances[counts[0]:][:counts[1]]}
	for half, offsets := range far {
		wide := pos+half*halfSize >= wideOffset-1
		for i := range offsets {
			if len(src) < 3 {
				return nil, errShort
			}
			offsets[i], src = uint32(u24le(src)), src[3:]
			if wide && offsets[i] >= wideOffset {
				if len(src) == 0 {
					return nil, errShort
				}
				offsets[i], src = offsets[i]+uint32(src[0])<<22, src[1:]
			}
		}
	}
	return src, nil
}

// half fills out. Far offsets count back from start.
func (r *mermaidRun) half(start int, commands []byte, far []uint32) error {
	for _, command := range commands {
		literals, length, ok := r.sizes(int(command))
		if !ok || !r.emit(literals, r.recent) {
			return errCommands
		}
		switch {
		case command >= firstRecentCommand || command == 0:
		case command >= firstShortCommand || command == 1:
			if len(r.near) < 2 {
				return errCommands
			}
			r.recent, r.near = u16le(r.near), r.near[2:]
		case len(far) == 0:
			return errCommands
		default:
			r.recent, far = r.pos-start+int(far[0]), far[1:]
		}
		if err := r.match(r.recent, length); err != nil {
			return err
		}
	}
	if !r.emit(len(r.out)-r.pos, r.recent) || len(far) > 0 {
		return errCommands
	}
	return nil
}

// sizes returns a command's number of literals and its match length.
func (r *mermaidRun) sizes(command int) (literals, length int, ok bool) {
	switch {
	case command >= firstShortCommand:
		return command & 7, command >> 3 & 15, true
	case command > 2:
		return 0, command + 5, true
	case len(r.lengths) == 0:
		return 0, 0, false
	}
	length, r.lengths = int(r.lengths[0]), r.lengths[1:]
	if length > 251 {
		if len(r.lengths) < 2 {
			return 0, 0, false
		}
		length, r.lengths = length+4*u16le(r.lengths), r.lengths[2:]
	}
	switch command {
	case 0:
		return length + 64, 0, true
	case 1:
		return 0, length + 91, true
	}
	return 0, length + 29, true
}
