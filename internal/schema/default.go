package schema

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"xfmount/internal/jsontree"
)

// Default is the value that a property has when a resource omits it.
type Default struct {
	// JSON is the value on one line, without spaces.
	JSON string
	// Buffers counts the empty buffers in the value. Each takes an id when it is printed.
	Buffers int

	lines []line
}

// line is one line of a printed default.
type line struct {
	text   string
	depth  int
	buffer bool // text is followed by the next buffer id and `",`
}

const indentation = "                                                                "

// Append prints the value as it follows a key that is indented by depth levels.
// Its buffers are numbered from firstBuffer.
func (d *Default) Append(dst []byte, depth, firstBuffer int) []byte {
	for i, l := range d.lines {
		if i > 0 {
			dst = append(dst, '\n')
			for spaces := 2 * (depth + l.depth); spaces > 0; spaces -= len(indentation) {
				dst = append(dst, indentation[:min(spaces, len(indentation))]...)
			}
		}
		dst = append(dst, l.text...)
		if l.buffer {
			dst = append(strconv.AppendInt(dst, int64(firstBuffer), 10), `",`...)
			firstBuffer++
		}
	}
	return dst
}

// newDefault lays a JSON value out as WolvenKit prints it.
func newDefault(value []byte) (*Default, error) {
	l := layout{in: jsontext.NewDecoder(bytes.NewBuffer(value)), lines: []line{{}}}
	if err := l.value(0); err != nil {
		return nil, err
	}
	if _, err := l.in.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text after the value")
	}
	l.endLine()
	return &Default{JSON: l.compact.String(), Buffers: l.buffers, lines: l.lines}, nil
}

type layout struct {
	in      *jsontext.Decoder
	lines   []line
	current strings.Builder
	compact strings.Builder
	buffers int
}

func (l *layout) write(text string) {
	l.current.WriteString(text)
	l.compact.WriteString(text)
}

func (l *layout) endLine() {
	last := &l.lines[len(l.lines)-1]
	if !last.buffer {
		last.text = l.current.String()
	}
	l.current.Reset()
}

func (l *layout) newLine(depth int) {
	l.endLine()
	l.lines = append(l.lines, line{depth: depth})
}

func (l *layout) value(depth int) error {
	if depth > maxDefaultDepth {
		return errors.New("nested too deeply")
	}
	token, err := l.in.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '{':
		return l.container(depth, '{', '}')
	case '[':
		return l.container(depth, '[', ']')
	case '"':
		l.write(quote(token.String()))
	case '0':
		l.write(respell(token.String()))
	default:
		l.write(token.String())
	}
	return nil
}

// respell undoes what the script that made a type pack did to WolvenKit's spelling of a number.
func respell(number string) string {
	if value, err := strconv.ParseFloat(number, 32); err == nil && strings.HasSuffix(number, ".0") {
		return formatFloat(value)
	}
	return strings.ToUpper(number)
}

func formatFloat(value float64) string { return strconv.FormatFloat(value, 'G', 9, 64) }

func (l *layout) container(depth int, opening, closing jsontext.Kind) error {
	l.write(string(rune(opening)))
	count := 0
	for ; l.in.PeekKind() != closing; count++ {
		if count > 0 {
			l.write(",")
		}
		if l.in.PeekKind() != '0' {
			l.newLine(depth + 1)
		}
		if opening == '{' {
			if err := l.key(); err != nil {
				return err
			}
		}
		if err := l.value(depth + 1); err != nil {
			return err
		}
	}
	if count > 0 {
		l.newLine(depth)
	}
	l.write(string(rune(closing)))
	_, err := l.in.ReadToken()
	return err
}

func (l *layout) key() error {
	token, err := l.in.ReadToken()
	if err != nil {
		return err
	}
	key := token.String()
	l.write(quote(key) + ":")
	l.current.WriteByte(' ')
	if key == "BufferId" {
		last := &l.lines[len(l.lines)-1]
		last.text, last.buffer = l.current.String()+`"`, true
		l.buffers++
	}
	return nil
}

func quote(text string) string { return string(jsontree.AppendQuoted(nil, text)) }
