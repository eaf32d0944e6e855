package myapp

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// While more than manyRollouts apps are rolling out, a status that only has new pod counts is written at most once in countsInterval.
// Those writes would otherwise be most of the operator's, at the time when the API server is busiest.
const (
	manyRollouts   = 100
	countsInterval = time.Minute
)

// paceCounts ends a pass in which nothing was in the way of the rollout. It may put the stored pod counts back, so that no status is written.
func (r *run) paceCounts(s *served) {
	app, stored := r.app, r.storedStatus
	if s.rolledOut {
		r.countsDue.Delete(app.UID)
		return
	}
	held := app.Status
	held.Replicas, held.ReadyReplicas, held.UpdatedReplicas = stored.Replicas, stored.ReadyReplicas, stored.UpdatedReplicas
	if isProgressing(stored, app.Generation) && r.live != nil && equality.Semantic.DeepEqual(&held, stored) {
		if equality.Semantic.DeepEqual(&app.Status, stored) {
			return
		}
		// A loss of pods that the app needs is always reported at once.
		loss := *app.Status.ReadyReplicas < min(ptr.Deref(stored.ReadyReplicas, 0), *r.live.Spec.Replicas)
		if due, found := r.countsDue.Get(app.UID); found && !loss && r.countsDue.Len() > manyRollouts {
			app.Status = held
			r.pass.RequeueAfter(time.Until(due.(time.Time)))
			return
		}
	}
	r.countsDue.Set(app.UID, time.Now().Add(countsInterval), countsInterval)
}

// isProgressing reports whether a status already says that this generation is rolling out.
func isProgressing(status *v1.MyAppStatus, generation int64) bool {
	ready := meta.FindStatusCondition(status.Conditions, settle.ConditionReady)
	return status.ObservedGeneration == generation && ready != nil && ready.Reason == settle.ReasonProgressing
}
