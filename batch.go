package settle

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// maxBurst is the most children that one call makes or deletes, so that a large
	// change neither runs into the pass's timeout nor misses a newer spec for long.
	maxBurst = 500
	// maxBatch is the most requests that are in flight at once.
	maxBatch = 32
)

// CreateMany is [Pass.Create] for n copies of obj, which needs a generateName.
// It sends batches that double in size and stops after the first that has a
// failure, so a full quota costs a few requests, not n. It makes at most 500:
// their events start the next pass.
func (p *Pass) CreateMany(ctx context.Context, n int, obj client.Object) error {
	return inBatches(n, func(int) error { return p.Create(ctx, clone(obj)) })
}

// DeleteMany is [Pass.Delete] for a list of children, paced as [Pass.CreateMany] is.
func DeleteMany[P client.Object](ctx context.Context, p *Pass, children []P) error {
	if len(children) == 0 {
		return nil
	}
	if err := p.confirmParent(ctx); err != nil {
		return err
	}
	return inBatches(len(children), func(i int) error { return p.deleteOwn(ctx, children[i]) })
}

func inBatches(n int, do func(i int) error) error {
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

// doubtfulName is a generated name whose create had an unknown outcome. The request may
// still land after a read has found nothing, so the next create takes the same name:
// then only one of the two can succeed.
type doubtfulName struct {
	key    objectKey
	prefix string
}

func (m *memory) doubtName(name doubtfulName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.doubtful = append(m.doubtful, name)
}

// reuseName returns a doubtful name for a new object like obj, or "".
func (m *memory) reuseName(obj client.Object) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.doubtful, func(d doubtfulName) bool {
		return d.prefix == obj.GetGenerateName() && sameKind(d.key.kind.empty, obj)
	})
	if i < 0 {
		return ""
	}
	name := m.doubtful[i].key.Name
	m.doubtful = slices.Delete(m.doubtful, i, i+1)
	return name
}

// settleNames ends the doubt about the names that turned out to exist.
func (m *memory) settleNames(found map[objectKey]client.Object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.doubtful = slices.DeleteFunc(m.doubtful, func(d doubtfulName) bool { return found[d.key] != nil })
}
