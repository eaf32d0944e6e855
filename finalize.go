package settle

import (
	"context"
	"slices"
)

// finalization puts the steps of a deletion in order: wait until nothing uses the object,
// run the author's function, delete the external resources. It returns nil if there are none.
func (b *Builder[T]) finalization(e *engine) (Func[T], error) {
	var steps []Func[T]
	for _, users := range b.users {
		if err := e.addHold(users); err != nil {
			return nil, err
		}
	}
	if len(b.users) > 0 {
		steps = append(steps, func(ctx context.Context, p *Pass, _ T) error { return p.checkHolds(ctx) })
	}
	if b.finalize != nil {
		steps = append(steps, b.finalize)
	}
	for _, x := range slices.Backward(b.externals) {
		if err := x.attach(e); err != nil {
			return nil, err
		}
		steps = append(steps, x.finalize)
	}
	if len(steps) == 0 {
		return nil, nil
	}
	return func(ctx context.Context, p *Pass, obj T) error {
		// From a stale cache, the steps would clean up what a newer object of this name has made.
		if _, err := p.liveParent(ctx); err != nil {
			return err
		}
		for _, step := range steps {
			if err := step(ctx, p, obj); err != nil || p.reported != nil {
				return err
			}
		}
		return nil
	}, nil
}
