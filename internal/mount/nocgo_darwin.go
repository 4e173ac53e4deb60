//go:build !cgo

package mount

func serve(*core, string, Options) (session, error) {
	return session{}, &DriverError{"macFUSE", "this xfmount was built without cgo", "CGO_ENABLED=1 go install ./cmd/xfmount"}
}
