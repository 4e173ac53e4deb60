package toygame

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"xfmount/internal/fault"
	"xfmount/vfs"
)

const (
	magic       = "TOY\n"
	layerPrefix = "layer:"
)

// Fields is the content of a resource.
type Fields map[string]string

// Resource returns the bytes of a resource with these fields.
func (f Fields) Resource() []byte {
	data, _ := json.Marshal(f) // a map of strings cannot fail
	return append([]byte(magic), data...)
}

// JSON returns the ".json" sibling of a resource with these fields.
func (f Fields) JSON() []byte {
	data, _ := json.MarshalIndent(f, "", "  ") // a map of strings cannot fail
	return append(data, '\n')
}

// Parse reads a resource.
func Parse(resource []byte) (Fields, error) {
	text, ok := bytes.CutPrefix(resource, []byte(magic))
	if !ok {
		return nil, fault.Malformedf("not a toy resource")
	}
	return parseJSON(text, "")
}

// Siblings implements vfs.Backend.
func (g *Game) Siblings() []vfs.Sibling {
	isToy := func(r vfs.Resource) bool { return strings.EqualFold(path.Ext(r.Path), ".toy") }
	hasLayers := func(r vfs.Resource) bool {
		if r.Content == nil {
			return true
		}
		parts, _ := layers(r)
		return len(parts) > 0
	}
	return []vfs.Sibling{
		{Kind: "json", To: ".json", Applies: isToy, Export: export(toJSON), Import: merge(parseJSON), Creates: true},
		{Kind: "png", From: ".toy", To: ".png", Export: export(pixels.export), Import: merge(pixels.parse), Creates: true},
		{Kind: "glb", From: ".toy", To: ".glb", Export: export(shape.export), Import: merge(shape.parse)},
		{Kind: "info", From: ".toy", To: ".info", Export: exportInfo, UsesOthers: true},
		{Kind: "wav", From: ".tune", To: ".wav", Export: exportSound, Import: importSound, UsesOthers: true},
		{Kind: "png", From: ".toy", To: "_layers", Applies: hasLayers, Parts: layers, Export: export(layer.export), Import: merge(layer.parse)},
	}
}

func readAll(c vfs.Content) ([]byte, error) { return io.ReadAll(io.NewSectionReader(c, 0, c.Size())) }

func read(r vfs.Resource) (Fields, error) {
	data, err := readAll(r)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

func export(format func(f Fields, part string) []byte) func(vfs.Resource, string) (vfs.Content, error) {
	return func(r vfs.Resource, part string) (vfs.Content, error) {
		fields, err := read(r)
		if fields["panic"] != "" {
			panic(fields["panic"])
		}
		return bytes.NewReader(format(fields, part)), err
	}
}

func toJSON(f Fields, _ string) []byte { return f.JSON() }

func parseJSON(text []byte, _ string) (f Fields, err error) {
	if err := json.Unmarshal(text, &f); err != nil || f == nil {
		return nil, fault.Malformedf("not an object of texts")
	}
	return f, nil
}

// oneField is a sibling that shows a single field after a tag.
type oneField struct{ tag, field string }

var (
	pixels = oneField{"PNG ", "pixels"}
	shape  = oneField{"GLB ", "shape"}
	layer  = oneField{"PNG ", layerPrefix}
)

func (o oneField) key(part string) string { return o.field + strings.TrimSuffix(part, ".png") }

func (o oneField) export(f Fields, part string) []byte { return []byte(o.tag + f[o.key(part)]) }

func (o oneField) parse(text []byte, part string) (Fields, error) {
	value, ok := strings.CutPrefix(string(text), o.tag)
	if !ok {
		return nil, fault.Malformedf("it does not start with %q", o.tag)
	}
	return Fields{o.key(part): value}, nil
}

func layers(r vfs.Resource) (parts []string, _ error) {
	fields, err := read(r)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if name, ok := strings.CutPrefix(key, layerPrefix); ok {
			parts = append(parts, name+".png")
		}
	}
	return parts, err
}

func exportInfo(r vfs.Resource, _ string) (vfs.Content, error) {
	fields, err := read(r)
	if err != nil || fields["uses"] == "" {
		return strings.NewReader("uses nothing"), err
	}
	other, err := r.OpenResource(fields["uses"])
	if err != nil {
		r.Warn(fields["uses"] + " is missing")
		return strings.NewReader("uses what is missing"), nil
	}
	fields, err = read(other)
	return strings.NewReader("uses " + fields["pixels"]), err
}

func exportSound(r vfs.Resource, _ string) (vfs.Content, error) {
	fields, err := read(r)
	if err != nil {
		return nil, err
	}
	return r.OpenResource(fields["sound"])
}

func importSound(e vfs.Edit) (result vfs.Result, _ error) {
	fields, err := Parse(e.Current)
	if err != nil {
		return result, err
	}
	sound, err := e.OpenResource(fields["sound"])
	if err != nil {
		return result, err
	}
	old, err := readAll(sound)
	if !bytes.Equal(old, e.Saved) {
		result.Others = map[string][]byte{sound.Path: e.Saved}
	}
	return result, err
}

// merge applies the fields in which a saved file differs from the closest served version.
func merge(parse func(text []byte, part string) (Fields, error)) func(vfs.Edit) (vfs.Result, error) {
	return func(e vfs.Edit) (result vfs.Result, _ error) {
		saved, err := parse(e.Saved, e.Part)
		if err != nil {
			return result, err
		}
		if e.Current == nil {
			return vfs.Result{Resource: saved.Resource()}, nil
		}
		current, err := Parse(e.Current)
		served := current
		for i, version := range e.Served {
			fields, parseErr := Parse(version)
			if err = errors.Join(err, parseErr); i == 0 || len(changes(fields, saved)) <= len(changes(served, saved)) {
				served = fields
			}
		}
		if err != nil {
			return result, err
		}
		for _, key := range changes(served, saved) {
			if current[key] != saved[key] {
				result.Overlaps = result.Overlaps || current[key] != served[key]
				current[key] = saved[key]
				result.Resource = current.Resource()
			}
		}
		return result, nil
	}
}

func changes(old, saved Fields) (keys []string) {
	for key, value := range saved {
		if old[key] != value {
			keys = append(keys, key)
		}
	}
	return keys
}
