package mount

import (
	"bytes"
	"os"
	"path"
	"strconv"
	"strings"
)

func (who caller) procFile(name string) string {
	return "/proc/" + strconv.Itoa(int(who)) + "/" + name
}

// program returns the name of the caller's executable, or "" if it cannot be told.
func (who caller) program() string {
	exe, err := os.Readlink(who.procFile("exe"))
	if err != nil {
		return ""
	}
	name := path.Base(exe)
	if name == "busybox" || name == "coreutils" { // one executable for many commands
		command, _ := os.ReadFile(who.procFile("comm"))
		return strings.TrimSpace(string(command))
	}
	return name
}

// process returns the process of a thread, since FUSE names only the thread.
func (who caller) process() caller {
	status, _ := os.ReadFile(who.procFile("status"))
	_, rest, _ := bytes.Cut(status, []byte("\nTgid:\t"))
	number, _, _ := bytes.Cut(rest, []byte("\n"))
	if id, err := strconv.Atoi(string(number)); err == nil {
		return caller(id)
	}
	return who
}
