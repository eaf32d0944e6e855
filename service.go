package settle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxPause is the longest Retry-After that is taken at its word.
const maxPause = time.Hour

// Service paces the calls that [External] resources make to one outside service.
// The zero value works.
//
// If a call's error has a method "RetryAfter() time.Duration" that returns more
// than zero, no call at all is made for that long, and the objects wait.
type Service struct {
	// Rate is the most calls a second, with bursts of as many. Default: 50.
	Rate float64
	// Timeout ends the context of each call. Default: 10 seconds.
	Timeout time.Duration

	mu          sync.Mutex
	limiter     *rate.Limiter
	pausedUntil time.Time
	pausedBy    error
}

func (s *Service) call(ctx context.Context, fn func(context.Context) error) error {
	if err := s.paused(); err != nil {
		return err
	}
	if err := s.pace().Wait(ctx); err != nil {
		return fmt.Errorf("waiting for the service's rate limit: %w", err)
	}
	if err := s.paused(); err != nil { // It may have begun during the wait.
		return err
	}
	if err := CheckLease(ctx); err != nil { // This comes last, since the lease may run out during the wait.
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.Timeout, 10*time.Second))
	defer cancel()
	err := fn(ctx)

	var asked interface{ RetryAfter() time.Duration }
	if !errors.As(err, &asked) || asked.RetryAfter() <= 0 {
		return err
	}
	pause := min(asked.RetryAfter(), maxPause)
	s.mu.Lock()
	defer s.mu.Unlock()
	if until := time.Now().Add(pause); until.After(s.pausedUntil) {
		s.pausedUntil, s.pausedBy = until, err
	}
	return throttled(err, pause)
}

func (s *Service) pace() *rate.Limiter {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limiter == nil {
		perSecond := cmp.Or(s.Rate, 50)
		s.limiter = rate.NewLimiter(rate.Limit(perSecond), int(math.Ceil(perSecond)))
	}
	return s.limiter
}

func (s *Service) paused() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if left := time.Until(s.pausedUntil); left > 0 {
		return throttled(s.pausedBy, left)
	}
	return nil
}

func throttled(cause error, retry time.Duration) error {
	return &outcome{reason: reasonThrottled, message: "waiting as long as the service asks: " + cause.Error(), retry: retry, cause: cause}
}
