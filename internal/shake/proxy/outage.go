package proxy

import (
	"context"
	"sync"
)

// Outage breaks off all watches, and answers every new request with 503 until end is called. The resources of
// those watches count in [Activity.Relisting] until the controller has listed or watched them again.
// A [Tamper] function may call it, and end may be called more than once.
func (p *Proxy) Outage() (end func()) {
	p.locked(func() {
		p.outages++
		p.epoch++
		for watch := range p.watches {
			p.breakWatch(watch)
		}
	})
	return sync.OnceFunc(func() { p.locked(func() { p.outages--; p.activity++ }) })
}

// ForgetWatches clears [Activity.Relisting]. Call it when the controller has been killed.
func (p *Proxy) ForgetWatches() { p.locked(func() { clear(p.relists) }) }

type openWatch struct {
	resource string
	cancel   context.CancelFunc
}

// openWatch returns a context for a watch, which an outage cancels.
func (p *Proxy) openWatch(ctx context.Context, resource string) (_ context.Context, closeWatch func()) {
	ctx, cancel := context.WithCancel(ctx)
	watch := &openWatch{resource, cancel}
	p.locked(func() {
		p.watches[watch] = true
		if p.outages > 0 { // The outage began after the request was let in.
			p.breakWatch(watch)
		}
	})
	return ctx, func() {
		p.locked(func() { delete(p.watches, watch) })
		cancel()
	}
}

// breakWatch must be called with the lock held.
func (p *Proxy) breakWatch(watch *openWatch) {
	p.relists[watch.resource] = true
	delete(p.watches, watch)
	watch.cancel()
}
