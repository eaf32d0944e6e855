package wait

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"github.com/settle-k8s/settle/internal/health"
)

// endings remembers the outcome of Jobs and pods that have been deleted. A Job with a short
// ttlSecondsAfterFinished can complete and be deleted between two polls, so the watch's delete events fill it.
type endings struct{ byObject sync.Map }

type endingKey struct {
	scope
	name string
}

func (e *endings) handler(s scope, judge health.Judge) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) {
		if missed, ok := obj.(cache.DeletedFinalStateUnknown); ok {
			obj = missed.Obj
		}
		u, ok := obj.(*unstructured.Unstructured)
		if !ok {
			return
		}
		if verdict, ended := judge.Outcome(u); ended {
			e.byObject.Store(endingKey{s, u.GetName()}, verdict)
		} else {
			e.byObject.Delete(endingKey{s, u.GetName()})
		}
	}}
}

// recallEnding gives a missing target the verdict that it ended with, if that is known.
func (w *Waiter) recallEnding(ctx context.Context, r *row, ended *endings) {
	stored, _ := ended.byObject.Load(endingKey{r.scope(), r.Name})
	last, known := stored.(health.Verdict)
	if !known && w.Applied && r.uid == "" && r.Kind.GroupKind().String() == "Job.batch" && time.Since(r.eventsReadAt) > time.Second {
		r.eventsReadAt = time.Now()
		last, known = w.endingByEvents(ctx, r.Target)
	}
	if !known {
		return
	}
	r.Verdict, r.done = last, last.State == health.Ready
	r.Message += "; it has been removed since"
	if r.Stalled = !r.done; r.Stalled {
		r.stalledSince = time.Now()
	}
}

// endingByEvents is for a Job that was deleted before the watch began. Its controller's last event says how it ended.
func (w *Waiter) endingByEvents(ctx context.Context, job Target) (health.Verdict, bool) {
	selector := fields.Set{"involvedObject.kind": "Job", "involvedObject.name": job.Name}
	events, err := w.Client.Typed.CoreV1().Events(job.Namespace).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil || len(events.Items) == 0 {
		return health.Verdict{}, false
	}
	newest := slices.MaxFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	for _, e := range events.Items {
		switch {
		case e.InvolvedObject.UID != newest.InvolvedObject.UID: // The event is about an earlier Job of this name.
		case e.Reason == "Completed":
			return health.Verdict{State: health.Ready, Reason: e.Reason, Message: e.Message}, true
		case e.Reason == "BackoffLimitExceeded" || e.Reason == "DeadlineExceeded" || e.Reason == "PodFailurePolicy":
			return health.Verdict{State: health.Failed, Reason: e.Reason, Message: e.Message}, true
		}
	}
	return health.Verdict{}, false
}
