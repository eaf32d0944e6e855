package children

import "golang.org/x/sync/errgroup"

const (
	// maxBurst is the most children that one call makes or deletes, so that a large
	// change neither runs into the reconcile's timeout nor misses a newer spec for long.
	maxBurst = 500
	// maxBatch is the most requests that are in flight at once.
	maxBatch = 32
)

// InBatches calls do for up to 500 indexes, in batches that double in size. It stops after the first batch that has a failure.
func InBatches(n int, do func(i int) error) error {
	n = min(n, maxBurst)
	for next, size := 0, 1; next < n; size = min(2*size, maxBatch) {
		var batch errgroup.Group
		for end := min(next+size, n); next < end; next++ {
			i := next
			batch.Go(func() error { return do(i) })
		}
		if err := batch.Wait(); err != nil {
			return err
		}
	}
	return nil
}
