package texture

import (
	"fmt"
	"hash/maphash"
	"image"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"net/url"
	"slices"
	"strings"
	"sync"
	"weak"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/pixel"
	"xfmount/internal/pngfile"
	"xfmount/names"
)

// Atlas is an .inkatlas: named rectangles of textures that lie elsewhere.
type Atlas struct {
	sets []partSet
	find Finder
}

// Finder opens a texture by its path, or by its hash where the path is empty.
type Finder func(path string, hash uint64) (content io.ReaderAt, size int64, err error)

// partSet is the parts of one texture.
type partSet struct {
	folder, path string
	hash         uint64
	parts        []part
}

type part struct {
	file                     string
	left, top, right, bottom float32
}

// OpenAtlas reads an atlas.
func OpenAtlas(content io.ReaderAt, size int64, find Finder) (*Atlas, error) {
	file, err := cr2w.Open(content, size)
	if err != nil {
		return nil, err
	}
	root, a := file.Root(), &Atlas{find: find}
	if root.Class() != "inkTextureAtlas" {
		return nil, fault.Malformedf("the resource is a %s, not an atlas", root.Class())
	}
	if root.Field("activeTexture").Text("StaticTexture") != "StaticTexture" {
		return a, file.Err()
	}
	for i, folder := range []string{"main", "2160p", "1080p", "720p"} {
		holder := root
		if i > 0 {
			holder = root.Field("slots").Index(i - 1)
		}
		ref, parts := holder.Field("texture"), holder.Field("parts")
		if parts.Len() > maxAtlasParts {
			return nil, fault.OverLimitf("the atlas has %d parts, more than %d", parts.Len(), maxAtlasParts)
		}
		if ref.Hash() != 0 && parts.Len() > 0 {
			a.sets = append(a.sets, partSet{folder, ref.Text(""), ref.Hash(), readParts(folder, parts.Items())})
		}
	}
	return a, file.Err()
}

func readParts(folder string, items []*cr2w.Value) []part {
	parts, uses := make([]part, len(items)), map[string]int{}
	for i, item := range items {
		name := fileStem(item.Field("partName").Text("None"))
		key := strings.ToLower(name)
		if uses[key]++; uses[key] > 1 {
			name = fmt.Sprintf("%s~%d", name, uses[key])
		}
		uv := item.Field("clippingRectInUVCoords")
		parts[i] = part{folder + "/" + name + ".png",
			uv.Field("Left").Float(0), uv.Field("Top").Float(0), uv.Field("Right").Float(0), uv.Field("Bottom").Float(0)}
	}
	return parts
}

// fileStem makes any name safe as a file's. It holds no ~, which numbers duplicates.
func fileStem(name string) string {
	name = strings.ToValidUTF8(name[:min(len(name), maxPartName)], "")
	safe := func(stem string) bool {
		return !strings.ContainsAny(stem, "/~") && !strings.HasPrefix(stem, ".") && names.Safe(strings.ToLower(stem)+".png")
	}
	if name != "" && safe(name) {
		return name
	}
	return "_" + strings.ReplaceAll(url.QueryEscape(name), "~", "%7E")
}

// within returns the part's pixels in a picture of the texture's size.
func (p part) within(t *Texture) image.Rectangle {
	edge := func(uv float32, side int) int {
		if uv > 0 {
			return int(math.RoundToEven(float64(min(uv, 1) * float32(side))))
		}
		return 0
	}
	return image.Rectangle{
		Min: image.Pt(edge(p.left, t.Width), edge(p.top, t.Height)),
		Max: image.Pt(edge(p.right, t.Width), edge(p.bottom, t.Height)),
	}
}

// sheetFile is the resource that a set's parts are cut from.
type sheetFile struct {
	*Texture
	content *io.SectionReader
}

func (a *Atlas) open(set partSet) (sheetFile, error) {
	content, size, err := a.find(set.path, set.hash)
	if err != nil {
		return sheetFile{}, err
	}
	t, err := Open(content, size)
	return sheetFile{t, io.NewSectionReader(content, 0, size)}, err
}

// Parts lists the paths of the parts, such as "2160p/icon.png". It leaves out empty
// ones, and those whose texture is missing or has an unreadable header.
func (a *Atlas) Parts() []string {
	var files []string
	for _, set := range a.sets {
		sheet, err := a.open(set)
		if err != nil {
			slog.Debug("an atlas's parts are not listed", "texture", set.path, "cause", err)
			continue
		}
		for _, p := range set.parts {
			if !p.within(sheet.Texture).Empty() {
				files = append(files, p.file)
			}
		}
	}
	return files
}

// PNG returns one of the parts.
func (a *Atlas) PNG(file string) (*pngfile.File, error) {
	for _, set := range a.sets {
		i := slices.IndexFunc(set.parts, func(p part) bool { return strings.EqualFold(p.file, file) })
		if i < 0 {
			continue
		}
		sheet, err := a.open(set)
		if err != nil {
			return nil, fmt.Errorf("the atlas's texture %s: %w", set.path, err)
		}
		if area := set.parts[i].within(sheet.Texture); !area.Empty() {
			return sheet.cut(area), nil
		}
	}
	return nil, fmt.Errorf("the atlas has no part %s: %w", file, fs.ErrNotExist)
}

func (s sheetFile) cut(area image.Rectangle) *pngfile.File {
	header := s.Chain.Header(area.Dx(), area.Dy(), s.SRGB)
	return pngfile.New(header, func() (pngfile.Source, error) {
		surface, err := s.sharedSurface()
		if err != nil {
			return pngfile.Source{}, err
		}
		picture := pixel.NewImage(header.Layout, header.Width, header.Height)
		surface.DecodeFlipped(picture.Rows, area.Min.X, area.Min.Y)
		return picture.Source(), nil
	})
}

// lastSheet spares a walk over an atlas's parts from decompressing the texture for
// each. The garbage collector empties it.
var lastSheet struct {
	sync.Mutex
	digest  uint64
	surface weak.Pointer[pixel.Surface]
}

var sheetSeed = maphash.MakeSeed()

func (s sheetFile) sharedSurface() (*pixel.Surface, error) {
	var digest maphash.Hash
	digest.SetSeed(sheetSeed)
	if _, err := io.Copy(&digest, io.NewSectionReader(s.content, 0, s.content.Size())); err != nil {
		return nil, err
	}
	lastSheet.Lock()
	defer lastSheet.Unlock()
	if kept := lastSheet.surface.Value(); kept != nil && lastSheet.digest == digest.Sum64() {
		return kept, nil
	}
	surface, err := s.surface(0)
	if err != nil {
		return nil, err
	}
	lastSheet.digest, lastSheet.surface = digest.Sum64(), weak.Make(&surface)
	return &surface, nil
}
