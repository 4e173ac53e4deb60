package material

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// namedStandIns is how many of the paths with one cause a warning names.
const namedStandIns = 5

// StandIn notes, for WarnOfStandIns, that a resource cannot be used.
func (l *Library) StandIn(ref Ref, cause error) {
	paths := l.standIns[cause.Error()]
	put(&paths, ref.Path, true)
	put(&l.standIns, cause.Error(), paths)
}

// WarnOfStandIns gives one warning for each cause, since without the game a mesh lacks dozens of resources.
func (l *Library) WarnOfStandIns() {
	for _, cause := range slices.Sorted(maps.Keys(l.standIns)) {
		paths := slices.Sorted(maps.Keys(l.standIns[cause]))
		if len(paths) == 1 {
			l.Warn("a stand-in replaces %s: %s", paths[0], cause)
			continue
		}
		list := strings.Join(paths[:min(len(paths), namedStandIns)], ", ")
		if more := len(paths) - namedStandIns; more > 0 {
			list += fmt.Sprintf(" and %d more", more)
		}
		l.Warn("a stand-in replaces each of %s: %s", list, cause)
	}
	l.standIns = nil
}
