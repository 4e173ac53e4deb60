package vfs_test

import (
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xfmount/vfs"
)

func TestReadingAhead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const perFolder = 10
	files := map[string][]byte{}
	for _, folder := range []string{"a", "b", "c/deep"} {
		for i := range perFolder {
			files[fmt.Sprintf("%s/%d.toy", folder, i)] = original.Resource()
		}
	}
	for name, c := range map[string]struct {
		listed, read []string
		pause        time.Duration
		decoded      int64
	}{
		"a look at two files":      {[]string{".", "a"}, []string{"a/1", "a/2"}, 0, 2},
		"files opened by name":     {nil, []string{"a/1", "a/2", "a/3"}, 0, 3},
		"a person who clicks":      {[]string{".", "a"}, []string{"a/1", "a/2", "a/3"}, time.Second, 3},
		"one folder, in any order": {[]string{".", "a"}, []string{"a/7", "a/2", "a/9"}, 0, perFolder},
		"a tree":                   {[]string{".", "a", "b"}, []string{"a/7", "a/2", "b/9"}, 0, 3 * perFolder},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				game := fixtureIn(t, t.TempDir(), files, vfs.Options{}).game
				tree, err := vfs.New(game, vfs.Options{})
				f := &fixture{FS: tree, t: t}
				f.must(err)
				defer tree.Close()
				for _, folder := range c.listed {
					_, err := f.List(folder)
					f.must(err)
				}
				for _, stem := range c.read {
					f.read(stem + ".png")
					time.Sleep(c.pause)
				}
				synctest.Wait()
				if got := f.Status().Conversions; got != c.decoded {
					t.Errorf("%d siblings are decoded, want %d", got, c.decoded)
				}
			})
		})
	}
}

func TestReadingAheadNeitherLogsNorMeasuresUnasked(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer slog.SetDefault(slog.Default())
	var log strings.Builder
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	good := original.Resource()
	synctest.Test(t, func(t *testing.T) {
		files := map[string][]byte{"a/1.toy": good, "a/2.toy": good, "b/1.toy": good, "c/bad.toy": []byte("junk"), "c/good.toy": good}
		f := fixtureIn(t, t.TempDir(), files, vfs.Options{ExactSizes: true})
		for _, folder := range []string{".", "a", "b"} {
			_, err := f.List(folder)
			f.must(err)
		}
		before := f.Status().Conversions
		for _, name := range []string{"a/1.png", "a/2.png", "b/1.png"} {
			f.read(name)
		}
		synctest.Wait()
		if ahead := f.Status().Conversions - before; ahead != 2 || log.Len() > 0 {
			t.Errorf("%d siblings were decoded ahead, want the 2 PNGs; the log has %q", ahead, &log)
		}
		if _, err := f.ReadFile("c/bad.png"); err == nil || !strings.Contains(log.String(), "c/bad.png") {
			t.Errorf("got %v, and the log has %q", err, &log)
		}
	})
}
