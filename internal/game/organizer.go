package game

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"xfmount/internal/textfile"
)

// scanOrganizer rebuilds the view that Mod Organizer 2 gives only to the programs it starts.
func scanOrganizer(settingsFile string) (Layout, error) {
	text, err := textfile.Read(settingsFile)
	if err != nil {
		return Layout{}, err
	}
	settings, instance := parseINI(text), filepath.Dir(settingsFile)
	if name := qtString(settings["general/gamename"]); name != "" && !strings.EqualFold(name, "Cyberpunk 2077") {
		return Layout{}, fmt.Errorf("%s is a Mod Organizer instance for %q, not for Cyberpunk 2077", instance, name)
	}
	base := hostPath(instance, qtString(settings["settings/base_directory"]))
	folder := func(key, fallback string) string {
		path := cmp.Or(qtString(settings["settings/"+key+"_directory"]), fallback)
		return hostPath(base, strings.ReplaceAll(path, "%BASE_DIR%", "."))
	}
	profile := cmp.Or(qtString(settings["general/selected_profile"]), "Default")
	list, err := textfile.Read(filepath.Join(folder("profiles", "profiles"), profile, "modlist.txt"))
	if err != nil {
		return Layout{}, fmt.Errorf("the Mod Organizer profile %q has no list of mods: %w", profile, err)
	}
	root := hostPath(instance, qtString(settings["general/gamepath"]))
	v := newView(slices.Concat([]string{folder("overwrite", "overwrite")}, enabledMods(list, folder("mod", "mods")))...)
	if IsRoot(root) {
		v.layers = append(v.layers, root)
	}
	v.hidden = hiddenBy(settings)
	layout := v.scan(root)
	if !IsRoot(root) {
		layout.Root = ""
		layout.Notes = append(layout.Notes, fmt.Sprintf("the game is not at %s, where Mod Organizer expects it, so only the mods are shown", root))
	}
	return layout, nil
}

// enabledMods returns the folders of a profile's mods, the winning one first.
func enabledMods(list, dir string) (folders []string) {
	onDisk := map[string]string{}
	for _, it := range newView(dir).list("") {
		onDisk[strings.ToLower(it.name)] = it.path
	}
	for line := range textfile.Lines(strings.ToLower(list)) {
		if !strings.ContainsAny(line[:1], "+-*") {
			continue
		}
		name := strings.TrimSpace(line[1:])
		if path, ok := onDisk[name]; ok && line[0] == '+' && !strings.HasSuffix(name, "_separator") {
			folders = append(folders, path)
		}
		delete(onDisk, name) // a repeated name keeps its first row
	}
	return folders
}

func hiddenBy(settings map[string]string) func(name string, isDir bool) bool {
	suffixes := qtList(cmp.Or(settings["settings/skip_file_suffixes"], ".mohidden"))
	folders := qtList(settings["settings/skip_directories"])
	return func(name string, isDir bool) bool {
		name = strings.ToLower(name)
		return isDir && slices.Contains(folders, name) ||
			slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
}

// parseINI returns values as they are written, by "section/key" in lower case.
func parseINI(text string) map[string]string {
	values, section := map[string]string{}, ""
	for line := range textfile.Lines(text) {
		if strings.HasPrefix(line, "[") {
			section = strings.Trim(line, "[]")
		} else if key, value, ok := strings.Cut(line, "="); ok {
			values[strings.ToLower(section+"/"+strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return values
}

var qtEscape = regexp.MustCompile(`\\x[0-9a-fA-F]{1,4}|\\[\\"]`)

// qtString decodes a value of Qt's settings. Its escapes are bytes in a byte array, and characters elsewhere.
func qtString(value string) string {
	value, isBytes := strings.CutPrefix(strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`), "@ByteArray(")
	if isBytes {
		value = strings.TrimSuffix(value, ")")
	}
	return qtEscape.ReplaceAllStringFunc(value, func(escape string) string {
		code, err := strconv.ParseUint(escape[2:], 16, 16)
		switch {
		case err != nil:
			return escape[1:]
		case isBytes:
			return string([]byte{byte(code)})
		}
		return string(rune(code))
	})
}

func qtList(value string) (list []string) {
	for element := range strings.SplitSeq(value, ",") {
		if element = strings.ToLower(qtString(strings.TrimSpace(element))); element != "" {
			list = append(list, element)
		}
	}
	return list
}

// hostPath turns a path that a Windows program wrote into one of this system. Under Wine, drive Z is the root.
func hostPath(base, path string) string {
	if runtime.GOOS != "windows" {
		path = strings.ReplaceAll(path, `\`, "/")
		if len(path) >= 2 && path[1] == ':' {
			prefix, _, inPrefix := strings.Cut(base, "/drive_c/")
			if drive := strings.ToLower(path[:2]); drive != "z:" && inPrefix {
				return filepath.Join(prefix, "dosdevices", drive, path[2:])
			}
			path = path[2:]
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
