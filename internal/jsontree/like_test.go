package jsontree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const likeSample = `{"Header": {"a": 1}, "Data": [{"k\u0065y": "v\n", "n": [1, 22, -3.5e2, [], {}], "t": true},
	{"key": "", "n": [[["deep"]], null], "o": {"x": {"y": "z"}, "y": 10}}, "end"]}`

func checkParseLike(t *testing.T, text, other string) {
	model, _ := Parse(other)
	want, wantErr := Parse(text)
	got, err := ParseLike(text, model)
	if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !slices.Equal(got.tree.entries, want.tree.entries) {
		t.Fatalf("%q like %q: the tree or the error differs from Parse's: %v, %v", text, other, err, wantErr)
	}
	if err != nil || !model.Exists() {
		return
	}
	for i := range min(got.Count(), model.Count()) {
		a, b := Node{got.tree, uint32(i)}, Node{model.tree, uint32(i)}
		if a.SameSource(b) != (a.Source() == b.Source()) {
			t.Fatalf("%q like %q: SameSource is wrong about %s and %s", text, other, a.Source(), b.Source())
		}
	}
}

func TestParseLikeEqualsParse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "", "0", " ", "\r\n", `"`, `"y": 1, `, `{"a": []}, `, "]", "}", `\`, "x"}
	long := "[" + strings.Repeat(likeSample+",", 20) + "0]"
	for i := range 20_000 {
		sample := likeSample
		if i%20 == 0 {
			sample = long
		}
		text := sample
		for range random.IntN(3) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		checkParseLike(t, text, sample)
		checkParseLike(t, sample, text)
	}
}

func FuzzParseLike(f *testing.F) {
	f.Add(strings.Replace(likeSample, "22", "2", 1), likeSample)
	f.Fuzz(checkParseLike)
}
