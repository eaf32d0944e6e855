package status

import (
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/queue"
)

// Journal collects what one reconcile has to report. The zero value works. Its methods
// are safe for concurrent use, and its fields may be read once the controller's function has returned.
type Journal struct {
	mu sync.Mutex
	// Reported is the gravest error that did not end the reconcile.
	Reported error
	// Conditions are those that the controller has set.
	Conditions []metav1.Condition
	// Requeue is the longest time until the next reconcile, or zero.
	Requeue time.Duration
	// Refused says that the API server has refused a write, so the reconcile is tried again.
	Refused bool

	reasons []string
	changed map[string][]string // by reason
}

// Report records an error unless an earlier one is at least as grave. Nil is ignored.
func (j *Journal) Report(err error) {
	if o := OutcomeOf(err); o != nil && o.Retry > 0 {
		j.RequeueAfter(o.Retry)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err != nil && (j.Reported == nil || severity(err) > severity(j.Reported)) {
		j.Reported = err
	}
}

func severity(err error) int {
	switch o := OutcomeOf(err); {
	case o == nil:
		return 2
	case o.Stalled:
		return 1
	}
	return 0
}

// SetCondition records a condition.
func (j *Journal) SetCondition(c metav1.Condition) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.Conditions = append(j.Conditions, c)
}

// RequeueAfter asks for another reconcile after d at the latest.
func (j *Journal) RequeueAfter(d time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.Requeue = queue.Sooner(j.Requeue, max(d, time.Millisecond))
}

// Refuse returns a stall for a refusal from the API server, and has the reconcile run again with
// back-off. The cause may be a node port that is taken or a policy, and no watch reports its end.
func (j *Journal) Refuse(reason, format string, args ...any) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.Refused = true
	return Stalled(reason, format, args...)
}

// Changed records a write to a child or to an external resource.
func (j *Journal) Changed(reason, what string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.changed == nil {
		j.changed = map[string][]string{}
	}
	if j.changed[reason] == nil {
		j.reasons = append(j.reasons, reason)
	}
	j.changed[reason] = append(j.changed[reason], what)
}

// SendEvents sends one event for all changes of each reason, since events are writes too.
func (j *Journal) SendEvents(recorder events.EventRecorder, parent client.Object) {
	for _, reason := range j.reasons {
		SendEvent(recorder, parent, corev1.EventTypeNormal, reason, reason+" "+Summarize(j.changed[reason], 10))
	}
}

// SendEvent sends an event about a parent.
func SendEvent(recorder events.EventRecorder, parent client.Object, eventType, reason, message string) {
	recorder.Eventf(parent, nil, eventType, reason, "Reconcile", "%s", OneLine(message))
}
