//go:build windows || linux || (darwin && cgo)

package mount

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"xfmount/internal/toygame"
)

const (
	stressThreads   = 32
	stressResources = 8
	stressCache     = 2 << 20
	// heapSlack is how far the server's heap may grow once it is warm.
	heapSlack = 4 << 20
)

// stressField is one field of a resource, with the sibling that edits it.
type stressField struct {
	name, sibling, tag string
	// saving makes a save and the reads of the saved file take turns, as on any disk they must.
	saving sync.RWMutex
	// begun and done count its saves.
	begun, done atomic.Int64
}

// value says whose it is and which save made it, in every few bytes. Its length varies.
func (f *stressField) value(save int64) string {
	return strings.Repeat(fmt.Sprintf("%d %s;", save, f.sibling), 1+int(save*7919%1500))
}

// verify checks that got is whole, and no older than a given save.
func (f *stressField) verify(got string, oldest int64) error {
	var save int64
	if _, err := fmt.Sscan(got, &save); err != nil || got != f.value(save) || save < oldest {
		return fmt.Errorf("%s has %d bytes, %.30q, where save %d or later was due", f.name, len(got), got, oldest)
	}
	return nil
}

type stressResource struct {
	name   string
	fields [2]*stressField
}

func (r *stressResource) content() []byte {
	content := fields{}
	for _, f := range r.fields {
		content[f.name] = f.value(f.done.Load())
	}
	return content.Resource()
}

// read checks the resource or its JSON, while others may be saving. justSaved may be nil.
func (r *stressResource) read(m *mounted, suffix string, justSaved *stressField) error {
	var oldest [2]int64
	for i, f := range r.fields {
		if oldest[i] = f.done.Load(); f == justSaved {
			oldest[i]++
		}
	}
	data, err := os.ReadFile(m.path(r.name + suffix))
	if err != nil {
		return err
	}
	var got fields
	if suffix == "" {
		got, err = toygame.Parse(data)
	} else {
		err = json.Unmarshal(data, &got)
	}
	overlapped := false
	for i, f := range r.fields {
		err = errors.Join(err, f.verify(got[f.name], oldest[i]))
		overlapped = overlapped || f.begun.Load() != oldest[i]
	}
	if err == nil || overlapped && !readersKeepTheirVersion {
		return nil
	}
	return fmt.Errorf("%s%s: %w", r.name, suffix, err)
}

func (f *stressField) read(m *mounted) error {
	f.saving.RLock()
	defer f.saving.RUnlock()
	info, err := os.Stat(m.path(f.sibling))
	if err != nil {
		return err
	}
	data, err := os.ReadFile(m.path(f.sibling))
	if want := f.tag + f.value(f.done.Load()); err == nil && (string(data) != want || info.Size() != int64(len(want))) {
		err = fmt.Errorf("%s has size %d and %d bytes, %.30q; want %d, %.30q", f.sibling, info.Size(), len(data), data, len(want), want)
	}
	return err
}

// save also reads the resource. Until then the next save could overwrite this one unimported.
func (r *stressResource) save(m *mounted, f *stressField, byRenaming bool) (err error) {
	f.saving.Lock()
	defer f.saving.Unlock()
	defer f.done.Add(1)
	name, data := m.path(f.sibling), []byte(f.tag+f.value(f.begun.Add(1)))
	if byRenaming {
		err = errors.Join(os.WriteFile(name+".tmp", data, 0o666), os.Rename(name+".tmp", name))
	} else {
		err = os.WriteFile(name, data, 0o666)
	}
	return errors.Join(err, r.read(m, "", f))
}

// churn makes, moves and removes a folder that is one thread's own.
func churn(m *mounted, dir string) error {
	err := errors.Join(
		os.Mkdir(m.path(dir), 0o777),
		os.WriteFile(m.path(dir+"/hat.toy"), hat.Resource(), 0o666),
		os.Rename(m.path(dir), m.path(dir+"-moved")))
	data, readErr := os.ReadFile(m.path(dir + "-moved/hat.toy.json"))
	if err = errors.Join(err, readErr); err == nil && !bytes.Equal(data, hat.JSON()) {
		err = fmt.Errorf("%s-moved/hat.toy.json holds %.30q", dir, data)
	}
	return errors.Join(err, os.RemoveAll(m.path(dir+"-moved")))
}

func stressStep(m *mounted, resources []*stressResource, thread int, random *rand.Rand) error {
	r := resources[random.IntN(len(resources))]
	f := r.fields[random.IntN(2)]
	switch n := random.IntN(20); {
	case n < 4:
		return r.save(m, f, n < 2)
	case n < 8:
		return f.read(m)
	case n < 13:
		return r.read(m, "", nil)
	case n < 18:
		return r.read(m, ".json", nil)
	case n < 19:
		_, err := os.ReadDir(m.path("base"))
		return err
	}
	return churn(m, fmt.Sprint("thread", thread))
}

// TestStress reads, saves and packs from many threads. XFMOUNT_STRESS sets for how long, such as 5m.
func TestStress(t *testing.T) {
	duration, err := time.ParseDuration(cmp.Or(os.Getenv("XFMOUNT_STRESS"), "3s"))
	check(t, err)
	var resources []*stressResource
	for i := range stressResources {
		stem := fmt.Sprint("base/r", i)
		resources = append(resources, &stressResource{stem + ".toy", [2]*stressField{
			{name: "pixels", sibling: stem + ".png", tag: "PNG "}, {name: "shape", sibling: stem + ".glb", tag: "GLB "},
		}})
	}
	archive := func() files {
		all := files{}
		for _, r := range resources {
			all[r.name] = r.content()
		}
		return all
	}
	s := newSetup(t, archive())
	s.Cache = stressCache
	m := start(t, s)
	// Killing a deadlocked server frees the threads that wait for it, and fails them.
	defer time.AfterFunc(duration+4*patience, func() { _ = m.server.Process.Kill() }).Stop()

	var steps, packs int64
	run := func(duration time.Duration) reply {
		ctx, cancel := context.WithTimeout(t.Context(), duration)
		defer cancel()
		threads, ctx := errgroup.WithContext(ctx)
		for thread := range stressThreads - 1 {
			random := rand.New(rand.NewPCG(uint64(thread), uint64(duration)))
			threads.Go(func() (err error) {
				runtime.LockOSThread()
				for ; err == nil && ctx.Err() == nil; atomic.AddInt64(&steps, 1) {
					err = stressStep(m, resources, thread, random)
				}
				return err
			})
		}
		for ; ctx.Err() == nil; packs++ {
			m.ask(request{Do: "pack"})
			time.Sleep(100 * time.Millisecond)
		}
		check(t, threads.Wait())
		m.ask(request{Do: "pack"})
		eventually(t, "all files are closed", func() bool { return m.ask(request{Do: "measure"}).OpenFiles == 0 })
		return m.ask(request{Do: "measure"})
	}
	warm, last := run(duration/4), run(duration*3/4)
	t.Logf("%d steps and %d packs; the heap went from %d to %d KiB, and %d goroutines to %d",
		steps, packs, warm.Heap>>10, last.Heap>>10, warm.Goroutines, last.Goroutines)
	if last.Heap > warm.Heap+heapSlack || last.Goroutines > warm.Goroutines+stressThreads {
		t.Error("the server has grown")
	}
	m.expectPacked(archive())
}
