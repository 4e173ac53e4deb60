package names

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"xfmount/internal/fault"
	"xfmount/internal/kark"
	"xfmount/internal/textfile"
)

const batchSize = 256 << 10

// ReadList calls found with each path of a name list, made clean but not checked by Safe.
// The paths share memory: clone the few that are kept for long.
//
// A list is text with a path on each line, which may be followed by a comma, a semicolon or
// a tab and its hash, or such text compressed as in WolvenKit's usedhashes.kark.
func ReadList(r io.Reader, found func(path string)) (err error) {
	defer fault.Recover(&err)
	text, err := listText(r)
	if err != nil {
		return err
	}
	batches := bufio.NewScanner(text)
	batches.Buffer(make([]byte, batchSize), batchSize)
	batches.Split(wholeLines)
	total := 0
	for batches.Scan() {
		batch := batches.Bytes()
		if total += len(batch); total > maxListSize {
			return fault.OverLimitf("the name list is longer than the limit of %d bytes", maxListSize)
		}
		if bytes.IndexByte(batch, 0) >= 0 {
			return errNoList
		}
		readLines(batch, found)
	}
	if errors.Is(batches.Err(), bufio.ErrTooLong) {
		return errNoList
	}
	return batches.Err()
}

var errNoList = fault.Malformedf("not a name list: expected text with one path on each line, or a .kark file")

func listText(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, batchSize)
	var text io.Reader = buffered
	if head, _ := buffered.Peek(kark.HeaderSize); kark.IsFrame(head) {
		frame, err := io.ReadAll(io.LimitReader(buffered, maxListSize))
		if err != nil {
			return nil, err
		}
		plain, err := kark.Decode(frame, maxListSize)
		if err != nil {
			return nil, err
		}
		text = bytes.NewReader(plain)
	}
	return transform.NewReader(text, textfile.Decoder()), nil
}

// wholeLines splits off as many lines as are at hand, once there are enough to be worth a string.
func wholeLines(data []byte, atEOF bool) (advance int, lines []byte, err error) {
	const worthwhile = 64 << 10
	if advance = len(data); !atEOF {
		advance = bytes.LastIndexAny(data, "\r\n") + 1
	}
	if advance == 0 || !atEOF && len(data) < worthwhile {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}

// readLines cleans a batch in one pass where it can, as the game's list has millions of lines.
func readLines(batch []byte, found func(path string)) {
	var all byte
	for i, c := range batch {
		all |= c
		batch[i] = folded[c]
	}
	text := string(batch)
	clean := trim
	if all >= utf8.RuneSelf || strings.Contains(text, "//") {
		clean = Clean
	}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		text = strings.TrimPrefix(rest, "\n") // the second half of a CRLF
		if path := clean(withoutHash(line)); path != "" {
			found(path)
		}
	}
}

var folded = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
	}
	for c := byte('A'); c <= 'Z'; c++ {
		table[c] = c - 'A' + 'a'
	}
	table['\\'], table['\t'], table['\r'] = '/', ' ', '\n'
	return table
}()

// withoutHash drops the columns of numbers after a path, also as a spreadsheet rewrites them: "1,71385e+19".
func withoutHash(line string) string {
	end := len(line)
	for i := end - 1; i >= 0; i-- {
		switch c := line[i]; {
		case c == ',' || c == ';' || c == ' ':
			end = i
		case c-'0' > 9 && c != '"' && c != '.' && c != 'e' && c != '+':
			return line[:end]
		}
	}
	return line[:end]
}
