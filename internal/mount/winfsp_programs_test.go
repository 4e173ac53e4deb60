//go:build windows || (darwin && cgo) || (linux && cgofuse)

package mount

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/winfsp/cgofuse/fuse"
	"pgregory.net/rapid"

	"xfmount/internal/toygame"
	"xfmount/vfs"
)

// paste is how Explorer fills a file: it extends it to the final size, writes, and sets the times.
func (f *winFile) paste(data []byte) {
	f.t.Helper()
	f.setEnd(len(data))
	f.write(data)
	f.must(f.Utimens(f.path, []fuse.Timespec{{Sec: 1e9}, {Sec: 1e9}}))
	f.close()
}

// walk returns the paths in a folder, each folder after what is in it.
func (w *winFsp) walk(dir string, order func([]string)) (paths []string) {
	found := w.findFiles(dir)
	names := slices.Sorted(maps.Keys(found))
	order(names)
	for _, name := range names {
		if found[name].Mode&fuse.S_IFDIR != 0 {
			paths = append(paths, w.walk(dir+"/"+name, order)...)
		} else {
			paths = append(paths, dir+"/"+name)
		}
	}
	return append(paths, dir)
}

var orders = map[string]func([]string){
	"by name":   func([]string) {},
	"backwards": slices.Reverse[[]string],
}

func TestWindowsProgramsImportOnce(t *testing.T) {
	const sibling = "/base/deep/coat.glb"
	for name, save := range map[string]func(w *winFsp, data []byte){
		"Explorer": func(w *winFsp, data []byte) {
			_, code := w.tryCreate(sibling)
			w.expectCode("creating, on which Explorer asks before it replaces,", code, fuse.EEXIST)
			w.createAlways(sibling).paste(data)
		},
		"Notepad": func(w *winFsp, data []byte) {
			f := w.openExisting(sibling, fuse.O_RDWR)
			f.write(data)
			f.setEnd(len(data))
			f.close()
		},
		"VS Code": func(w *winFsp, data []byte) {
			f := w.openExisting(sibling, fuse.O_RDWR)
			f.setEnd(0)
			f.close()
			w.readFile("/base/deep/coat.toy") // a thumbnailer or a virus scanner gets in between
			f = w.openExisting(sibling, fuse.O_RDWR)
			f.write(data)
			w.must(w.Fsync(f.path, true, f.id))
			f.close()
		},
		"Photoshop, deleting first": func(w *winFsp, data []byte) {
			w.createAlways("/base/deep/psA1B2.tmp").paste(data)
			w.must(w.deleteFile(sibling))
			w.moveFile("/base/deep/psA1B2.tmp", sibling, false)
		},
		"Photoshop, renaming first": func(w *winFsp, data []byte) {
			w.createAlways("/base/deep/psA1B2.tmp").paste(data)
			w.moveFile(sibling, "/base/deep/coat.glb~RF1a2b.TMP", false)
			w.moveFile("/base/deep/psA1B2.tmp", sibling, false)
			w.must(w.deleteFile("/base/deep/coat.glb~RF1a2b.TMP"))
		},
		"Photoshop, replacing": func(w *winFsp, data []byte) {
			w.createAlways("/base/deep/psA1B2.tmp").paste(data)
			w.moveFile("/base/deep/psA1B2.tmp", strings.ToUpper(sibling), true)
		},
	} {
		for length, shape := range map[string]string{"shorter": "short", "longer": strings.Repeat("longer ", 50_000)} {
			t.Run(name+", "+length, func(t *testing.T) {
				w := newWinFsp(t, sample())
				w.readFile(sibling)
				save(w, []byte("GLB "+shape))
				want := sample()
				want["base/deep/coat.toy"] = with(coat, "shape", shape).Resource()
				expectFiles(t,
					files{"sibling": w.readFile(sibling), "resource": w.readFile("/base/deep/coat.toy")},
					files{"sibling": []byte("GLB " + shape), "resource": want["base/deep/coat.toy"]})
				if kept, n := w.expectPacked(want).Kept, w.tree.Status().Imports; n != 1 || len(kept) > 0 {
					t.Errorf("imported %d times and kept %v, want once and nothing", n, kept)
				}
			})
		}
	}
}

