package demo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"io/fs"
	"path"
	"strings"

	"xfmount/internal/gltf"
)

// Tree is where the mod is shown: a mount, or the tree behind one.
type Tree struct {
	fs.FS
	Save func(name string, data []byte) error
}

const (
	picturePath = folder + "/shade_d.png"
	modelPath   = folder + "/lantern.glb"
	newTitle    = "Lantern of the Night City skyline"
)

// Tour lists the mod, reads each kind of sibling, and edits a picture and a text.
func Tour(tree Tree, out io.Writer) error {
	for i, stop := range []struct {
		heading string
		show    func(Tree, io.Writer) error
	}{
		{"Every resource has its siblings beside it", list},
		{"They open like any file, decoded on demand", read},
		{"Saving over a sibling changes its resource", edit},
	} {
		fmt.Fprintf(out, "\n%d. %s:\n\n", i+1, stop.heading)
		if err := stop.show(tree, out); err != nil {
			return fmt.Errorf("the tour failed: %w", err)
		}
	}
	_, err := fmt.Fprintln(out)
	return err
}

func list(tree Tree, out io.Writer) error {
	entries, err := fs.ReadDir(tree, folder)
	for _, e := range entries {
		info, err := fs.Stat(tree, path.Join(folder, e.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "   %9d  %s/%s\n", info.Size(), folder, e.Name())
	}
	return err
}

func read(tree Tree, out io.Writer) error {
	picture, err := readPicture(tree)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "   %s is a picture of %d x %d pixels.\n", path.Base(picturePath), picture.Rect.Dx(), picture.Rect.Dy())

	data, err := fs.ReadFile(tree, modelPath)
	if err != nil {
		return err
	}
	model, err := gltf.Parse(data)
	if err != nil {
		return err
	}
	triangles := 0
	for _, m := range model.Meshes {
		triangles += model.Accessors[*m.Primitives[0].Indices].Count / 3
	}
	fmt.Fprintf(out, "   %s is a model of %d submeshes and %d triangles.\n", path.Base(modelPath), len(model.Meshes), triangles)

	name, err := readTitle(tree)
	fmt.Fprintf(out, "   %s.json is WolvenKit's JSON, and calls the item %q.\n", path.Base(textPath), name)
	return err
}

func edit(tree Tree, out io.Writer) error {
	before, err := fs.ReadFile(tree, texturePath)
	if err != nil {
		return err
	}
	if err := errors.Join(paintStripe(tree), rename(tree)); err != nil {
		return err
	}
	after, err := fs.ReadFile(tree, texturePath)
	if err != nil {
		return err
	}
	text, err := fs.ReadFile(tree, textPath)
	if err != nil {
		return err
	}
	if bytes.Equal(before, after) || !bytes.Contains(text, []byte(newTitle)) {
		return errors.New("a save was not imported")
	}
	fmt.Fprintf(out, "   Painted a stripe on %s: %s has it, and keeps every other block.\n", path.Base(picturePath), path.Base(texturePath))
	fmt.Fprintf(out, "   Changed the name in %s.json: %[1]s now holds %q.\n", path.Base(textPath), newTitle)
	return nil
}

func readPicture(tree Tree) (*image.NRGBA, error) {
	data, err := fs.ReadFile(tree, picturePath)
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	picture := image.NewNRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return picture, nil
}

func readTitle(tree Tree) (string, error) {
	data, err := fs.ReadFile(tree, textPath+".json")
	if err != nil {
		return "", err
	}
	var document struct {
		Data struct {
			RootChunk struct {
				Root struct {
					Data struct {
						Entries [1]struct{ FemaleVariant string }
					}
				}
			}
		}
	}
	err = json.Unmarshal(data, &document)
	return document.Data.RootChunk.Root.Data.Entries[0].FemaleVariant, err
}

func paintStripe(tree Tree) error {
	picture, err := readPicture(tree)
	if err != nil {
		return err
	}
	fill(picture, image.Rect(0, 24, pictureWidth, 32), cyan)
	var saved bytes.Buffer
	if err := png.Encode(&saved, picture); err != nil {
		return err
	}
	return tree.Save(picturePath, saved.Bytes())
}

func rename(tree Tree) error {
	text, err := fs.ReadFile(tree, textPath+".json")
	if err != nil {
		return err
	}
	return tree.Save(textPath+".json", []byte(strings.Replace(string(text), title, newTitle, 1)))
}
