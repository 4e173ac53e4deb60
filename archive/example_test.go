package archive_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"xfmount/archive"
	"xfmount/names"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	file, err := os.CreateTemp("", "*.archive")
	check(err)
	defer os.Remove(file.Name())
	defer file.Close()

	var writer archive.Writer
	writer.Add(archive.Resource{Path: "mymod/hello.wem", Content: strings.NewReader("RIFF and a sound")})
	check(writer.Write(context.Background(), file))

	reader, err := archive.Open(file.Name())
	check(err)
	entries, err := reader.Entries()
	check(err)
	paths, err := reader.Names()
	check(err)

	depot := archive.Merge(entries) // with more archives, the first that has a resource wins
	data, err := reader.ReadFile(depot.Find(names.Hash(paths[0]))[0].Entry)
	check(err)
	fmt.Printf("%s: %s\n", paths[0], data)
	// Output: mymod\hello.wem: RIFF and a sound
}
