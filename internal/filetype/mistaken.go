package filetype

import (
	"bytes"
	"fmt"
	"path"
	"strings"
)

// Mistaken returns an error for a sibling that was saved under the name of its resource.
// head is the first HeadSize bytes of the file.
func Mistaken(name string, head []byte) error {
	if FormatOf(name) != CR2W {
		return nil
	}
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	stem := strings.TrimSuffix(name, path.Ext(name))
	for _, sibling := range []struct {
		is         bool
		kind, name string
	}{
		{bytes.HasPrefix(head, []byte("\x89PNG")), "a PNG", stem + ".png"},
		{bytes.HasPrefix(head, []byte("glTF")), "a GLB", stem + ".glb"},
		{bytes.HasPrefix(head, []byte("DDS ")), "a DDS", name + ".dds"},
		{bytes.Contains(head, []byte(`"WKitJsonVersion"`)), "JSON text", name + ".json"},
	} {
		if sibling.is {
			return fmt.Errorf("it is %s and no resource, so it should have been saved as %s", sibling.kind, sibling.name)
		}
	}
	return nil
}
