package external

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/settle-k8s/settle/internal/engine/lease"
	"github.com/settle-k8s/settle/internal/engine/status"
)

// maxPause is the longest Retry-After that is taken at its word.
const maxPause = time.Hour

// Pacer paces the calls to one service. The zero value works.
type Pacer struct {
	start   sync.Once
	limiter *rate.Limiter

	mu          sync.Mutex
	pausedUntil time.Time
	pausedBy    error
}

// Call runs fn when the rate allows. If its error asks for a pause, no call is made for that long.
func (p *Pacer) Call(ctx context.Context, perSecond float64, timeout time.Duration, fn func(context.Context) error) error {
	if err := p.paused(); err != nil {
		return err
	}
	p.start.Do(func() { p.limiter = rate.NewLimiter(rate.Limit(perSecond), int(math.Ceil(perSecond))) })
	if err := p.limiter.Wait(ctx); err != nil {
		return fmt.Errorf("waiting for the service's rate limit: %w", err)
	}
	if err := p.paused(); err != nil { // A pause may have begun during the wait.
		return err
	}
	if err := lease.Check(ctx); err != nil { // This comes last, since the lease may run out during the wait.
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := fn(ctx)

	var asked interface{ RetryAfter() time.Duration }
	if !errors.As(err, &asked) || asked.RetryAfter() <= 0 {
		return err
	}
	pause := min(asked.RetryAfter(), maxPause)
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(pause); until.After(p.pausedUntil) {
		p.pausedUntil, p.pausedBy = until, err
	}
	return throttled(err, pause)
}

func (p *Pacer) paused() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if left := time.Until(p.pausedUntil); left > 0 {
		return throttled(p.pausedBy, left)
	}
	return nil
}

func throttled(cause error, retry time.Duration) error {
	return &status.Outcome{Reason: status.ReasonThrottled, Message: "waiting as long as the service asks: " + cause.Error(), Retry: retry, Cause: cause}
}
