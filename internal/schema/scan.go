package schema

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Schema files are large and a mount needs little of them. So they are only
// cut into their entries, by matching brackets, and an entry is parsed when it
// is first asked for.

var errShape = errors.New("its JSON is damaged or cut short")

type scanner struct {
	text []byte
	at   int
}

// peek returns the next byte that is not white space, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if b := s.text[s.at]; b > ' ' {
			return b
		}
	}
	return 0
}

func (s *scanner) accept(b byte) bool {
	if s.peek() != b {
		return false
	}
	s.at++
	return true
}

var structural = [256]bool{'"': true, '{': true, '}': true, '[': true, ']': true}

// skip passes over one value and returns its text, without checking what is inside.
func (s *scanner) skip() ([]byte, error) {
	first := s.peek()
	text, start := s.text, s.at
	if !structural[first] {
		length := bytes.IndexAny(text[start:], ",]}")
		if length <= 0 {
			return nil, errShape
		}
		s.at += length
		return text[start:s.at], nil
	}
	depth := 0
	for i := start; i < len(text); i++ {
		b := text[i]
		switch {
		case !structural[b]:
			continue
		case b == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case b == '{' || b == '[':
			depth++
		default:
			depth--
		}
		if depth <= 0 && i < len(text) {
			s.at = i + 1
			return text[start:s.at], nil
		}
	}
	return nil, errShape
}

// each calls item at every item between two brackets. item must pass over it.
func (s *scanner) each(opening, closing byte, item func() error) error {
	if !s.accept(opening) {
		return errShape
	}
	for first := true; !s.accept(closing); first = false {
		if !first && !s.accept(',') {
			return errShape
		}
		if err := item(); err != nil {
			return err
		}
	}
	return nil
}

// members calls member with each key of an object. member must pass over the value.
func (s *scanner) members(member func(key string) error) error {
	return s.each('{', '}', func() error {
		key, err := s.string()
		if err != nil || !s.accept(':') {
			return errShape
		}
		return member(key)
	})
}

func (s *scanner) string() (string, error) {
	quoted, err := s.skip()
	if err != nil || quoted[0] != '"' {
		return "", errShape
	}
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1]), nil
	}
	var text string
	if json.Unmarshal(quoted, &text) != nil {
		return "", errShape
	}
	return text, nil
}
