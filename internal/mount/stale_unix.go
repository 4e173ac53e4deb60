//go:build unix

package mount

// ClearStale frees a mount point whose process was killed, and reports whether it was one.
func ClearStale(point string) (bool, error) {
	if !isStale(checkEmpty(point)) {
		return false, nil
	}
	return true, detach(point)
}
