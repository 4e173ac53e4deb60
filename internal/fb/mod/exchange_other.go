//go:build !linux

package mod

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
