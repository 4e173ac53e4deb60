//go:build unix

package diskfile

import "os"

func openShared(path string) (*os.File, error) { return os.Open(path) }
