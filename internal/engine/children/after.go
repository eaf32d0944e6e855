package children

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// applyInTurn applies a child, unless that would make or change it before its prerequisites are ready.
func (s *Set) applyInTurn(ctx context.Context, d *desired) error {
	if len(d.marks.After) == 0 {
		return s.apply(ctx, d)
	}
	live, err := s.findOwn(ctx, d.key)
	if err != nil {
		return err
	}
	last := s.view.Known(d.key).Applied
	unchanged := live != nil && last.Digest == d.digest && last.Hash == live.GetAnnotations()[ssa.HashAnnotation]
	if live != nil && !unchanged {
		if unchanged, err = s.isApplied(ctx, d, live); err != nil {
			return err
		}
	}
	if !unchanged {
		if err := s.checkPrerequisites(ctx, d); err != nil {
			return err
		}
	}
	switch {
	case d.waitsFor == "":
		return s.apply(ctx, d)
	case live != nil && live.GetAnnotations()[ssa.HashAnnotation] != "":
		// After a restore, the child must go with its parent even if its turn never comes.
		return s.adoptAsItIs(ctx, d, live)
	}
	return nil
}

// prerequisiteID is equal for the same prerequisite of several children, so that one Apply judges it once.
type prerequisiteID struct {
	configuration runtime.ApplyConfiguration
	object        client.Object
	readyWhen     *func(watch.Key, client.Object) (bool, error)
	once          bool
}

// checkPrerequisites sets d.waitsFor if one of them is not ready. The error is a failure to find that out.
func (s *Set) checkPrerequisites(ctx context.Context, d *desired) error {
	for _, m := range flatten(d.marks.After) {
		id := prerequisiteID{m.Configuration, m.Object, m.ReadyWhen, m.Once}
		canCompare := reflect.ValueOf(id).Comparable()
		if canCompare && d.knownReady[id] {
			continue
		}
		prerequisite, err := s.desire(ctx, m)
		if err == nil {
			err = s.ready(ctx, prerequisite)
		}
		o := status.OutcomeOf(err)
		switch {
		case err == nil:
			if canCompare {
				d.knownReady[id] = true
			}
			continue
		case o == nil:
			return err
		case prerequisite == nil || o.Stalled:
			// The prerequisite may not be among the applied children, and then nothing else would name the cause.
			d.failure = &status.Outcome{Stalled: o.Stalled, Reason: o.Reason, Retry: o.Retry, Cause: o.Cause, Message: s.name(d.key) + " waits, since " + o.Message}
			d.waitsFor = "its prerequisites"
		case prerequisite.key == d.key:
			d.waitsFor = "its present version"
		default:
			d.waitsFor = s.name(prerequisite.key)
		}
		// What this child is to replace must stay until the child is there.
		s.incomplete.Store(true)
		return nil
	}
	return nil
}
