//go:build windows || (darwin && cgo) || (linux && cgofuse)

package mount

import (
	"regexp"
	"strings"
)

// privateBase is where WinFsp and Cygwin put the characters that a Windows name cannot hold.
const privateBase = 0xF000

// deviceName matches the stems that Windows takes for devices, with any extension.
var deviceName = regexp.MustCompile(`^(?i:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *$`)

// escapeWindows makes a name one that programs on Windows can open. It moves the
// first letter of a device's name, and a final dot or space, to the private range.
// WinFsp does the same for the characters that are never allowed.
func escapeWindows(name string) string {
	if stem, _, _ := strings.Cut(name, "."); len(stem) >= 3 && strings.ContainsRune("cpanlCPANL", rune(stem[0])) && deviceName.MatchString(stem) {
		name = string(privateBase+rune(name[0])) + name[1:]
	}
	if strings.HasSuffix(name, ".") || strings.HasSuffix(name, " ") {
		last := len(name) - 1
		name = name[:last] + string(privateBase+rune(name[last]))
	}
	return name
}

// unescapeWindows undoes escapeWindows, and leaves alone any name that it did not make.
func unescapeWindows(name string) string {
	plain := strings.Map(func(r rune) rune {
		if privateBase < r && r < privateBase+0x80 {
			return r - privateBase
		}
		return r
	}, name)
	if plain == "." || plain == ".." || strings.Contains(plain, "/") || escapeWindows(plain) != name {
		return name
	}
	return plain
}

// mapNames applies convert to each name in a path.
func mapNames(slashed string, convert func(string) string) string {
	names := strings.Split(slashed, "/")
	for i, name := range names {
		names[i] = convert(name)
	}
	return strings.Join(names, "/")
}
