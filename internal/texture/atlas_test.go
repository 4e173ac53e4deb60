package texture

import (
	"bytes"
	"errors"
	"image"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/cr2w"
	"xfmount/names"
)

type mapper struct {
	file                     string
	left, top, right, bottom float32
}

func atlasOf(parts ...mapper) []byte {
	slots := cr2w.TypeOf("[3]inkTextureSlot").New()
	for _, texture := range []string{`base\sheet.xbm`, `base\missing.xbm`, ""} {
		list := cr2w.Array("inkTextureAtlasMapper")
		for _, p := range parts {
			uv := cr2w.Struct("RectF").Set("Left", cr2w.Float(p.left)).Set("Top", cr2w.Float(p.top)).
				Set("Right", cr2w.Float(p.right)).Set("Bottom", cr2w.Float(p.bottom))
			list.Append(cr2w.Struct("inkTextureAtlasMapper").Set("partName", cr2w.Name(p.file)).Set("clippingRectInUVCoords", uv))
		}
		slots.Append(cr2w.Struct("inkTextureSlot").Set("texture", cr2w.AsyncRef(bitmapClass, texture)).Set("parts", list))
	}
	return must(cr2w.New(cr2w.Struct("inkTextureAtlas").Set("slots", slots)).Save(compression.Fast))
}

func openAtlas(atlas, sheet []byte) (*Atlas, error) {
	return OpenAtlas(bytes.NewReader(atlas), int64(len(atlas)), func(path string, _ uint64) (io.ReaderAt, int64, error) {
		if path != `base\sheet.xbm` {
			return nil, 0, fs.ErrNotExist
		}
		return bytes.NewReader(sheet), int64(len(sheet)), nil
	})
}

var sampleParts = []mapper{
	{"Icon", 0.15625, 0.25, 0.46875, 0.75}, // columns 2.5 and 7.5 round to even
	{"icon", -1, -1, 2, 2}, {"empty", 0.5, 0.5, 0.5, 1}, {"backwards", 1, 1, 0, 0},
	{"../a", 0, 0, 1, 1}, {"CON", 0, 0, 1, 1}, {"icon~2", 0, 0, 1, 1},
}

func TestAtlasParts(t *testing.T) {
	for _, sheet := range [][]byte{xbm(gradient(16, 8), bc7), xbm(gradient(16, 8), rgba8)} {
		a := must(openAtlas(atlasOf(sampleParts...), sheet))
		want := []string{"2160p/Icon.png", "2160p/icon~2.png", "2160p/_..%2Fa.png", "2160p/_CON.png", "2160p/_icon%7E2.png"}
		if got := a.Parts(); !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
		got, whole := decoded(must(a.PNG("2160P/icon.png"))), shown(sheet)
		if !bytes.Equal(encoded(got), encoded(whole.SubImage(image.Rect(2, 2, 8, 6)))) {
			t.Errorf("the part of %v has other pixels", got.Rect)
		}
		if got := decoded(must(a.PNG("2160p/icon~2.png"))); !bytes.Equal(encoded(got), encoded(whole)) {
			t.Error("the part that covers the texture has other pixels")
		}
		if _, err := a.PNG("1080p/icon.png"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a part of a missing texture gives %v", err)
		}
	}
}

func FuzzAtlas(f *testing.F) {
	f.Add(atlasOf(sampleParts...))
	sheet := xbm(gradient(10, 7), bc7)
	f.Fuzz(func(t *testing.T, atlas []byte) {
		a, err := openAtlas(atlas, sheet)
		if checkKind(t, err); err != nil {
			return
		}
		for _, file := range a.Parts() {
			if !names.Safe(strings.ToLower(file)) || strings.Count(file, "/") != 1 {
				t.Errorf("%q is not safe", file)
			}
			decoded(must(a.PNG(file)))
		}
	})
}
