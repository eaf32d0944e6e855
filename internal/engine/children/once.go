package children

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// progress is how far a child that is made once has come, as its parent records it.
type progress string

const (
	notMade progress = ""
	// started is for a Job that may have run. It is stored before the Job is allowed to start.
	started progress = "started"
	// done is for a Job that has completed, and for any other child that has existed.
	done progress = "done"
)

// failed is for a Job that has failed with the spec of this hash.
func failed(hash string) progress { return progress("failed " + hash) }

func (p progress) hasFailed() bool { return strings.HasPrefix(string(p), string(failed(""))) }

// allowsCreate reports whether a child that does not exist may be made with the spec of this hash.
func (p progress) allowsCreate(hash string) bool {
	return p == notMade || p.hasFailed() && p != failed(hash)
}

// onceAnnotation names the child in a way that people can read, as far as the rules for a key allow.
func (s *Set) onceAnnotation(key watch.Key) string {
	name := ssa.OncePrefix + strings.ToLower(key.Kind.GVK.GroupKind().String()) + "_" + key.Name
	if key.Namespace != s.view.Key.Namespace || len(validation.IsQualifiedName(name)) > 0 {
		kind := strings.ToLower(key.Kind.GVK.Kind)
		return ssa.OncePrefix + kind[:min(len(kind), 40)] + "_" + digest([]byte(key.Kind.GVK.Group+"/"+key.NamespacedName.String()))
	}
	return name
}

// progressOf ignores an annotation that names another parent, so that a copy of a manifest starts afresh.
func (s *Set) progressOf(key watch.Key) progress {
	if value, ours := strings.CutPrefix(s.view.Parent.GetAnnotations()[s.onceAnnotation(key)], s.view.Key.String()+" "); ours {
		return progress(value)
	}
	return notMade
}

func (s *Set) recordProgress(ctx context.Context, key watch.Key, p progress) error {
	if s.progressOf(key) == p {
		return nil
	}
	annotation, value := s.onceAnnotation(key), ""
	if p != notMade {
		value = s.view.Key.String() + " " + string(p)
	}
	if err := s.view.SwapAnnotation(ctx, annotation, s.view.Parent.GetAnnotations()[annotation], value); err != nil {
		return fmt.Errorf("recording the progress of %s: %w", s.name(key), err)
	}
	if p == done {
		// The write starts no reconcile, and an earlier part of this one may have found the child not ready for lack of it.
		s.journal.RequeueAfter(0)
	}
	return nil
}

// isIrreplaceable reports whether a child must outlast an edit that leaves it out, since it
// would not be made again. Nothing is lost with a Job whose end is recorded.
func (s *Set) isIrreplaceable(key watch.Key) bool {
	if len(s.view.Parent.GetAnnotations()) == 0 {
		return false
	}
	p := s.progressOf(key)
	return p == started || p == done && !isJob(key)
}

// find is findOwn, except that it sends no request for a Job that is done and that the cache does not show.
func (s *Set) find(ctx context.Context, d *desired) (client.Object, error) {
	if s.isDoneJob(d) && s.view.Known(d.key).Object == nil {
		return nil, nil
	}
	return s.findOwn(ctx, d.key)
}

func (s *Set) isDoneJob(d *desired) bool {
	return d.marks.Once && isJob(d.key) && s.progressOf(d.key) == done
}

// applyOnce makes a child if the parent has never had it, and records how far it has come.
func (s *Set) applyOnce(ctx context.Context, d *desired) error {
	live, err := s.find(ctx, d)
	if err == nil && live == nil {
		live, err = s.createOnce(ctx, d)
	}
	if live == nil || err != nil {
		return err
	}
	if err := s.adoptAsItIs(ctx, d, live); err != nil {
		return err
	}
	switch {
	case isJob(d.key):
		return s.advanceJob(ctx, d)
	case live.GetDeletionTimestamp() != nil:
		return nil // It may be what an earlier parent of this name has kept.
	}
	// A crash before this write loses nothing: the child is found again, and no later child has been applied yet.
	return s.recordProgress(ctx, d.key, done)
}

// createOnce returns nil if the child may not be made, or not yet.
func (s *Set) createOnce(ctx context.Context, d *desired) (client.Object, error) {
	p := s.progressOf(d.key)
	if p == done {
		return nil, nil
	}
	if err := s.complete(d); err != nil || !p.allowsCreate(d.hash) {
		return nil, err
	}
	if err := s.checkPrerequisites(ctx, d); err != nil || d.waitsFor != "" {
		return nil, err
	}
	// A parent from a stale cache may lack the record of a child that has been made and removed.
	if err := s.view.ConfirmParent(ctx); err != nil {
		return nil, err
	}
	if err := s.create(ctx, d.beforeItsStart(), view.Applied{}); err != nil {
		return nil, err
	}
	return s.findOwn(ctx, d.key)
}

// explainAbsence returns a stall if a child that does not exist will not be made again.
func (s *Set) explainAbsence(d *desired) error {
	if err := s.complete(d); err != nil {
		return err
	}
	p, parent := s.progressOf(d.key), s.Controller.ParentKind.Kind
	switch {
	case p.allowsCreate(d.hash):
		return nil
	case p.hasFailed():
		return status.Stalled(status.ReasonChildFailed, "%s failed, and has been removed: correct the spec, or run it again by removing the annotation %s from this %s",
			s.name(d.key), s.onceAnnotation(d.key), parent)
	case p == started:
		return status.Stalled(status.ReasonChildVanished, "%s was removed before its end was seen: if it has done its work, set the annotation %s=%q on this %s, and to run it again, remove that annotation",
			s.name(d.key), s.onceAnnotation(d.key), s.view.Key.String()+" "+string(done), parent)
	}
	return status.Stalled(status.ReasonChildVanished, "%s is made only once, and is gone: restore it with the label %s=%s and the annotation %s=%q, or have a new one made by removing the annotation %s from this %s",
		s.name(d.key), ssa.ControllerLabel, s.Controller.Name, ssa.OwnerAnnotation, s.consent(d.key), s.onceAnnotation(d.key), parent)
}
