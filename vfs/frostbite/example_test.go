package frostbite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"xfmount/vfs"
	"xfmount/vfs/frostbite"
)

// This lists a folder of a game, and packs an edit into a new mod.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := makeMod("testdata/format1/skate", dir); err != nil {
		log.Print(err)
	}
	// Output:
	// board.ebx
	// board.ebx.json
	// deck.png
	// deck.texture.res
	// script.compiledluaresource.res
	// packed [items/script.compiledluaresource.res]
}

func makeMod(game, dir string) error {
	backend, err := frostbite.Open([]string{game}, frostbite.Options{Out: filepath.Join(dir, "MyMod"), Home: dir})
	if err != nil {
		return err
	}
	defer backend.Close()
	tree, err := vfs.New(backend, vfs.Options{Overlay: filepath.Join(dir, "edits")})
	if err != nil {
		return err
	}
	defer tree.Close()

	entries, err := tree.ReadDir("items")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		fmt.Println(entry.Name())
	}
	if err := tree.WriteFile("items/script.compiledluaresource.res", strings.NewReader("print(2)")); err != nil {
		return err
	}
	report, err := tree.Pack(context.Background(), nil)
	fmt.Println("packed", report.Written)
	return err
}
