package wait

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"

	"github.com/settle-k8s/settle/internal/health"
)

// row is a target as it was last seen.
type row struct {
	Target
	health.Verdict
	done         bool
	stalledSince time.Time

	seen         *unstructured.Unstructured
	uid          types.UID
	generation   int64
	eventsReadAt time.Time // when its events were last read
}

func (r row) same(other row) bool { return r.scope() == other.scope() && r.Name == other.Name }

// scope is what one watch covers.
type scope struct {
	kind      schema.GroupVersionKind
	namespace string
}

func (t Target) scope() scope { return scope{t.Kind.GroupVersionKind, t.Namespace} }

// track watches the targets, and passes them to poll ten times a second until that returns true.
func (w *Waiter) track(ctx context.Context, targets []Target, poll func(rows []row, synced bool) (stop bool)) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	rows := make([]row, len(targets))
	groups := map[scope][]Target{}
	for i, t := range targets {
		rows[i].Target, groups[t.scope()] = t, append(groups[t.scope()], t)
	}
	var ended endings
	informers := map[scope]cache.SharedInformer{}
	for s, group := range groups {
		t, name := group[0], ""
		if len(group) == 1 {
			name = t.Name
		}
		informers[s] = w.Client.Informer(t.Kind, t.Namespace, name)
		// Only a lack of rights ends the wait. After other errors, such as a restart of the API server, the informer retries.
		if err := informers[s].SetWatchErrorHandler(func(_ *cache.Reflector, err error) {
			if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
				fail(fmt.Errorf("watching %s: %w", t.Kind.Resource, err))
			}
		}); err != nil {
			return err
		}
		if _, err := informers[s].AddEventHandler(ended.handler(s, w.Judge)); err != nil {
			return err
		}
		go informers[s].RunWithContext(ctx)
	}

	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		synced := true
		for i := range rows {
			r := &rows[i]
			informer := informers[r.scope()]
			if !informer.HasSynced() {
				synced = false
				continue
			}
			item, _, _ := informer.GetStore().GetByKey(cache.NewObjectName(r.Namespace, r.Name).String())
			if u, _ := item.(*unstructured.Unstructured); u != r.seen || r.State == "" {
				w.update(r, u)
			}
			if r.State == health.Missing {
				w.recallEnding(ctx, r, &ended)
			}
		}
		return poll(rows, synced), nil
	})
	if err != nil {
		return context.Cause(ctx)
	}
	return nil
}

func (w *Waiter) update(r *row, u *unstructured.Unstructured) {
	r.seen = u
	if u == nil {
		r.Verdict, r.done, r.stalledSince = health.Verdict{State: health.Missing, Message: "it does not exist"}, w.Deletion, time.Time{}
		if w.Deletion {
			r.Verdict = health.Verdict{State: health.Gone}
		}
		return
	}
	r.Verdict = w.Judge.Confirm(u, r.Expect)

	if w.Deletion {
		// Another object of the same name means that the one waited for has gone.
		if r.done = r.done || r.uid != "" && r.uid != u.GetUID(); r.done {
			r.Verdict = health.Verdict{State: health.Gone}
		} else if r.uid = u.GetUID(); u.GetDeletionTimestamp() == nil {
			r.Verdict = health.Verdict{State: health.Progressing, Reason: "NotDeleted", Message: "nobody has deleted it yet"}
		}
		return
	}

	if r.NoController {
		r.Verdict = health.Verdict{State: health.Ready, Message: "applied; its status is not waited for"}
	} else if u.GetDeletionTimestamp() != nil {
		if outcome, ended := w.Judge.Outcome(u); ended {
			r.Verdict = outcome
		}
	}
	r.done = r.State == health.Ready || r.State == health.Paused && w.AcceptPaused
	if !r.Stalled || r.uid != u.GetUID() || r.generation != u.GetGeneration() {
		r.stalledSince = time.Time{}
	}
	if r.Stalled && r.stalledSince.IsZero() {
		r.stalledSince = time.Now()
	}
	r.uid, r.generation = u.GetUID(), u.GetGeneration()
}
