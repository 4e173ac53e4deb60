//go:build windows || (darwin && cgo) || (linux && cgofuse)

package mount

// readersKeepTheirVersion is unset because all who have a path open share one
// cache: an import reaches them as if the file had been overwritten in place.
const readersKeepTheirVersion = false
