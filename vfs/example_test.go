package vfs_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"xfmount/internal/toygame"
	"xfmount/vfs"
)

// A program saves over a sibling, sees its resource follow, and packs.
// The back end here is a toy; packages cyberpunk and frostbite have real ones.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	backend, _ := toygame.Create(filepath.Join(dir, "mod.toys"), map[string][]byte{"lamp.toy": toygame.Fields{"pixels": "red"}.Resource()})

	tree, _ := vfs.New(backend, vfs.Options{Overlay: filepath.Join(dir, "edits")})
	defer tree.Close()
	fmt.Println(fs.Glob(tree, "lamp.*"))

	_ = tree.WriteFile("lamp.png", strings.NewReader("PNG blue"))
	text, _ := tree.ReadFile("lamp.toy.json")
	fmt.Print(string(text))

	report, _ := tree.Pack(context.Background(), nil)
	fmt.Println("packed", report.Written)
	// Output:
	// [lamp.glb lamp.info lamp.png lamp.toy lamp.toy.json] <nil>
	// {
	//   "pixels": "blue"
	// }
	// packed [lamp.toy]
}
