// Package fault sorts failures into kinds, so that a damaged file, a gap in
// xfmount and a bug in xfmount are never mistaken for one another.
package fault

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Kind is a class of failure. It matches its errors under errors.Is.
type Kind string

// The kinds of failure.
const (
	Malformed   Kind = "malformed"
	Unsupported Kind = "unsupported"
	OverLimit   Kind = "over a limit"
	IO          Kind = "I/O"
	Bug         Kind = "bug in xfmount"
)

func (k Kind) Error() string { return string(k) }

type kindError struct {
	kind  Kind
	cause error
}

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }

// Malformedf reports input that breaks its format.
func Malformedf(format string, args ...any) error {
	return &kindError{Malformed, fmt.Errorf(format, args...)}
}

// Unsupportedf reports sound input that xfmount cannot handle.
func Unsupportedf(format string, args ...any) error {
	return &kindError{Unsupported, fmt.Errorf(format, args...)}
}

// OverLimitf reports input past a stated limit.
func OverLimitf(format string, args ...any) error {
	return &kindError{OverLimit, fmt.Errorf(format, args...)}
}

// KindOf returns the outermost kind in err. An error without one came from the system.
func KindOf(err error) Kind {
	if kind, ok := errors.AsType[Kind](err); ok {
		return kind
	}
	return IO
}

// Recover turns a panic into a Bug in *err when it is deferred, so that one file
// cannot take a mount down. It is a last net: parsers still check their input.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		slog.Debug("recovered from a panic", "stack", string(debug.Stack()))
		*err = &kindError{Bug, fmt.Errorf("%v (this is a bug in xfmount; please report it with the file)", cause)}
	}
}
