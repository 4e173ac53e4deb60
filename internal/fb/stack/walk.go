package stack

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"xfmount/internal/fault"
)

// LoadEach loads bundles on all cores and calls use for each, concurrently. It
// returns the failures of those that cannot be loaded as problems.
func LoadEach(ctx context.Context, bundles []*Bundle, use func(i int, bundle *Loaded) error) (problems []error, err error) {
	failures := make([]error, len(bundles))
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // some wait for the disk
	var copies atomic.Int64
	for i := 0; i < len(bundles) && stopped.Err() == nil; i++ {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			var loaded *Loaded
			if loaded, failures[i] = bundles[i].Load(); loaded == nil {
				return nil
			}
			if copies.Add(int64(len(loaded.Manifest.Entries))) > maxCopies {
				return fault.OverLimitf("the bundles have more than %d entries", maxCopies)
			}
			return use(i, loaded)
		})
	}
	if err = group.Wait(); err == nil {
		err = ctx.Err()
	}
	return slices.DeleteFunc(failures, func(err error) bool { return err == nil }), err
}

// Summarise folds the failures that one missing file has caused into one.
func Summarise(problems []error) (summary []error) {
	counts := map[MissingError]int{}
	for _, problem := range problems {
		if missing, ok := errors.AsType[MissingError](problem); ok {
			counts[missing]++
		} else {
			summary = append(summary, problem)
		}
	}
	start := len(summary)
	for missing, count := range counts {
		summary = append(summary, fmt.Errorf("%w, so the assets of %d bundles are not listed", missing, count))
	}
	slices.SortFunc(summary[start:], func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return summary
}
