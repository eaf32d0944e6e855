// Package wait follows objects until they are ready or gone, and explains those that are not.
package wait

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/settle-k8s/settle/internal/cli/tree"
	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/terminal"
)

// stallLimit is how long a generation may be stalled before waiting is given up. An object may stall
// on a dependency that is applied just after it, and its controller needs a moment to notice.
const stallLimit = 5 * time.Second

// Target is an object to wait for. It need not exist yet.
type Target struct {
	Kind            kube.Kind
	Namespace, Name string
	// Expect is the status that a controller must have written for the target to be ready.
	Expect health.Expectation
	// NoController makes the target ready once it exists, because nothing will write its status.
	NoController bool
}

// Waiter waits for targets.
type Waiter struct {
	Client *kube.Client
	Judge  health.Judge
	// Progress shows the targets: a live table on a terminal, and otherwise a line for each change.
	Progress io.Writer
	// Report is where the root causes are written.
	Report io.Writer
	// Deletion waits for the targets to be gone.
	Deletion bool
	// AcceptPaused counts a paused object as done, although its status is no evidence.
	AcceptPaused bool
	// Applied says that the targets were applied just now, so a Job that is missing has already been removed.
	Applied bool
}

// Failure means that the targets were watched and did not become ready, or were not deleted.
type Failure struct{ message string }

func (f *Failure) Error() string { return f.message }

// Until returns nil when all targets are done at once, and a [*Failure] when one stays stalled or the
// time is up.
func (w *Waiter) Until(ctx context.Context, targets []Target, timeout time.Duration) error {
	view := newView(w.Progress, targets)
	deadline := time.Now().Add(timeout)
	var failure error
	var toExplain []row
	err := w.track(ctx, targets, func(rows []row, synced bool) (stop bool) {
		view.show(rows)
		toExplain = pending(rows)
		stalled := slices.DeleteFunc(slices.Clone(toExplain), func(r row) bool {
			return r.stalledSince.IsZero() || time.Since(r.stalledSince) < stallLimit
		})
		switch {
		case len(toExplain) == 0:
		case len(stalled) > 0:
			failure = &Failure{fmt.Sprintf("%s is stalled; %s", view.name(stalled[0].Target), w.tally(rows))}
			toExplain = append(stalled, slices.DeleteFunc(toExplain, func(r row) bool { return slices.ContainsFunc(stalled, r.same) })...)
		case !synced && time.Since(deadline) > 30*time.Second:
			failure, toExplain = errors.New("the cluster does not answer"), nil
		case synced && time.Now().After(deadline):
			failure = &Failure{fmt.Sprintf("timed out after %s; %s", timeout, w.tally(rows))}
		default:
			return false
		}
		return true
	})
	if err != nil {
		return err
	}
	w.explain(ctx, view, toExplain)
	return failure
}

// Follow shows the targets until ctx ends. It calls ready each time that all of them have become
// ready, and explains those that have not when nothing has changed for a while.
func (w *Waiter) Follow(ctx context.Context, targets []Target, ready func()) error {
	view := newView(w.Progress, targets)
	changed, reported := time.Now(), false
	return w.track(ctx, targets, func(rows []row, synced bool) bool {
		if view.show(rows) {
			changed, reported = time.Now(), false
		}
		if left := pending(rows); synced && !reported && (len(left) == 0 || time.Since(changed) > stallLimit) {
			reported = true
			view.detach()
			if w.explain(ctx, view, left); len(left) == 0 {
				ready()
			}
		}
		return false
	})
}

func pending(rows []row) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.done })
}

func (w *Waiter) tally(rows []row) string {
	goal := "ready"
	if w.Deletion {
		goal = "gone"
	}
	return fmt.Sprintf("%d of %d %s", len(rows)-len(pending(rows)), len(rows), goal)
}

func (w *Waiter) explain(ctx context.Context, view *view, rows []row) {
	const most = 10
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	builder := &tree.Builder{Client: w.Client, Judge: w.Judge}
	for _, r := range rows[:min(len(rows), most)] {
		fmt.Fprintln(w.Report, terminal.Line(fmt.Sprintf("%s (%s): %s", view.name(r.Target), r.State, r.Detail())))
		if t, err := builder.Build(ctx, r.Kind, r.Namespace, r.Name); err == nil {
			t.PrintCause(w.Report, "  ")
		}
	}
	if len(rows) > most {
		fmt.Fprintf(w.Report, "and %d more: `settle check` lists them\n", len(rows)-most)
	}
}
