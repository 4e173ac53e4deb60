package archive

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"xfmount/internal/fault"
	"xfmount/internal/parallel"
)

// job is an item on its way from a worker to the output.
type job struct {
	item
	weight int64
	result chan stored
}

const (
	// window is how many bytes the workers may be ahead of the output.
	window = 128 << 20
	// Jobs are handed out in batches, of which two fit into the window.
	batchBytes, batchJobs = window / 2, 1024
)

// writeEntries prepares entries on all cores and writes them in order.
func (w *Writer) writeEntries(ctx context.Context, out *output) error {
	group, ctx := errgroup.WithContext(ctx)
	memory, done := semaphore.NewWeighted(window), w.progress()
	toPrepare, toWrite := make(chan job, batchJobs), make(chan job, 2*batchJobs)
	group.Go(func() error {
		defer close(toPrepare)
		defer close(toWrite)
		for rest := w.items; len(rest) > 0; {
			batch, weight := nextBatch(rest)
			rest = rest[len(batch):]
			if err := memory.Acquire(ctx, weight); err != nil {
				return err
			}
			for at, i := range parallel.LargeFirst(len(batch), func(i int) int64 { return batch[i].size }) {
				if err := cmp.Or(send(ctx, toPrepare, batch[i]), send(ctx, toWrite, batch[at])); err != nil {
					return err
				}
			}
		}
		return nil
	})
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error { return w.prepareJobs(ctx, toPrepare, done) })
	}
	group.Go(func() error { return w.writeJobs(ctx, toWrite, out, memory, done) })
	return group.Wait()
}

// progress returns what to call after the slow part of an item: compressing it, or copying it.
func (w *Writer) progress() func(item) {
	var mu sync.Mutex
	var done, total int64
	for _, it := range w.items {
		total += it.size
	}
	return func(it item) {
		mu.Lock()
		defer mu.Unlock()
		if done += it.size; w.Progress != nil {
			w.Progress(done, total)
		}
	}
}

func nextBatch(items []item) (batch []job, weight int64) {
	for _, it := range items[:min(len(items), batchJobs)] {
		j := job{it, min(it.size, batchBytes), make(chan stored, 1)}
		if weight+j.weight > batchBytes {
			break
		}
		batch, weight = append(batch, j), weight+j.weight
	}
	return batch, weight
}

func send(ctx context.Context, queue chan<- job, j job) error {
	select {
	case queue <- j:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *Writer) prepareJobs(ctx context.Context, jobs <-chan job, done func(item)) (err error) {
	defer fault.Recover(&err)
	for j := range jobs {
		var s stored
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case j.from != nil:
			s, err = copyEntry(j.from, j.entry)
		default:
			s, err = encodeResource(j.Resource, w.Level)
			done(j.item)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", j.label(), err)
		}
		j.result <- s
	}
	return nil
}

func (w *Writer) writeJobs(ctx context.Context, jobs <-chan job, out *output, memory *semaphore.Weighted, done func(item)) error {
	for j := range jobs {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case s := <-j.result:
			if err := out.add(s); err != nil {
				return fmt.Errorf("%s: %w", j.label(), err)
			}
			if s.warning != "" && w.Warn != nil {
				w.Warn(s.warning)
			}
		}
		if memory.Release(j.weight); j.from != nil {
			done(j.item)
		}
	}
	return nil
}
