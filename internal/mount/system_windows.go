package mount

import (
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/windows/registry"
)

var errNoDriver = &DriverError{"WinFsp", "it is not installed", "winget install WinFsp.WinFsp (or download it from https://winfsp.dev)"}

// findDriver looks for WinFsp's library where its installer records it.
func findDriver() error {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `Software\WinFsp`, registry.QUERY_VALUE|registry.WOW64_32KEY)
	if err != nil {
		return errNoDriver
	}
	defer key.Close()
	dir, _, err := key.GetStringValue("InstallDir")
	if err != nil {
		return errNoDriver
	}
	library := map[string]string{"amd64": "winfsp-x64.dll", "arm64": "winfsp-a64.dll", "386": "winfsp-x86.dll"}[runtime.GOARCH]
	if _, err := os.Stat(filepath.Join(dir, "bin", library)); err != nil {
		return errNoDriver
	}
	return nil
}
