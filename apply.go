package settle

import (
	"cmp"
	"context"
	"fmt"
	goruntime "runtime"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// More than maxRepairs of one child within repairWindow is a fight with another
// controller. Repairs then pause for the rest of the window.
const (
	maxRepairs   = 100
	repairWindow = 30 * time.Second
)

// applied is what Apply remembers of a child, to save work and to tell drift from change.
type applied struct {
	hash   string
	digest uint64
	// matched is the newest version that needed no apply. Where it differs from what
	// was sent, that is the work of a webhook or a default, and sending it again would loop.
	matched snapshot
	repairs int
	since   int64 // when repairs began to count, in Unix seconds
}

func (a *applied) matchedAt(version uint64) bool {
	return a.matched != nil && versionOf(a.matched) == version
}

// Apply makes the children match, in order, by server-side apply. It takes apply
// configurations, and other objects through [Object]; it skips nil. A child
// needs no namespace or owner, and its kind must be in [Builder.Owns].
//
// A child that already matches costs no request. If one of them is someone
// else's, Apply writes none. When the pass returns nil, children that it did not
// apply are pruned, and Ready sums up those that it did. Leaving out
// spec.replicas hands the count to an autoscaler and does not reset it.
func (p *Pass) Apply(ctx context.Context, children ...runtime.ApplyConfiguration) (err error) {
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.incomplete = p.incomplete || err != nil
	}()
	var wanted []*desired
	for _, child := range children {
		m := mark(child)
		if m.isNil() {
			continue
		}
		d, err := p.desire(ctx, m)
		if o := outcomeOf(err); o != nil && o.reason == reasonMissingCRD {
			// The other children go ahead, but the one that this replaces must not be pruned yet.
			p.Report(err)
			p.mu.Lock()
			p.incomplete = true
			p.mu.Unlock()
			continue
		} else if err != nil {
			return err
		}
		if _, err := p.findOwn(ctx, d.key); err != nil {
			return err
		}
		wanted = append(wanted, d)
	}

	err = p.applyEach(ctx, wanted)
	// This also follows a refusal: the parent may be deleted before its spec is corrected.
	for _, d := range wanted {
		if d.keep {
			err = cmp.Or(p.disown(ctx, d.key), err)
		}
	}
	return err
}

func (p *Pass) applyEach(ctx context.Context, wanted []*desired) error {
	for _, d := range wanted {
		p.mu.Lock()
		twice := slices.ContainsFunc(p.applied, func(other *desired) bool { return other.key == d.key })
		p.applied = append(p.applied, d)
		p.mu.Unlock()
		if twice { // The two would undo each other in every pass.
			return Stalled(reasonInvalidChild, "%s is applied twice in one pass: apply it once", d.key)
		}
		err := p.apply(ctx, d)
		for attempt := 1; ssa.Outdated(err) && attempt < maxAttempts; attempt++ {
			err = p.apply(ctx, d)
		}
		if err != nil {
			d.failure = err
			return err
		}
	}
	return nil
}

func (p *Pass) apply(ctx context.Context, d *desired) error {
	live, err := p.findOwn(ctx, d.key)
	if err != nil {
		return err
	}
	var last applied
	p.withChild(d.key, func(c *child) { last = c.applied })
	switch {
	case live == nil:
		return p.create(ctx, d, last)
	case live.GetDeletionTimestamp() != nil:
		return nil // Ready waits for it, and its end starts a pass.
	}

	liveHash := live.GetAnnotations()[hashAnnotation]
	adopting := metav1.GetControllerOfNoCopy(live) == nil && (!d.keep || liveHash == "")
	if !adopting && last.digest == d.digest && last.matchedAt(versionOf(live)) {
		return nil
	}
	drift, err := p.compare(ctx, d, last, live)
	if err != nil {
		return err
	}
	if !adopting && len(drift) == 0 {
		p.noteMatch(d, live)
		return nil
	}

	reason, detail := "Updated", ""
	switch {
	case adopting:
		reason = "Adopted"
		err = p.checkParent(ctx)
	case d.sameAs(last) || last.hash == "" && liveHash == d.hash && !d.isSecret():
		reason, detail = "Repaired", summarize(drift.Paths(), 3)
		err = p.countRepair(d.key)
	}
	if err != nil {
		return err
	}
	// If the child is as we left it, its managedFields are in order, and reading them would only cost a request.
	plan, err := p.update(ctx, d, live, adopting || liveHash == "" || liveHash != last.hash)
	if err != nil || plan.Action != ssa.Apply {
		return err
	}
	if plan.MayHaveLeftovers {
		detail = "it has lost its managedFields, so fields of an earlier spec may remain"
	}
	var now snapshot
	p.withChild(d.key, func(c *child) { now = c.obj })
	// A child that a webhook mutates is applied once after each start, which changes nothing.
	if after := p.whole(now); after != nil && after.GetDeletionTimestamp() == nil && versionOf(after) != versionOf(live) {
		p.changed(ctx, reason, d.key, detail)
	}
	return nil
}

