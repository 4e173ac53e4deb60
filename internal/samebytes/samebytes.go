// Package samebytes compares files without holding them in memory.
package samebytes

import (
	"bytes"
	"io"

	"xfmount/internal/fault"
)

const step = 1 << 20

// Content is the bytes of a file.
type Content interface {
	io.ReaderAt
	Size() int64
}

// Equal reports whether a and b hold the same bytes. It reads only up to the first difference.
func Equal(a, b Content) (_ bool, err error) {
	defer fault.Recover(&err)
	size := a.Size()
	if size != b.Size() {
		return false, nil
	}
	left, right := make([]byte, min(step, size)), make([]byte, min(step, size))
	for at := int64(0); at < size; at += step {
		want := int(min(step, size-at))
		if n, err := a.ReadAt(left[:want], at); n < want {
			return false, err
		}
		if n, err := b.ReadAt(right[:want], at); n < want {
			return false, err
		}
		if !bytes.Equal(left[:want], right[:want]) {
			return false, nil
		}
	}
	return true, nil
}
