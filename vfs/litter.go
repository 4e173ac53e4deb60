package vfs

import (
	"path"
	"regexp"
	"strings"
)

// litterName matches what editors, file managers and downloads leave behind. Backups
// of a resource are among them, and only their names tell them from the resource.
var litterName = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`[.~].*`,         // vim's swap files, rsync's and GIO's temporary files, macOS's litter
	`.*~`,            // vim's and Krita's backups
	`#.*#`,           // Emacs
	`sed[a-z0-9]{6}`, // sed -i
	`[0-9]{4}`,       // vim's probes, 4913 and up
	`thumbs\.db|desktop\.ini`,
	`.*\.(tmp|temp|bak|old|orig|swp|swx|part|crdownload|blend[0-9]+)`,
}, "|") + `)$`)

func isLitter(name string) bool { return litterName.MatchString(path.Base(name)) }
