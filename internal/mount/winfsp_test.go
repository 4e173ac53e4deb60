//go:build windows || (darwin && cgo) || (linux && cgofuse)

package mount

import (
	"context"
	"testing"

	"github.com/winfsp/cgofuse/fuse"

	"xfmount/vfs"
)

// winFsp stands in for the driver, which no test can run. It turns a program's
// Win32 calls into the adapter calls that WinFsp's FUSE layer makes for them.
type winFsp struct {
	*cgoFuse
	setup
	t    *testing.T
	tree *vfs.FS
	// process is the running program. WinFsp names it only while it opens or renames.
	process, named caller
}

// explorer and notepad are process ids beyond those that any system gives out.
const (
	explorer caller = 1<<30 + iota
	notepad
)

func newWinFsp(t *testing.T, archive files) *winFsp {
	t.Helper()
	w := &winFsp{t: t, process: explorer}
	w.setup = newSetup(t, archive)
	w.tree = newTree(t, w.setup)
	w.cgoFuse = newCgoFuse(newCore(w.tree), true)
	w.caller = func() caller { return w.named }
	t.Cleanup(w.core.stop)
	return w
}

func (w *winFsp) must(codes ...int) {
	w.t.Helper()
	for _, code := range codes {
		if code < 0 {
			w.t.Fatal(fuse.Error(code))
		}
	}
}

func (w *winFsp) expectCode(what string, got, want int) {
	w.t.Helper()
	if got != -want {
		w.t.Errorf("%s gave %v, want %v", what, fuse.Error(got), fuse.Error(-want))
	}
}

func (w *winFsp) nameProcess() (done func()) {
	w.named = w.process
	return func() { w.named = nobody }
}

// winFile is a Windows handle.
type winFile struct {
	*winFsp
	path string
	id   uint64
	// stat is what the driver learnt before the open, and keeps.
	stat fuse.Stat_t
}

func (f *winFile) isDir() bool { return f.stat.Mode&fuse.S_IFMT == fuse.S_IFDIR }

// tryOpen is CreateFile with OPEN_EXISTING. Opening only to delete or rename counts as O_RDONLY.
func (w *winFsp) tryOpen(path string, access int) (f *winFile, code int) {
	defer w.nameProcess()()
	f = &winFile{winFsp: w, path: path}
	if code := w.Getattr(path, &f.stat, noHandle); code != 0 {
		return nil, code
	}
	info := fuse.FileInfo_t{Flags: access}
	if f.isDir() {
		code, info.Fh = w.Opendir(path)
	} else {
		code = w.OpenEx(path, &info)
	}
	if f.id = info.Fh; code == 0 {
		code, f.path = w.Getpath(path, f.id)
	}
	return f, code
}

func (w *winFsp) openExisting(path string, access int) *winFile {
	w.t.Helper()
	f, code := w.tryOpen(path, access)
	w.must(code)
	return f
}

// tryCreate is CreateFile with CREATE_NEW. The driver does not look for the name first.
func (w *winFsp) tryCreate(path string) (f *winFile, code int) {
	defer w.nameProcess()()
	info := fuse.FileInfo_t{Flags: fuse.O_CREAT | fuse.O_EXCL | fuse.O_RDWR}
	if code := w.CreateEx(path, 0o666, &info); code != 0 {
		return nil, code
	}
	f = &winFile{winFsp: w, path: path, id: info.Fh}
	return f, min(w.Chown(path, 0, 0), w.Getattr(path, &f.stat, f.id))
}

// createAlways is CreateFile with CREATE_ALWAYS. The open never has O_TRUNC.
func (w *winFsp) createAlways(path string) *winFile {
	w.t.Helper()
	f, code := w.tryOpen(path, fuse.O_WRONLY)
	if code == -fuse.ENOENT {
		f, code = w.tryCreate(path)
	}
	w.must(code)
	f.setEnd(0)
	return f
}

func (w *winFsp) createDirectory(path string) int {
	defer w.nameProcess()()
	if code := w.Mkdir(path, 0o777); code != 0 {
		return code
	}
	code, id := w.Opendir(path)
	return min(code, w.Getattr(path, new(fuse.Stat_t), id))
}

func (f *winFile) setEnd(size int) {
	f.t.Helper()
	f.must(f.Truncate(f.path, int64(size), f.id), f.Getattr(f.path, &f.stat, f.id))
}

// write goes through the cache manager, which extends the file and later writes its pages, in any order.
func (f *winFile) write(data []byte) {
	f.t.Helper()
	const view = 64 << 10
	if int64(len(data)) > f.stat.Size {
		f.setEnd(len(data))
	}
	for offset := (len(data) - 1) / view * view; offset >= 0; offset -= view {
		f.must(f.Read(f.path, make([]byte, 4096), int64(offset), f.id))
		f.must(f.Getattr(f.path, &f.stat, f.id), f.Write(f.path, data[offset:min(offset+view, len(data))], int64(offset), f.id))
	}
}

func (f *winFile) close() {
	if !f.isDir() {
		f.Flush(f.path, f.id)
		f.Release(f.path, f.id)
	}
}

// readFile is cut at the size from before the open, as the driver's cached reads are.
func (w *winFsp) readFile(path string) []byte {
	w.t.Helper()
	f := w.openExisting(path, fuse.O_RDONLY)
	defer f.close()
	data := make([]byte, f.stat.Size)
	w.must(w.Read(f.path, data, 0, f.id))
	return data
}

// deleteFile fails only if the adapter refuses beforehand: the result of Unlink is dropped.
func (w *winFsp) deleteFile(path string) int {
	f, code := w.tryOpen(path, fuse.O_RDONLY)
	if code != 0 {
		return code
	}
	defer f.close()
	if code := min(w.Access(f.path, fuse.DELETE_OK), w.Getattr(f.path, &f.stat, f.id)); code != 0 {
		return code
	}
	if f.isDir() {
		w.Rmdir(f.path)
	} else {
		w.Unlink(f.path)
	}
	return 0
}

// moveFile renames a file while it is open.
func (w *winFsp) moveFile(from, to string, replace bool) {
	w.t.Helper()
	f := w.openExisting(from, fuse.O_RDONLY)
	defer f.close()
	defer w.nameProcess()()
	if !replace {
		w.expectCode("looking for "+to, w.Getattr(to, new(fuse.Stat_t), noHandle), fuse.ENOENT)
	}
	w.must(w.Rename(f.path, to))
	f.path = to
}

// findFiles lists a folder. An entry without attributes would cost a Getattr, and so a decode.
func (w *winFsp) findFiles(dir string) map[string]fuse.Stat_t {
	w.t.Helper()
	f, found := w.openExisting(dir, fuse.O_RDONLY), map[string]fuse.Stat_t{}
	w.must(w.Readdir(f.path, func(name string, stat *fuse.Stat_t, _ int64) bool {
		if name != "." && name != ".." {
			found[name] = *stat
		}
		return true
	}, 0, f.id))
	return found
}

func (w *winFsp) expectPacked(want files) vfs.Report {
	w.t.Helper()
	report, err := w.tree.Pack(context.Background(), nil)
	if check(w.t, err); len(report.Failed) > 0 {
		w.t.Errorf("edits failed: %v", report.Failed)
	}
	expectFiles(w.t, packedFiles(w.t, w.Archive), want)
	return report
}
