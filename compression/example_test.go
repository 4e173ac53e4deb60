package compression_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"xfmount/archive"
	"xfmount/compression"
)

func Example() {
	file, err := os.CreateTemp("", "*.archive")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	defer file.Close()

	text := strings.NewReader(strings.Repeat("The same line again. ", 10000))
	writer := archive.Writer{Level: compression.Best}
	writer.Add(archive.Resource{Path: "mymod/lines.txt", Content: text})
	if err := writer.Write(context.Background(), file); err != nil {
		log.Panic(err)
	}
	info, err := file.Stat()
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(info.Size() < text.Size()/10)
	// Output: true
}
