//go:build !windows

package desktop

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	entryFile = "applications/xfmount.desktop"
	typeFile  = "mime/packages/xfmount.xml"
	mediaType = "application/x-redengine-archive"

	typeDefinition = `<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="` + mediaType + `">
    <comment>Cyberpunk 2077 archive</comment>
    <glob pattern="*.archive"/>
    <magic><match type="string" offset="0" value="RDAR"/></magic>
  </mime-type>
</mime-info>
`
)

// quoteExec escapes twice, as a desktop entry's Exec is a quoted argument inside a string.
var quoteExec = strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`, "\n", `\n`)

// Install adds the entry for the current user.
func Install(program string) error {
	entry := "[Desktop Entry]\nType=Application\nName=" + EntryName + "\nExec=\"" + quoteExec.Replace(program) +
		"\" %F\nTerminal=true\nNoDisplay=true\nMimeType=" + mediaType + ";\n"
	return change(map[string]string{entryFile: entry, typeFile: typeDefinition}, func(file, text string) error {
		return errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666))
	})
}

// Uninstall removes the entry, if it is there.
func Uninstall() error {
	return change(map[string]string{entryFile: "", typeFile: ""}, func(file, _ string) error {
		if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

func change(files map[string]string, apply func(file, text string) error) error {
	if runtime.GOOS == "darwin" {
		return errors.New("there is no menu entry for the Finder; run `xfmount SOURCE` in a terminal")
	}
	data := os.Getenv("XDG_DATA_HOME")
	if data == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		data = filepath.Join(home, ".local/share")
	}
	for name, text := range files {
		if err := apply(filepath.Join(data, name), text); err != nil {
			return err
		}
	}
	// A desktop without these programs reads the files itself, or at the next login.
	_ = exec.Command("update-mime-database", filepath.Join(data, "mime")).Run()
	_ = exec.Command("update-desktop-database", filepath.Join(data, "applications")).Run()
	return nil
}
