// Package desktop ties xfmount into the system's file manager.
package desktop

import (
	"os/exec"
	"path/filepath"
	"runtime"
)

// Browse opens a folder or a drive in the file manager, and does not wait for it.
func Browse(dir string) error {
	program := "xdg-open"
	switch runtime.GOOS {
	case "windows":
		program, dir = "explorer.exe", filepath.Clean(dir+`\`)
	case "darwin":
		program = "open"
	}
	cmd := exec.Command(program, dir)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // Explorer's exit status means nothing
	return nil
}

// EntryName is the entry that Install adds to the menu of .archive files.
const EntryName = "Mount with xfmount"
