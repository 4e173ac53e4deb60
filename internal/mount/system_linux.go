package mount

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"
)

// packageManagers are the install commands of the common distributions.
var packageManagers = []struct{ program, install string }{
	{"apt-get", "sudo apt install"},
	{"dnf", "sudo dnf install"},
	{"pacman", "sudo pacman -S"},
	{"zypper", "sudo zypper install"},
	{"apk", "sudo apk add"},
}

func installCommand(pkg string) string {
	for _, manager := range packageManagers {
		if _, err := exec.LookPath(manager.program); err == nil {
			return manager.install + " " + pkg
		}
	}
	return "install your distribution's package " + pkg + " (on Debian and Ubuntu: sudo apt install " + pkg + ")"
}

// findDriver checks for the device, and for the right or the helper to mount with.
func findDriver() error {
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) {
		return &DriverError{"FUSE", "this user may not open /dev/fuse", "sudo chmod 666 /dev/fuse"}
	}
	if err != nil {
		return &DriverError{"FUSE", "there is no /dev/fuse",
			installCommand("fuse3") + " && sudo modprobe fuse (start a container with --device /dev/fuse --cap-add SYS_ADMIN)"}
	}
	device.Close()
	switch {
	case mayMount():
		return nil
	case os.Geteuid() == 0:
		return &DriverError{"FUSE", "root lacks the right to mount here", "start the container with --cap-add SYS_ADMIN"}
	case fusermount() == "":
		return &DriverError{"FUSE", "fusermount3 is not installed", installCommand("fuse3")}
	}
	return nil
}

func mayMount() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

// fusermount returns the helper that mounts for ordinary users, or "".
func fusermount() string {
	names := []string{"fusermount3", "/bin/fusermount3", "fusermount", "/bin/fusermount"}
	i := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if i < 0 {
		return ""
	}
	return names[i]
}

// detach unmounts lazily: programs that are inside do not hold it up.
func detach(point string) error {
	err := unix.Unmount(point, unix.MNT_DETACH)
	helper := fusermount()
	if !errors.Is(err, unix.EPERM) || helper == "" {
		return err
	}
	if output, err := exec.Command(helper, "-u", "-z", "--", point).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w", bytes.TrimSpace(output), err)
	}
	return nil
}
