package operator

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// periodic is a task that every replica repeats, whether or not it holds the lease.
type periodic struct {
	interval time.Duration
	run      func(context.Context)
}

func (periodic) NeedLeaderElection() bool { return false }

func (p periodic) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, p.run, p.interval)
	return nil
}
