package children

import (
	"cmp"
	"context"
	"fmt"
	goruntime "runtime"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// More than maxRepairs of one child within repairWindow is a fight with another
// controller. Repairs then pause for the rest of the window.
const (
	maxRepairs   = 100
	repairWindow = 30 * time.Second
)

// Apply makes the children match, in order. If one of them is someone else's, it writes none.
func (s *Set) Apply(ctx context.Context, children ...runtime.ApplyConfiguration) (err error) {
	defer func() {
		if err != nil {
			s.incomplete.Store(true)
		}
	}()
	var wanted []*desired
	for _, m := range flatten(children) {
		d, err := s.desire(ctx, m)
		if status.ReasonOf(err) == status.ReasonMissingCRD {
			// The other children go ahead, but the one that this replaces must not be pruned yet.
			s.journal.Report(err)
			s.incomplete.Store(true)
			continue
		} else if err != nil {
			return err
		}
		if _, err := s.find(ctx, d); err != nil {
			return err
		}
		wanted = append(wanted, d)
	}
	if err := s.recordKinds(ctx, wanted); err != nil {
		return err
	}

	err = s.applyEach(ctx, wanted)
	// This also follows a refusal: the parent may be deleted before its spec is corrected.
	for _, d := range wanted {
		if d.marks.Keep {
			err = cmp.Or(s.disown(ctx, d), err)
		}
	}
	return err
}

func (s *Set) applyEach(ctx context.Context, wanted []*desired) error {
	knownReady := map[prerequisiteID]bool{}
	for _, d := range wanted {
		d.knownReady = knownReady
		s.mu.Lock()
		twice := s.byIdentity[identify(d.key)] != nil
		s.applied, s.byIdentity[identify(d.key)] = append(s.applied, d), d
		s.mu.Unlock()
		if twice { // The two would undo each other in every reconcile.
			return status.Stalled(status.ReasonInvalidChild, "%s is applied twice in one pass: apply it once", s.name(d.key))
		}
		apply := s.applyInTurn
		if d.marks.Once {
			apply = s.applyOnce
		}
		err := apply(ctx, d)
		for attempt := 1; ssa.Outdated(err) && attempt < view.MaxAttempts; attempt++ {
			err = apply(ctx, d)
		}
		if err != nil {
			d.failure = err
			return err
		}
	}
	return nil
}

func (s *Set) apply(ctx context.Context, d *desired) error {
	live, err := s.findOwn(ctx, d.key)
	if err != nil {
		return err
	}
	last := s.view.Known(d.key).Applied
	switch {
	case live == nil:
		return s.create(ctx, d, last)
	case live.GetDeletionTimestamp() != nil:
		return nil // Ready waits for it, and the event of its removal starts a reconcile.
	}

	liveHash := live.GetAnnotations()[ssa.HashAnnotation]
	adopting := metav1.GetControllerOfNoCopy(live) == nil && (s.needsOwnerReference(d) || liveHash == "")
	if !adopting && last.Digest == d.digest && last.MatchedAt(compact.Version(live)) {
		return nil
	}
	drift, err := s.compare(ctx, d, last, live)
	if err != nil {
		return err
	}
	if !adopting && len(drift) == 0 {
		s.recordUnchanged(ctx, d, live)
		return nil
	}

	reason, detail := "Updated", ""
	switch {
	case adopting:
		reason = "Adopted"
		err = s.view.CheckParent(ctx)
	case d.sameAs(last) || last.Hash == "" && liveHash == d.hash && !d.isSecret():
		reason, detail = "Repaired", status.Summarize(drift.Paths(), 3)
		err = s.countRepair(d.key)
	}
	if err != nil {
		return err
	}
	// If the child is as we left it, its managedFields are in order, and reading them would only cost a request.
	plan, err := s.update(ctx, d, live, adopting || liveHash == "" || liveHash != last.Hash || s.mayDropCreatedField(ctx, d, last))
	if err != nil || plan.Action != ssa.Apply {
		return err
	}
	if plan.MayHaveLeftovers {
		detail = "it has lost its managedFields, so fields of an earlier spec may remain"
	}
	now := s.view.Known(d.key).Object
	// A child that a webhook mutates is applied once after each start, which changes nothing.
	if after := s.view.Decode(now); after != nil && after.GetDeletionTimestamp() == nil && compact.Version(after) != compact.Version(live) {
		s.changed(ctx, reason, d.key, detail)
	}
	return nil
}

// checkWatched refuses a remote child in a namespace that the cache leaves out. It would be neither repaired nor pruned.
func (s *Set) checkWatched(ctx context.Context, key watch.Key) error {
	if !s.isRemote(key) {
		return nil
	}
	if err := s.Cache.Get(ctx, key.NamespacedName, key.New()); client.IgnoreNotFound(err) != nil && ctx.Err() == nil {
		return status.Stalled(status.ReasonNotCached, "%s would not be watched: add its namespace to those of the manager's cache", s.name(key))
	}
	return nil
}

// firstComparisons leaves a core free after a start, when every child is compared once. With all
// cores busy, each goroutine on the way from an edit to its write would wait for a time slice.
var firstComparisons = make(chan struct{}, max(1, goruntime.GOMAXPROCS(0)-1))

// compare returns the drift of live, or none if live differs from d just as the last match did.
func (s *Set) compare(ctx context.Context, d *desired, last view.Applied, live client.Object) (ssa.Drift, error) {
	k := d.key.Kind
	schema := s.Watcher.Schema(ctx, k, false)
	if last.Matched == nil && s.Status.ObservedGeneration(s.view.Parent) == s.view.Parent.GetGeneration() {
		firstComparisons <- struct{}{}
		defer func() { <-firstComparisons }()
	}
	if err := s.complete(d); err != nil {
		return nil, err
	}
	driftOf := func(obj client.Object) (ssa.Drift, error) {
		fields, err := k.Fields(obj)
		if err != nil {
			return nil, fmt.Errorf("comparing %s: %w", d.key, err)
		}
		return schema.Compare(d.Object, fields, k.Empty), nil
	}
	now, err := driftOf(live)
	if len(now) == 0 || !d.sameAs(last) {
		return now, err
	}
	if tolerated, err := driftOf(compact.Decode(last.Matched)); err != nil || tolerated.Equal(now) {
		return nil, err
	}
	return now, nil
}

// send applies d with the given preconditions, and remembers the reply.
func (s *Set) send(ctx context.Context, d *desired, uid types.UID, version string) error {
	body, err := d.request(uid, version).MarshalJSON()
	if err != nil {
		return fmt.Errorf("encoding it: %w", err)
	}
	// An apply refuses unknown fields anyway. Validation would only parse the body
	// again to look for duplicate keys, which a map cannot have.
	reply, err := s.rawPatch(ctx, d.key, types.ApplyPatchType, body, client.ForceOwnership, client.FieldValidation(metav1.FieldValidationIgnore))
	if err != nil {
		return err
	}
	var shape ssa.Shape
	if ssa.HasCreator(reply, s.Controller.Name) {
		shape = s.shapeOf(ctx, d)
	}
	s.recordMatch(d, reply, shape)
	return nil
}

// rawPatch sends a patch of a child and records the reply. Unlike client.Apply, it decodes that into the type that is cached.
func (s *Set) rawPatch(ctx context.Context, key watch.Key, patchType types.PatchType, body []byte, opts ...client.PatchOption) (client.Object, error) {
	reply := key.New()
	return reply, s.view.Write(key, reply, func() error {
		return s.Client.Patch(ctx, reply, client.RawPatch(patchType, body), append(opts, client.FieldOwner(s.Controller.Name))...)
	})
}

// recordMatch remembers that obj is as close to d as an apply brings it.
func (s *Set) recordMatch(d *desired, obj client.Object, sent ssa.Shape) {
	s.view.WithChild(d.key, func(c *view.Child) {
		c.RecordMatch(view.Applied{Hash: d.hash, Digest: d.digest, Matched: obj, Sent: sent})
	})
}

// recordUnchanged is recordMatch for a child that needed no write. The cache does not show how that was made.
func (s *Set) recordUnchanged(ctx context.Context, d *desired, live client.Object) {
	last := s.view.Known(d.key).Applied
	if last.Hash != d.hash || !last.Sent.Known() && compact.Decode(last.Matched).GetUID() != live.GetUID() {
		last.Sent = s.shapeOf(ctx, d)
	}
	s.recordMatch(d, live, last.Sent)
}

// countRepair notes a repair, or refuses it if there have been too many.
func (s *Set) countRepair(key watch.Key) (err error) {
	s.view.WithChild(key, func(c *view.Child) {
		if time.Since(time.Unix(c.RepairsSince, 0)) > repairWindow {
			c.Repairs, c.RepairsSince = 0, time.Now().Unix()
		}
		if c.Repairs++; c.Repairs > maxRepairs {
			err = &status.Outcome{Reason: status.ReasonContested, Retry: repairWindow, Message: fmt.Sprintf(
				"something else keeps changing %s: find it in the object's managedFields, and stop it", key)}
		}
	})
	if err == nil {
		driftRepairs.WithLabelValues(s.Controller.Name, key.Kind.GVK.Kind).Inc()
	}
	return err
}
