package external

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// The metrics of external resources.
var (
	Changes = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "settle_external_changes_total",
		Help: "Changes to resources outside the cluster: created, updated, adopted, kept or deleted.",
	}, []string{"controller", "resource", "change"})

	Failures = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "settle_external_failures_total",
		Help: "Calls to a service outside the cluster that failed or were put off, by the condition that they set.",
	}, []string{"controller", "resource", "condition"})
)
