package datapack

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"xfmount/internal/corpus"
	"xfmount/internal/diskfile"
)

// helloID is what "git hash-object" prints for "hello\n".
const helloID = "ce013625030ba8dba906f756967f9e9ca394464a"

var hello = Pack{Kind: Names, Repository: "some/repo", Commit: "0123456789", Files: []File{{"data/list.txt", helloID}}}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestFetchGetsOnlyWhatIsMissingOrDamaged(t *testing.T) {
	var requests atomic.Int32
	host, dir := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/some/repo/0123456789/data/list.txt" {
			_, _ = w.Write([]byte("hello\n"))
		}
	}), t.TempDir()
	fetch := func(wantRequests int32) {
		t.Helper()
		err := hello.Fetch(t.Context(), host, dir, func(name string, done, total int64) {
			if name != "list.txt" || done > total || total != 6 {
				t.Errorf("progress of %s: %d of %d", name, done, total)
			}
		})
		if err != nil || requests.Load() != wantRequests {
			t.Fatalf("%d requests, want %d; %v", requests.Load(), wantRequests, err)
		}
		if data, err := os.ReadFile(hello.Find(dir)[0]); string(data) != "hello\n" {
			t.Fatalf("stored %q, %v", data, err)
		}
	}
	fetch(1)
	fetch(1)
	if err := os.WriteFile(hello.Find(dir)[0], []byte("rot"), 0o644); err != nil {
		t.Fatal(err)
	}
	fetch(2)
}

func TestBadDownloadLeavesNothing(t *testing.T) {
	for cause, handler := range map[string]http.HandlerFunc{
		"not the expected file": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("hullo\n")) },
		"404 Not Found":         http.NotFound,
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "6")
			_, _ = w.Write([]byte("hel"))
		},
	} {
		dir := t.TempDir()
		err := hello.Fetch(t.Context(), serve(t, handler), dir, nil)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), cause) || len(left) > 0 {
			t.Errorf("want %q, got %v and files %v", cause, err, left)
		}
	}
}

func TestPinnedNameListIsFetchedAndFound(t *testing.T) {
	list, dir := corpus.ReadFile(t, "data/usedhashes.kark"), t.TempDir()
	host := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(list) })
	if err := Packs()[0].Fetch(t.Context(), host, dir, nil); err != nil {
		t.Fatal(err)
	}
	if got := In(dir); len(got.Names) != 1 || got.Types != nil {
		t.Errorf("found %+v", got)
	}
	for _, f := range Packs()[1].Files[1:] {
		if name := f.Path[strings.LastIndex(f.Path, "/"):]; blobID(corpus.ReadFile(t, "data/nativedb"+name)) != f.BlobID {
			t.Errorf("%s has another digest", name)
		}
	}
}

// A version that pins other commits must still find these, until the user has fetched the new ones.
func TestWhatTheFirstReleaseFetchedIsFound(t *testing.T) {
	dir := t.TempDir()
	fetched := func(names ...string) (files []string) {
		for _, name := range names {
			files = append(files, filepath.Join(dir, name))
			if err := diskfile.WriteFile(filepath.Join(dir, name), nil); err != nil {
				t.Fatal(err)
			}
		}
		return files
	}
	names := fetched("names-80f5f308/usedhashes.kark")
	types := fetched("types-82905401/classes.json", "types-82905401/enums.json", "types-82905401/bitfields.json")
	if got := In(dir); !slices.Equal(got.Names, names) || !slices.Equal(got.Types, types) {
		t.Errorf("found %+v", got)
	}
}
