package frostbite

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"xfmount/internal/fb"
	"xfmount/internal/fb/fbtest"
	"xfmount/internal/fb/stack"
	"xfmount/internal/pixel"
	"xfmount/vfs"
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

const (
	boardPath   = "items/board.ebx"
	scriptPath  = "items/script.compiledluaresource.res"
	texturePath = "items/deck.texture.res"
	luaType     = 0xAFECB022
)

var (
	deck = fbtest.Texture{Name: "items/deck", Chunk: fbtest.GUID(1), HeaderSize: 180, Number: 18, FirstMip: 1,
		Chain: pixel.Chain{Format: pixel.RGBA8, Width: 160, Height: 128, Mips: 8}}
	pixelsPath = stack.ChunkPath(deck.Chunk)
	soundPath  = stack.ChunkPath(fbtest.GUID(3))
	sound      = bytes.Repeat([]byte("clack "), 30_000)
)

func document(name string) []byte { return fbtest.EBX(name, "RFL2") }

// sampleGame is a small game, in which the board, the script and the deck are each in two or three bundles.
type sampleGame struct {
	dir                  string
	data                 *fbtest.Layer
	board, wheel, script fbtest.Asset
}

// lingeringTempDir allows for a handle that outlives its last read a little, and on Windows keeps the folder from being removed.
func lingeringTempDir(t testing.TB) string {
	dir := t.TempDir()
	if runtime.GOOS == "windows" {
		t.Cleanup(func() { time.Sleep(200 * time.Millisecond) })
	}
	return dir
}

func newGame(t testing.TB, adjust ...func(*fbtest.Layer)) sampleGame {
	g := sampleGame{dir: filepath.Join(lingeringTempDir(t), "skate")}
	data := fbtest.NewData(g.dir)
	spec, tailOffset := deck, uint32(64<<10)
	for _, change := range adjust {
		change(data)
	}
	if data.Unbound {
		spec.HeaderSize, tailOffset = 140, uint32(spec.Offset(1))
	}
	header, pixels := spec.Build()
	cube, _, geometry := fbtest.MeshSet{Chunk: fbtest.GUID(2)}.Build()
	inline, inlineMeta, _ := fbtest.MeshSet{Skinned: true}.Build()
	rider := data.Resource("items/rider", fb.MeshSet, inline)
	rider.Meta = inlineMeta
	g.board, g.wheel = data.EBX("items/board", document("Items/Board")), data.EBX("items/wheel", document("Items/Wheel"))
	g.script = data.Resource("items/script", luaType, []byte("print(1)"))
	texture, tail := data.Resource(spec.Name, fb.Texture, header), data.Tail(spec.Chunk, pixels, tailOffset, spec.Name, 1)
	texture.Meta = [16]byte{12, 0, 0, 0, 1}
	data.WriteTOC("items", fb.TOC{
		Bundles: []fb.Bundle{
			data.Bundle("win32/boards", g.board, g.wheel, g.script, texture, data.Chunk(fbtest.GUID(2), geometry), tail,
				data.Resource("items/cube", fb.MeshSet, cube), rider),
			data.Bundle("win32/shop", g.board, texture, tail),
			data.Bundle("win32/wheels", g.wheel, data.Resource("items/odd", 0x1234, nil)),
		},
		Chunks: []fb.Chunk{data.ChunkRow(data.Chunk(spec.Chunk, pixels)), data.ChunkRow(data.Chunk(fbtest.GUID(3), sound))},
	})
	data.WriteTOC("levels/city", fb.TOC{
		Bundles: []fb.Bundle{data.Bundle("win32/city", data.EBX("items/board", document("Items/Board")), g.script, data.EBX("levels/city", document("City")))},
		Chunks:  []fb.Chunk{data.ChunkRow(data.Chunk(spec.Chunk, pixels))},
	})
	g.data = data
	return g
}

func (g sampleGame) path(name string) string { return filepath.Join(g.dir, filepath.FromSlash(name)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, options Options, sources ...string) (*Backend, *vfs.FS) {
	t.Helper()
	if options.Home == "" {
		options.Home = t.TempDir()
	}
	backend, err := Open(sources, options)
	check(t, err)
	var overlay string
	if options.Out != "" {
		overlay = t.TempDir()
	}
	tree, err := vfs.New(backend, vfs.Options{Overlay: overlay})
	check(t, err)
	t.Cleanup(func() {
		_ = tree.Close()
		_ = backend.Close()
	})
	return backend, tree
}

// snapshot returns all files but the tree's reports.
func snapshot(t testing.TB, files fs.FS) map[string]string {
	t.Helper()
	all := map[string]string{}
	check(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, ".xfmount/") {
			var data []byte
			data, err = fs.ReadFile(files, name)
			all[name] = string(data)
		}
		return err
	}))
	return all
}

// differences returns the names of the files that differ, leaving out manifests.
func differences(a, b map[string]string) (names []string) {
	both := maps.Clone(a)
	maps.Copy(both, b)
	for name := range both {
		_, inA := a[name]
		_, inB := b[name]
		if (a[name] != b[name] || inA != inB) && !strings.Contains(name, ".bundle") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func wantNames(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantFile(t testing.TB, files fs.FS, name string, want []byte) {
	t.Helper()
	if got, err := fs.ReadFile(files, name); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s has %d bytes that differ from the %d wanted: %v", name, len(got), len(want), err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func save(t testing.TB, tree *vfs.FS, name string, data []byte) {
	t.Helper()
	file, err := tree.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	check(t, err)
	_, err = file.Write(data)
	check(t, err)
	check(t, file.Close())
}

// faults returns the verdicts of the copies that are not sound, and counts the others that have a digest.
func faults(t testing.TB, b *Backend) (bad []Verdict, hashed int) {
	t.Helper()
	var mu sync.Mutex
	check(t, b.Verify(context.Background(), func(v Verdict) {
		mu.Lock()
		defer mu.Unlock()
		if v.Err != nil {
			bad = append(bad, v)
		} else if v.HasSHA1 {
			hashed++
		}
	}))
	return bad, hashed
}

// copiesOf reads an asset from every bundle and TOC row that the game would load, without the index.
func copiesOf(t testing.TB, path string, sources ...string) (copies []string) {
	t.Helper()
	s := must(stack.Open(stack.Sources{Folders: sources}))
	add := func(layer *stack.Layer, at fb.Location) {
		copies = append(copies, string(must(stack.ReadAll(must(must(s.Locate(layer, at)).Decoded()), 1<<30))))
	}
	for _, top := range s.Superbundles() {
		rows := top.Merged()
		for _, row := range rows.Chunks {
			if stack.ChunkPath(row.GUID) == path {
				add(row.TOC.Layer, row.Location)
			}
		}
		for _, bundle := range rows.Bundles {
			loaded, err := bundle.Load()
			for i := 0; err == nil && i < len(loaded.Manifest.Entries); i++ {
				if stack.PathOf(&loaded.Manifest.Entries[i]) == path {
					add(bundle.TOC.Layer, loaded.Region.Entries()[i])
				}
			}
		}
	}
	return copies
}

func wantCopies(t testing.TB, copies []string, count int, want []byte) {
	t.Helper()
	if !slices.Equal(copies, slices.Repeat([]string{string(want)}, count)) {
		t.Errorf("%d copies of %d kinds, want %d of the new one", len(copies), len(slices.Compact(copies)), count)
	}
}
