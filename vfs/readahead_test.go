package vfs_test

import (
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xfmount/internal/toygame"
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

// stalledGame's exports of the folder "slow" wait until proceed is closed.
type stalledGame struct {
	*toygame.Game
	proceed chan struct{}
}

func (g stalledGame) Siblings() []vfs.Sibling {
	siblings := g.Game.Siblings()
	for i, s := range siblings {
		siblings[i].Export = func(r vfs.Resource, part string) (vfs.Content, error) {
			if strings.HasPrefix(r.Path, "slow/") {
				<-g.proceed
			}
			return s.Export(r, part)
		}
	}
	return siblings
}

func TestReadingAheadHidesNoFailedSave(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer slog.SetDefault(slog.Default())
	var log strings.Builder
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	synctest.Test(t, func(t *testing.T) {
		const decodesAtOnce = 4
		files := map[string][]byte{}
		for i := range decodesAtOnce {
			files[fmt.Sprintf("a/%d.toy", i)], files[fmt.Sprintf("slow/%d.toy", i)] = original.Resource(), original.Resource()
		}
		f := fixtureIn(t, t.TempDir(), files, vfs.Options{})
		stalled := stalledGame{f.game, make(chan struct{})}
		f.reopenOn(stalled)
		readThree := func() {
			for i := range 3 {
				f.read(fmt.Sprintf("a/%d.png", i))
			}
			synctest.Wait()
		}
		readThree()
		for i := range decodesAtOnce {
			go f.read(fmt.Sprintf("slow/%d.png", i))
		}
		synctest.Wait()
		_, err := f.List("a")
		f.must(err)
		readThree() // now the fourth waits its turn to be read ahead

		f.write("a/3.png", "junk")
		f.must(f.Import(t.Context()))
		close(stalled.proceed)
		synctest.Wait()
		if listed := f.read(".xfmount/errors.txt"); !strings.Contains(listed, "a/3.png") || !strings.Contains(log.String(), "a/3.png") {
			t.Errorf("errors.txt has %q, and the log %q", listed, &log)
		}
	})
}

func TestReadingAheadLeavesWhatWouldFillTheCache(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const cacheSize = 1 << 20
	good := original.Resource()
	synctest.Test(t, func(t *testing.T) {
		files := map[string][]byte{"1.toy": good, "2.toy": good, "3.toy": good, "4.toy": good, "huge.toy": make([]byte, cacheSize)}
		f := fixtureIn(t, t.TempDir(), files, vfs.Options{CacheSize: cacheSize})
		_, err := f.List(".")
		f.must(err)
		for _, name := range []string{"1.png", "2.png", "3.png"} {
			f.read(name)
		}
		synctest.Wait()
		if got := f.Status().Conversions; got != 4 {
			t.Errorf("%d siblings are decoded, want the 4 small ones", got)
		}
	})
}
