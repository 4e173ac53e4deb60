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
	path  string
	hash  uint64
	parts []part
}

type part struct {
	file string
	// edges are fractions of the texture's sides, in the order of edgeNames.
	edges [4]float32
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
		ref := holder.Field("texture")
		parts, err := new(partReader).readAll(folder, holder.Field("parts"))
		if err != nil {
			return nil, err
		}
		if ref.Hash() != 0 && len(parts) > 0 {
			a.sets = append(a.sets, partSet{ref.Text(""), ref.Hash(), parts})
		}
	}
	return a, file.Err()
}

// partReader keeps none of the values that it walks, since all parts are read to open any one.
type partReader struct {
	items, fields, edges cr2w.Cursor
	item, field, edge    cr2w.Value
}

func (r *partReader) readAll(folder string, list *cr2w.Value) (parts []part, err error) {
	uses := map[string]int{}
	r.items.Reset(list)
	for item := r.items.Next(&r.item); item != nil; item = r.items.Next(&r.item) {
		if len(parts) == maxAtlasParts {
			return nil, fault.OverLimitf("the atlas has more than %d parts", maxAtlasParts)
		}
		name, edges := r.read(item)
		name = fileStem(name)
		key := strings.ToLower(name)
		if uses[key]++; uses[key] > 1 {
			name = fmt.Sprintf("%s~%d", name, uses[key])
		}
		parts = append(parts, part{folder + "/" + name + ".png", edges})
	}
	return parts, nil
}

var edgeNames = []string{"Left", "Top", "Right", "Bottom"}

func (r *partReader) read(v *cr2w.Value) (name string, edges [4]float32) {
	name = "None"
	r.fields.Reset(v)
	for field := r.fields.Next(&r.field); field != nil; field = r.fields.Next(&r.field) {
		switch r.fields.Name {
		case "partName":
			name = field.Text(name)
		case "clippingRectInUVCoords":
			r.edges.Reset(field)
			for edge := r.edges.Next(&r.edge); edge != nil; edge = r.edges.Next(&r.edge) {
				if i := slices.Index(edgeNames, r.edges.Name); i >= 0 {
					edges[i] = edge.Float(0)
				}
			}
		}
	}
	return name, edges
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
		Min: image.Pt(edge(p.edges[0], t.Width), edge(p.edges[1], t.Height)),
		Max: image.Pt(edge(p.edges[2], t.Width), edge(p.edges[3], t.Height)),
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

// cut keeps whichever takes less memory: the part's pixels, or the texture's data.
func (s sheetFile) cut(area image.Rectangle) *pngfile.File {
	header := s.Chain.Header(area.Dx(), area.Dy(), s.SRGB)
	header.Phase = s.Height - area.Min.Y
	return pngfile.New(header, func() (pngfile.Source, error) {
		surface, err := s.sharedSurface()
		if err != nil {
			return pngfile.Source{}, err
		}
		fill := func(rows [][]byte, y int) { surface.DecodeFlipped(rows, area.Min.X, area.Min.Y+y) }
		if header.Width*header.Height*int(header.Layout) >= s.StoredSize() {
			return pngfile.Source{Fill: fill, Memory: int64(s.StoredSize())}, nil
		}
		picture := pixel.NewImage(header.Layout, header.Width, header.Height)
		fill(picture.Rows, 0)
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
