package cyberpunk_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"xfmount/vfs"
	"xfmount/vfs/cyberpunk"
)

// This makes a new mod with one sound in it. Give the back end to vfs.New to read and edit it as files.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	mod, err := cyberpunk.Open(nil, cyberpunk.Options{Out: filepath.Join(dir, "MyMod.archive"), Home: dir, NoGame: true})
	if err != nil {
		log.Panic(err)
	}
	defer mod.Close()

	sound := vfs.Change{Path: "mymod/hello.wem", Content: strings.NewReader("RIFF and a sound")}
	if _, err := mod.Pack(context.Background(), []vfs.Change{sound}, nil); err != nil {
		log.Panic(err)
	}
	entry, _ := mod.Lookup("MyMod/Hello.wem")
	fmt.Println(entry.Path, entry.Size)
	// Output: mymod/hello.wem 16
}
