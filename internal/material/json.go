package material

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"xfmount/internal/fault"
	"xfmount/names"
)

var errTooLarge = fault.OverLimitf("the mesh's materials take more than %d MiB or %d values", maxJSON>>20, maxSteps)

// JSON returns the .Material.json that the Cyberpunk add-on for Blender reads.
// Repo is the folder in which the add-on will look for the files that it names.
func (m *Mesh) JSON(repo string) ([]byte, error) {
	defer m.WarnOfStandIns()
	// On Linux and macOS the add-on turns backslashes only in paths under base and ep1.
	w := writer{forwardSlashes: strings.HasPrefix(repo, "/"), listed: map[string]bool{}}
	for _, e := range m.entries {
		// An entry such as "@cloth" is only a pattern. Mods often keep entries whose materials they have removed.
		if strings.HasPrefix(e.name, "@") || !m.holds(e) {
			continue
		}
		if w.addMaterial(m.combine(beforeAt(e.name), m.follow(e, ""))); w.size > maxJSON {
			return nil, errTooLarge
		}
	}
	if err := w.addAppearances(m); err != nil {
		return nil, err
	}
	compact := object(
		member("Header", object(member("MaterialJsonVersion", `"1.0.0"`))),
		member("MaterialRepo", quote(strings.TrimRight(repo, `/\`))),
		member("Materials", array(w.materials)),
		member("TexturesList", array(w.textures)),
		member("MaterialTemplates", array(w.templates)),
		member("Appearances", object(w.appearances...)),
	)
	var text bytes.Buffer
	err := json.Indent(&text, []byte(compact), "", "  ")
	return append(text.Bytes(), '\n'), err
}

func beforeAt(chunkMaterial string) string {
	name, _, _ := strings.Cut(chunkMaterial, "@")
	return name
}

// writer collects the parts of the file as compact JSON.
type writer struct {
	materials, textures, templates, appearances []string

	forwardSlashes bool
	listed         map[string]bool // the textures
	size           int
}

func (w *writer) add(list *[]string, item string) {
	*list, w.size = append(*list, item), w.size+len(item)
}

// addAppearances also adds the dynamic materials, which exist only by being named here.
func (w *writer) addAppearances(m *Mesh) error {
	made := map[string]bool{}
	for i, appearance := range m.Appearances {
		var chunks []string
		for _, v := range m.chunkMaterials[i].Items() {
			stored := v.Text("None")
			name := beforeAt(stored)
			if _, isEntry := m.byName[stored]; !isEntry && name != stored && !made[stored] {
				made[stored] = true
				w.addMaterial(m.Resolve(stored))
			}
			if w.add(&chunks, quote(name)); w.size > maxJSON {
				return errTooLarge
			}
		}
		if chunks == nil {
			chunks = []string{`"default"`} // as in the GLB's materialNames
		}
		w.appearances = append(w.appearances, member(appearance+strconv.Itoa(i), array(chunks)))
		if w.size += len(appearance); w.size > maxJSON {
			return errTooLarge
		}
	}
	if !m.spend(0) {
		return errTooLarge
	}
	return nil
}

func (w *writer) addMaterial(m *Material) {
	t := m.Template
	members := []string{member("Name", quote(m.Name)), member("BaseMaterial", quote(m.base)), member("MaterialTemplate", quote(t.Path))}
	if !m.isTemplate {
		members = append(members, member("EnableMask", strconv.FormatBool(m.Masked)))
	}
	w.add(&w.materials, object(append(members, member("Data", w.data(m.Values)))...))
	w.add(&w.templates, object(member("Name", quote(t.Path)), member("EnableMask", strconv.FormatBool(t.canBeMasked)), member("Data", w.data(t.defaults))))
	for _, v := range m.Values {
		name := v.ref.ExportPath()
		if kind := path.Ext(names.Clean(name)); !w.listed[name] && (kind == ".xbm" || kind == ".mlmask" || kind == ".gradient") {
			w.listed[name] = true
			w.add(&w.textures, quote(name))
		}
	}
}

func (w *writer) data(values Values) string {
	members := make([]string, len(values))
	for i, v := range values {
		members[i] = member(v.name, w.value(v))
	}
	return object(members...)
}

func (w *writer) value(v value) string {
	switch v.kind {
	case scalar:
		return decimal(v.numbers[0])
	case colour:
		return fourNumbers(colourFields, v.numbers)
	case vector:
		return fourNumbers(vectorFields, v.numbers)
	case reference:
		if w.forwardSlashes {
			return quote(strings.ReplaceAll(v.ref.ExportPath(), `\`, "/"))
		}
		return quote(v.ref.ExportPath())
	case word:
		return object(member("$type", `"CName"`), member("$storage", `"string"`), member("$value", quote(v.word)))
	default:
		return "null"
	}
}

func fourNumbers(fields [4]string, numbers [4]float32) string {
	for i, n := range numbers {
		fields[i] = member(fields[i], decimal(n))
	}
	return object(fields[:]...)
}

// decimal gives nine digits, as WolvenKit does.
func decimal(n float32) string { return strconv.FormatFloat(float64(n), 'G', 9, 64) }

func member(key, value string) string { return quote(key) + ":" + value }

func object(members ...string) string { return "{" + strings.Join(members, ",") + "}" }

func array(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// quote writes ASCII, because the add-on reads files in the system's code page.
func quote(s string) string {
	text := []byte{'"'}
	for _, unit := range utf16.Encode([]rune(s)) {
		switch {
		case unit == '"' || unit == '\\':
			text = append(text, '\\', byte(unit))
		case unit < ' ' || unit >= utf8.RuneSelf:
			text = fmt.Appendf(text, `\u%04X`, unit)
		default:
			text = append(text, byte(unit))
		}
	}
	return string(append(text, '"'))
}
