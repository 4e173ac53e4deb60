package kraken

// The fields of a Kraken command, from the low bits up: 2 for the number of
// literals, 4 for the match length, 2 for the distance. The highest value of
// each takes the next entry of a list instead.
const (
	longLiterals  = 3
	minMatch      = 2
	longMatch     = 15
	longMatchBias = 14
	newDistance   = 3
)

// A krakenRun is a Kraken chunk being decoded. Its lists hold what is left.
type krakenRun struct {
	window
	commands  []byte
	distances []uint32
	lengths   []uint32
	recent    [3]int
}

func (d *decoder) krakenChunk(out []byte, pos, mode int, body []byte) error {
	var run krakenRun
	if err := d.openKraken(&run, out, pos, mode, body); err != nil {
		return err
	}
	if err := run.hurry(); err != nil {
		return err
	}
	return run.finish()
}

func (d *decoder) openKraken(run *krakenRun, out []byte, pos, mode int, body []byte) (err error) {
	if mode > modePlain {
		return errChunk
	}
	n := len(out) - pos
	run.out, run.delta = out, mode == modeDelta
	run.recent = [3]int{minDistance, minDistance, minDistance}
	if run.pos, body, err = openBody(out, pos, body, 13); err != nil {
		return err
	}
	switch body[0] >> 6 {
	case 2:
		return errExcessBytes
	case 3:
		return errChunk
	}
	if run.literals, body, err = d.array(body, n); err != nil {
		return err
	}
	if run.commands, body, err = d.array(body, n/minMatch); err != nil {
		return err
	}
	codes, extra, err := d.matchCodes(body, len(run.commands), n/4)
	if err != nil {
		return err
	}
	run.distances, run.lengths, err = d.expandCodes(&codes, extra, minDistance)
	return err
}

// finish runs the remaining commands and writes the literals after them.
func (r *krakenRun) finish() error {
	for _, command := range r.commands {
		literals, length, ok := r.sizes(command)
		if !ok || !r.emit(literals, r.recent[0]) || !r.pickDistance(command) {
			return errCommands
		}
		if err := r.match(r.recent[0], length); err != nil {
			return err
		}
	}
	if !r.emit(len(r.literals), r.recent[0]) || r.pos != len(r.out) || len(r.distances)+len(r.lengths) > 0 {
		return errCommands
	}
	return nil
}

// sizes returns a command's number of literals and its match length.
func (r *krakenRun) sizes(command byte) (literals, length int, ok bool) {
	literals, length = int(command&3), int(command>>2&15)+minMatch
	if literals == longLiterals {
		if len(r.lengths) == 0 {
			return 0, 0, false
		}
		literals, r.lengths = int(r.lengths[0]), r.lengths[1:]
	}
	if length == longMatch+minMatch {
		if len(r.lengths) == 0 {
			return 0, 0, false
		}
		length, r.lengths = int(r.lengths[0])+longMatchBias, r.lengths[1:]
	}
	return literals, length, true
}

// pickDistance puts a command's distance at the front of the recent ones.
func (r *krakenRun) pickDistance(command byte) bool {
	recent := &r.recent
	switch command >> 6 {
	case 1:
		recent[0], recent[1] = recent[1], recent[0]
	case 2:
		recent[0], recent[1], recent[2] = recent[2], recent[0], recent[1]
	case newDistance:
		if len(r.distances) == 0 {
			return false
		}
		recent[0], recent[1], recent[2] = int(r.distances[0]), recent[0], recent[1]
		r.distances = r.distances[1:]
	}
	return true
}
