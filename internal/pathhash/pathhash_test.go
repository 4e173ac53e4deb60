package pathhash

import (
	"hash/fnv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestInContinuesAFolder(t *testing.T) {
	part := rapid.StringMatching(`[a-zA_.é]{1,8}(/[a-z]{1,4}){0,2}`)
	rapid.Check(t, func(t *rapid.T) {
		dir, name := part.Draw(t, "dir"), part.Draw(t, "name")
		want := fnv.New64a()
		want.Write([]byte(strings.ReplaceAll(dir+"/"+name, "/", `\`)))
		if whole, continued := Of(dir+"/"+name), In(Of(dir), name); whole != want.Sum64() || continued != whole {
			t.Fatalf("got %#x and %#x, want %#x", whole, continued, want.Sum64())
		}
	})
}
