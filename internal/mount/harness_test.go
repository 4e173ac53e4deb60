package mount

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xfmount/internal/toygame"
	"xfmount/vfs"
)

// patience is how long a test waits for what should come at once.
const patience = 30 * time.Second

type (
	fields = toygame.Fields
	files  = map[string][]byte
)

// The sample's siblings are smaller and larger than their estimates, and span several pages.
var (
	hat  = fields{"pixels": strings.Repeat("red ", 5000), "shape": "cone", "name": "hat"}
	coat = fields{"pixels": "blue", "shape": strings.Repeat("long ", 40_000), "layer:0": "dirt", "layer:1": "rust"}
)

func sample() files {
	return files{
		"base/hat.toy":       hat.Resource(),
		"base/deep/coat.toy": coat.Resource(),
		"base/deep/hum.wem":  bytes.Repeat([]byte("hum"), 100_000),
	}
}

// sampleTree is all that the folder base shows, by the toy game's rules.
func sampleTree() files {
	tree := files{
		"deep/hum.wem":           sample()["base/deep/hum.wem"],
		"deep/coat_layers/0.png": []byte("PNG dirt"),
		"deep/coat_layers/1.png": []byte("PNG rust"),
	}
	for stem, f := range map[string]fields{"hat": hat, "deep/coat": coat} {
		tree[stem+".toy"], tree[stem+".toy.json"] = f.Resource(), f.JSON()
		tree[stem+".png"], tree[stem+".glb"] = []byte("PNG "+f["pixels"]), []byte("GLB "+f["shape"])
		tree[stem+".info"] = []byte("uses nothing")
	}
	return tree
}

// with returns f with the given keys and values set.
func with(f fields, pairs ...string) fields {
	f = maps.Clone(f)
	for pair := range slices.Chunk(pairs, 2) {
		f[pair[0]] = pair[1]
	}
	return f
}