func TestExplorerCopiesAndDeletesAFolder(t *testing.T) {
	for name, order := range orders {
		t.Run(name, func(t *testing.T) {
			w := newWinFsp(t, sample())
			paths := w.walk("/base", order)
			for _, from := range slices.Backward(paths) {
				to := "/other" + strings.TrimPrefix(from, "/base")
				if data, isFile := sampleTree()[strings.TrimPrefix(from, "/base/")]; isFile {
					expectFiles(t, files{from: w.readFile(from)}, files{from: data})
					f, code := w.tryCreate(to)
					w.must(code)
					f.paste(data)
				} else {
					w.must(w.createDirectory(to))
				}
			}
			for _, old := range paths {
				w.must(w.deleteFile(old))
			}
			if kept := w.expectPacked(under("other")).Kept; len(kept) > 0 {
				t.Errorf("the pack kept %v", kept)
			}
		})
	}
}

func TestVanishedSiblingShowsOnlyToItsRemover(t *testing.T) {
	w := newWinFsp(t, sample())
	w.must(w.deleteFile("/base/hat.toy"))
	w.process = notepad
	_, code := w.tryOpen("/base/hat.png", fuse.O_RDONLY)
	w.expectCode("opening in another program", code, fuse.ENOENT)
	w.process = explorer
	w.must(w.deleteFile("/base/hat.png"))
}

func TestWindowsGetsEstimatesOnlyInListings(t *testing.T) {
	w := newWinFsp(t, sample())
	listed := w.findFiles("/base")["hat.glb"]
	for _, probe := range []string{"/desktop.ini", "/autorun.inf", "/base/Thumbs.db", "/base/folder.jpg", "/base/hat.png:Zone.Identifier"} {
		_, code := w.tryOpen(probe, fuse.O_RDONLY)
		w.expectCode("probing for "+probe, code, fuse.ENOENT)
	}
	if n := w.tree.Status().Conversions; n != 0 || listed.Size == 0 || listed.Flags != 0 || listed.Mode&0o777 != 0o666 {
		t.Errorf("browsing ran %d converters and gave %+v", n, listed)
	}
	if got := string(w.readFile("/base/hat.glb")); got != "GLB cone" {
		t.Errorf("read %q", got)
	}
	if size := w.findFiles("/base")["hat.glb"].Size; size != int64(len("GLB cone")) {
		t.Errorf("the size is known by now, but is listed as %d", size)
	}
}

func TestWindowsLearnsTheTrueCase(t *testing.T) {
	w := newWinFsp(t, files{"Base/Hat.toy": hat.Resource()})
	for asked, want := range map[string]string{"/": "/", "/BASE": "/Base", "/BASE/HAT.PNG": "/Base/Hat.png"} {
		if got := w.openExisting(asked, fuse.O_RDONLY).path; got != want {
			t.Errorf("%s is called %s, want %s", asked, got, want)
		}
	}
}

func TestWindowsIsToldOfARefusalBeforeItDeletes(t *testing.T) {
	w := newWinFsp(t, sample())
	w.expectCode("deleting a full folder", w.deleteFile("/base"), fuse.ENOTEMPTY)
	w.expectCode("deleting the status", w.deleteFile("/.xfmount/status.json"), fuse.EACCES)

	game, err := toygame.Open(w.Archive)
	check(t, err)
	readOnly, err := vfs.New(game, vfs.Options{})
	check(t, err)
	defer readOnly.Close()
	w.core = newCore(readOnly)
	w.expectCode("deleting in a read-only mount", w.deleteFile("/base/hat.toy"), fuse.EROFS)
}