func (p *Pass) create(ctx context.Context, d *desired, last applied) error {
	if last.hash != "" { // It was there, and the likeliest cause is that the parent has gone.
		if err := p.checkParent(ctx); err != nil {
			return err
		}
		if err := p.countRepair(d.key); err != nil {
			return err
		}
	}
	if err := p.complete(d); err != nil {
		return err
	}
	// No object has version 1, so this creates or conflicts: it cannot overwrite
	// an object that appeared since we looked.
	if err := p.send(ctx, d, "", "1"); err != nil {
		return p.explainApply(d.key, err)
	}
	p.changed(ctx, "Created", d.key, "")
	return nil
}

// firstLooks leaves a core free after a start, when every child is compared once. With all
// cores busy, each goroutine on the way from an edit to its write would wait for a time slice.
var firstLooks = make(chan struct{}, max(1, goruntime.GOMAXPROCS(0)-1))

// compare returns the drift of live, or none if live differs from d just as the last match did.
func (p *Pass) compare(ctx context.Context, d *desired, last applied, live client.Object) (ssa.Drift, error) {
	k := d.key.kind
	schema := p.schemaOf(ctx, k, false)
	if last.matched == nil && p.status.observedGeneration(p.stored) == p.stored.GetGeneration() {
		firstLooks <- struct{}{}
		defer func() { <-firstLooks }()
	}
	if err := p.complete(d); err != nil {
		return nil, err
	}
	driftOf := func(obj client.Object) (ssa.Drift, error) {
		fields, err := fieldsOf(k, obj)
		if err != nil {
			return nil, fmt.Errorf("comparing %s: %w", d.key, err)
		}
		return schema.Compare(d.Object, fields, k.empty), nil
	}
	now, err := driftOf(live)
	if len(now) == 0 || !d.sameAs(last) {
		return now, err
	}
	if tolerated, err := driftOf(whole(last.matched)); err != nil || tolerated.Equal(now) {
		return nil, err
	}
	return now, nil
}

// send applies d with the given preconditions, and remembers the reply.
func (p *Pass) send(ctx context.Context, d *desired, uid types.UID, version string) error {
	body, err := d.request(uid, version).MarshalJSON()
	if err != nil {
		return fmt.Errorf("encoding it: %w", err)
	}
	// Unlike client.Apply, a raw patch decodes the reply into the type that is cached.
	reply := d.key.new()
	if err := p.write(d.key, reply, func() error {
		// An apply refuses unknown fields anyway. Validation would only parse the body
		// again to look for duplicate keys, which a map cannot have.
		return p.client.Patch(ctx, reply, client.RawPatch(types.ApplyPatchType, body),
			client.FieldOwner(p.name), client.ForceOwnership, client.FieldValidation(metav1.FieldValidationIgnore))
	}); err != nil {
		return err
	}
	p.noteMatch(d, reply)
	return nil
}

// noteMatch remembers that obj is as close to d as an apply brings it.
func (p *Pass) noteMatch(d *desired, obj snapshot) {
	p.withChild(d.key, func(c *child) {
		if c.obj != nil && c.version == versionOf(obj) {
			obj = c.obj // One copy is enough.
		}
		c.applied.hash, c.applied.digest, c.applied.matched = d.hash, d.digest, obj
	})
}

// countRepair notes a repair, or refuses it if there have been too many.
func (p *Pass) countRepair(key objectKey) (err error) {
	p.withChild(key, func(c *child) {
		a := &c.applied
		if time.Since(time.Unix(a.since, 0)) > repairWindow {
			a.repairs, a.since = 0, time.Now().Unix()
		}
		if a.repairs++; a.repairs > maxRepairs {
			err = &outcome{reason: reasonContested, retry: repairWindow, message: fmt.Sprintf(
				"something else keeps changing %s: find it in the object's managedFields, and stop it", key)}
		}
	})
	if err == nil {
		driftRepairs.WithLabelValues(p.name, key.kind.gvk.Kind).Inc()
	}
	return err
}
