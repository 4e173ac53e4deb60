package mask

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

func stem(resource string) string { return strings.TrimSuffix(path.Base(resource), path.Ext(resource)) }

// Files names the layers of the mask at a path: a_0.png, a_1.png and so on.
func (m *Mask) Files(resource string) []string {
	files := make([]string, m.Layers)
	for i := range files {
		files[i] = fmt.Sprintf("%s_%d.png", stem(resource), i)
	}
	return files
}

// List returns the text of the mask's .masklist.
func (m *Mask) List(resource string) []byte {
	var text []byte
	for _, file := range m.Files(resource) {
		text = fmt.Appendf(text, "%s_layers/%s\n", stem(resource), file)
	}
	return text
}

// LayerOf returns the number that a layer's file name ends in.
func LayerOf(file string) (int, error) {
	name := stem(file)
	n, err := strconv.ParseUint(name[strings.LastIndexByte(name, '_')+1:], 10, 16)
	if err != nil || !strings.EqualFold(path.Ext(file), ".png") {
		return 0, fmt.Errorf("%s is no layer, whose name ends in its number, as in _1.png: %w", file, fs.ErrNotExist)
	}
	return int(n), nil
}
