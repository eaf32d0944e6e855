package settle

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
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

	childWrites = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "settle_child_changes_total",
		Help: "Changes to children: created, updated, repaired, adopted, released, pruned or deleted.",
	}, []string{"controller", "kind", "change"})

	driftRepairs = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "settle_drift_repairs_total",
		Help: "Children put back after someone else changed or deleted them.",
	}, []string{"controller", "kind"})

	externalChanges = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "settle_external_changes_total",
		Help: "Changes to resources outside the cluster: created, updated, adopted, kept or deleted.",
	}, []string{"controller", "resource", "change"})

	externalFailures = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "settle_external_failures_total",
		Help: "Calls to a service outside the cluster that failed or were put off, by the condition that they set.",
	}, []string{"controller", "resource", "condition"})
)

// count moves an object to a state, or out of the count. m must be locked.
func (e *engine) count(m *memory, state string) {
	if m.state == state {
		return
	}
	if m.state != "" {
		objects.WithLabelValues(e.name, m.state).Dec()
	}
	if state != "" {
		objects.WithLabelValues(e.name, state).Inc()
	}
	m.state = state
}

// dropMetrics takes a stopped controller's objects out of the count.
func (e *engine) dropMetrics() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, m := range e.memories {
		m.mu.Lock()
		e.count(m, "")
		m.mu.Unlock()
	}
}