func TestExplorersLitterStaysOutOfTheArchive(t *testing.T) {
	w := newWinFsp(t, sample())
	var space fuse.Statfs_t
	if w.must(w.Statfs("/", &space)); space.Bavail*space.Frsize == 0 {
		t.Errorf("Explorer would find no room to copy: %+v", space)
	}
	w.expectCode("making a recycle bin", w.createDirectory("/$RECYCLE.BIN"), fuse.EACCES)
	w.expectCode("making the system's folder", w.createDirectory("/System Volume Information"), fuse.EACCES)
	w.createAlways("/base/desktop.ini").paste([]byte("[.ShellClassInfo]"))
	w.createAlways("/base/Thumbs.db").paste([]byte("thumbs"))
	if kept := w.expectPacked(sample()).Kept; len(kept) != 2 {
		t.Errorf("the pack reports %v as kept", kept)
	}
}

func TestNamesThatWindowsReservesCanBeEdited(t *testing.T) {
	long := strings.Repeat("a_long_folder_name/", 30) + "cap.toy"
	archive, want := files{}, files{}
	for _, name := range []string{"x/con.toy", "x/AUX/cap.toy", "x/dot./cap.toy", "x/space /Com1.toy", "x/" + long} {
		archive[name], want[name] = hat.Resource(), with(hat, "shape", "cube").Resource()
	}
	w := newWinFsp(t, archive)
	for _, shown := range w.walk("/x", orders["by name"]) {
		base := strings.ToLower(path.Base(shown))
		if stem, _, _ := strings.Cut(base, "."); slices.Contains([]string{"con", "aux", "com1"}, stem) || strings.TrimRight(base, ". ") != base {
			t.Errorf("no program could open %q", shown)
		}
		if path.Ext(shown) == ".glb" {
			w.createAlways(shown).paste([]byte("GLB cube"))
		}
	}
	w.expectPacked(want)
}

func TestEscapedNamesComeBack(t *testing.T) {
	piece := rapid.SampledFrom([]string{"con", "NUL", "lpt1", "com", "x", ".", " ", "é"})
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pieces"), "")
		if got := unescapeWindows(escapeWindows(name)); got != name && name != "." && name != ".." {
			t.Errorf("%q came back as %q", name, got)
		}
	})
	for _, name := range []string{"console.toy", "a\uf02fb\uf02e", ".\uf02e", "\uf061bc"} {
		if escapeWindows(name) != name || unescapeWindows(name) != name {
			t.Errorf("%q was changed", name)
		}
	}
}

func TestWindowsIsNotifiedOfSiblings(t *testing.T) {
	type notice struct {
		path   string
		action uint32
	}
	w := newWinFsp(t, sample())
	changes, notices, ended := newNotifier(w.cgoFuse), make(chan notice), make(chan struct{})
	defer close(ended)
	w.tree.Watch(changes.add)
	// The channel has no buffer, so a request that notified by itself would hang.
	go changes.deliver(func(path string, action uint32) bool {
		select {
		case notices <- notice{path, action}:
		case <-ended:
		}
		return true
	}, ended)
	await := func(want notice) {
		t.Helper()
		for timeout := time.After(patience); ; {
			select {
			case got := <-notices:
				if got == want {
					return
				}
			case <-timeout:
				t.Fatalf("Windows was not told %+v", want)
			}
		}
	}
	w.createAlways("/base/hat.png").paste([]byte("PNG gold"))
	await(notice{"/base/hat.toy.json", notifyChanged})
	w.createAlways("/cap.toy").paste(hat.Resource())
	await(notice{"/cap.png", fuse.NOTIFY_CREATE})
	w.must(w.deleteFile("/base/deep/coat.toy"))
	await(notice{"/base/deep/coat_layers", fuse.NOTIFY_RMDIR})
	w.openExisting("/base/deep/hum.wem", fuse.O_RDONLY)
	changes.add([]vfs.Event{{Path: ".", IsDir: true}})
	await(notice{"/base/deep/hum.wem", notifyChanged})
}

func TestDriveLetterIsANetworkDriveByDefault(t *testing.T) {
	for _, c := range []struct {
		point        string
		local, share bool
	}{{"X:", false, true}, {"X:", true, false}, {`C:\mnt`, false, false}} {
		options := mountOptions("windows", c.point, Options{Name: "Mod", LocalDrive: c.local}, false)
		if slices.Contains(options, "VolumePrefix=/xfmount/Mod-X") != c.share {
			t.Errorf("%+v gave %q", c, options)
		}
	}
}
