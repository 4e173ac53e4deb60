package frostbite_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"xfmount/internal/fb"
	"xfmount/internal/fb/fbtest"
	"xfmount/vfs"
	"xfmount/vfs/frostbite"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	game := writeGame(dir)

	backend, err := frostbite.Open([]string{game}, frostbite.Options{Home: dir})
	if err != nil {
		log.Print(err)
		return
	}
	defer backend.Close()
	tree, err := vfs.New(backend, vfs.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer tree.Close()

	entries, _ := tree.ReadDir("items")
	for _, entry := range entries {
		fmt.Println(entry.Name())
	}
	// Output:
	// board.ebx
	// board.ebx.json
}

func writeGame(dir string) string {
	game := filepath.Join(dir, "skate")
	data := fbtest.NewData(game)
	data.WriteTOC("items", fb.TOC{Bundles: []fb.Bundle{data.Bundle("win32/boards", data.EBX("items/board", fbtest.EBX("Items/Board", "RFL2")))}})
	return game
}