// missing skips a test for want of a driver or a program, or fails it where all must be there.
func missing(t testing.TB, cause error) {
	t.Helper()
	if os.Getenv("XFMOUNT_REQUIRE_TOOLS") == "1" && runtime.GOOS == "linux" {
		t.Fatal(cause)
	}
	t.Skip(cause)
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// mounted is a real mount, served by another process.
type mounted struct {
	setup
	t       testing.TB
	server  *exec.Cmd
	input   io.WriteCloser
	replies *json.Decoder
	log     bytes.Buffer
}

// newSetup writes an archive of the toy game.
func newSetup(t testing.TB, archive files) setup {
	t.Helper()
	dir := t.TempDir()
	s := setup{Archive: filepath.Join(dir, "mod.toys"), Point: filepath.Join(dir, "mnt"), Overlay: filepath.Join(dir, "overlay")}
	_, err := toygame.Create(s.Archive, archive)
	check(t, err)
	return s
}

func mountSample(t *testing.T) *mounted {
	t.Helper()
	return start(t, newSetup(t, sample()))
}

func start(t testing.TB, s setup) *mounted {
	t.Helper()
	if err := Available(); err != nil {
		missing(t, err)
	}
	self, err := os.Executable()
	check(t, err)
	argument, err := json.Marshal(s)
	check(t, err)
	m := &mounted{setup: s, t: t, server: exec.Command(self)}
	m.server.Env = append(os.Environ(), serverVariable+"="+string(argument))
	m.server.Stderr = &m.log
	m.input, err = m.server.StdinPipe()
	check(t, err)
	output, err := m.server.StdoutPipe()
	check(t, err, m.server.Start())
	m.replies = json.NewDecoder(output)
	t.Cleanup(func() {
		if m.server.ProcessState == nil {
			m.unmount()
		}
	})
	m.receive()
	return m
}

// receive returns the server's next reply. A server that hangs is killed, which frees its clients.
func (m *mounted) receive() (answer reply) {
	m.t.Helper()
	defer time.AfterFunc(10*patience, func() { _ = m.server.Process.Kill() }).Stop()
	if err := m.replies.Decode(&answer); err != nil {
		m.t.Fatalf("the server ended (%v):\n%s", m.server.Wait(), &m.log)
	}
	if answer.Error != "" {
		m.t.Fatal(answer.Error)
	}
	return answer
}

func (m *mounted) ask(asked request) reply {
	m.t.Helper()
	check(m.t, json.NewEncoder(m.input).Encode(asked))
	return m.receive()
}

// unmount ends the mount and returns the report of its last pack.
func (m *mounted) unmount() vfs.Report {
	m.t.Helper()
	m.input.Close()
	return m.wait()
}

func (m *mounted) wait() vfs.Report {
	m.t.Helper()
	last := m.receive()
	if err := m.server.Wait(); err != nil {
		m.t.Fatalf("the server failed (%v):\n%s", err, &m.log)
	}
	return last.Report
}

// expectPacked unmounts, and compares the archive with want.
func (m *mounted) expectPacked(want files) vfs.Report {
	m.t.Helper()
	report := m.unmount()
	if len(report.Failed) > 0 {
		m.t.Errorf("edits failed: %v", report.Failed)
	}
	expectFiles(m.t, packedFiles(m.t, m.Archive), want)
	return report
}

func packedFiles(t testing.TB, archive string) files {
	t.Helper()
	game, err := toygame.Open(archive)
	check(t, err)
	return game.Files()
}

func (m *mounted) path(name string) string { return filepath.Join(m.Point, name) }

// read takes a file's size first, as archivers do, and insists that it was right.
func (m *mounted) read(name string) []byte {
	m.t.Helper()
	info, err := os.Stat(m.path(name))
	check(m.t, err)
	data, err := os.ReadFile(m.path(name))
	check(m.t, err)
	if info.Size() != int64(len(data)) {
		m.t.Errorf("%s: stat gave %d bytes, and reading %d", name, info.Size(), len(data))
	}
	return data
}

func (m *mounted) expect(name string, want []byte) {
	m.t.Helper()
	expectFiles(m.t, files{name: m.read(name)}, files{name: want})
}

func (m *mounted) expectGone(names ...string) {
	m.t.Helper()
	for _, name := range names {
		if _, err := os.Stat(m.path(name)); !errors.Is(err, fs.ErrNotExist) {
			m.t.Errorf("%s should be gone, but stat gave %v", name, err)
		}
	}
}

func (m *mounted) write(name string, data []byte) {
	m.t.Helper()
	check(m.t, os.WriteFile(m.path(name), data, 0o666))
}

func (m *mounted) open(name string, flags int) *os.File {
	m.t.Helper()
	file, err := os.OpenFile(m.path(name), flags, 0o666)
	check(m.t, err)
	m.t.Cleanup(func() { file.Close() })
	return file
}

func (m *mounted) list(dir string) (names []string) {
	m.t.Helper()
	entries, err := os.ReadDir(m.path(dir))
	check(m.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (m *mounted) status() (status vfs.Status) {
	m.t.Helper()
	text, err := os.ReadFile(m.path(".xfmount/status.json"))
	check(m.t, err, json.Unmarshal(text, &status))
	return status
}

// shell runs a script in the mount, with $1... set to args.
func (m *mounted) shell(script string, args ...string) string {
	m.t.Helper()
	need(m.t, "sh")
	// The shell changes folder itself, since Go would do so with all its threads stopped.
	output, err := exec.Command("sh", append([]string{"-ec", `cd "$0"; ` + script, m.Point}, args...)...).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			missing(t, err)
		}
	}
}

func readTree(t testing.TB, dir string) files {
	t.Helper()
	found := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return found
}

// writeTree puts files into a new folder on the local disk.
func writeTree(t testing.TB, tree files) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range tree {
		name = filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, data, 0o666))
	}
	return dir
}

func expectFiles(t testing.TB, got, want files) {
	t.Helper()
	brief := func(all files) map[string]string {
		texts := map[string]string{}
		for name, data := range all {
			texts[name] = fmt.Sprintf("%d bytes, CRC %08x: %.60q", len(data), crc32.ChecksumIEEE(data), data)
		}
		return texts
	}
	if diff := cmp.Diff(brief(want), brief(got)); diff != "" {
		t.Errorf("files differ (-want +got):\n%s", diff)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
