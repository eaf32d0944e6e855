package status

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// No label holds an object's name or namespace, so the number of series is bounded.
var (
	objects = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "settle_objects",
		Help: "Objects by the state that their last pass left: ready, waiting, failing, stalled or paused.",
	}, []string{"controller", "state"})

	timeToReady = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "settle_time_to_ready_seconds",
		Help:    "Time from a new object or a change of spec until the object is ready.",
		Buckets: prometheus.ExponentialBuckets(0.125, 2, 15),
	}, []string{"controller"})
)

// Tracker follows the states of one controller's objects, for its metrics, events and log.
type Tracker struct {
	Controller string
	Recorder   events.EventRecorder

	mu      sync.Mutex
	objects map[types.NamespacedName]tracked
}

type tracked struct {
	state     string    // as counted in the metrics
	changedAt time.Time // when a generation that is not yet ready was first seen
}

// update replaces what is known of an object, and moves it to its new state in the count.
func (t *Tracker) update(key types.NamespacedName, change func(*tracked)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.objects[key]
	now := before
	change(&now)
	if before.state != now.state && before.state != "" {
		objects.WithLabelValues(t.Controller, before.state).Dec()
	}
	if before.state != now.state && now.state != "" {
		objects.WithLabelValues(t.Controller, now.state).Inc()
	}
	if t.objects == nil {
		t.objects = map[types.NamespacedName]tracked{}
	}
	if t.objects[key] = now; now == (tracked{}) {
		delete(t.objects, key)
	}
}

// SpecChanged starts the time until an object is ready, unless that is running already.
func (t *Tracker) SpecChanged(key types.NamespacedName) {
	t.update(key, func(o *tracked) { o.changedAt = cmp.Or(o.changedAt, time.Now()) })
}

// Forget takes an object that no longer exists out of the count.
func (t *Tracker) Forget(key types.NamespacedName) {
	t.update(key, func(o *tracked) { *o = tracked{} })
}

// ForgetAll is for a controller that has stopped.
func (t *Tracker) ForgetAll() {
	t.mu.Lock()
	keys := slices.Collect(maps.Keys(t.objects))
	t.mu.Unlock()
	for _, key := range keys {
		t.Forget(key)
	}
}

// Announce counts an object under its verdict. If that differs from the conditions before, it sends an event and logs it.
func (t *Tracker) Announce(ctx context.Context, obj client.Object, before []metav1.Condition, v Verdict) {
	t.update(client.ObjectKeyFromObject(obj), func(o *tracked) {
		if o.state = v.State; v.State == StateReady && !o.changedAt.IsZero() {
			timeToReady.WithLabelValues(t.Controller).Observe(time.Since(o.changedAt).Seconds())
			o.changedAt = time.Time{}
		}
	})
	was := meta.FindStatusCondition(before, ConditionReady)
	same := was != nil && was.Reason == v.Reason && meta.IsStatusConditionTrue(before, ConditionStalled) == (v.State == StateStalled)
	if same || v.Reason == ReasonProgressing { // Progress follows a change, which has its own event.
		return
	}
	eventType := corev1.EventTypeNormal
	if v.State == StateStalled || v.State == StateFailing {
		eventType = corev1.EventTypeWarning
	}
	SendEvent(t.Recorder, obj, eventType, v.Reason, v.Message)
	if v.State != StateFailing { // controller-runtime logs the error.
		log.FromContext(ctx).Info("The state changed", "state", v.State, "reason", v.Reason, "message", v.Message)
	}
}
