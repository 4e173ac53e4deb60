// Package parallel spreads independent pieces of work over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work(i) for each i below n, and returns when all calls have.
// A panic in work is raised again in the caller, where it can be recovered.
func For(n int, work func(i int)) {
	workers := min(n, runtime.GOMAXPROCS(0))
	if workers <= 1 {
		for i := range n {
			work(i)
		}
		return
	}
	var (
		next    atomic.Int64
		failure atomic.Pointer[any]
		group   sync.WaitGroup
	)
	run := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(&cause)
			}
		}()
		for i := next.Add(1); i <= int64(n); i = next.Add(1) {
			work(int(i - 1))
		}
	}
	for range workers - 1 {
		group.Go(run)
	}
	run()
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
