package main

import (
	"errors"
	"fmt"
)

// Exit statuses.
const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitPartial = 3
)

// exitError is an error with an exit status other than exitFailed.
type exitError struct {
	status int
	error
}

func (e *exitError) Unwrap() error { return e.error }

func usageErrorf(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

func partialErrorf(format string, args ...any) error {
	return &exitError{exitPartial, fmt.Errorf(format, args...)}
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.status
	} else if err != nil {
		return exitFailed
	}
	return exitDone
}
