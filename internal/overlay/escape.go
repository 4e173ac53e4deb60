package overlay

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

// deviceName matches what Windows takes for a device in any folder and with any extension.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// diskPath spells a path of the tree so that every system stores it as it is.
// The spelling is the same everywhere, so an overlay can move between systems.
func diskPath(path string) string {
	names := strings.Split(path, "/")
	for i, name := range names {
		names[i] = escape(name)
	}
	return filepath.Join(names...)
}

func escape(name string) string {
	var out strings.Builder
	for i := range len(name) {
		c := name[i]
		switch {
		case c < ' ', strings.IndexByte(`%"*:<>?\|`, c) >= 0,
			i == 0 && deviceName.MatchString(name),
			i == len(name)-1 && (c == '.' || c == ' '):
			fmt.Fprintf(&out, "%%%02X", c)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// treeName undoes escape. It fails for a name that escape cannot have made.
func treeName(diskName string) (string, bool) {
	name, err := url.PathUnescape(diskName)
	return name, err == nil && !strings.Contains(name, "/") && escape(name) == diskName
}
