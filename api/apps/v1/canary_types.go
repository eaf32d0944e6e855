package v1

// FailurePolicy says what follows a rollout that has failed.
//
// +kubebuilder:validation:Enum=Hold;Rollback
type FailurePolicy string

const (
	// FailureHold leaves the rollout where it is.
	FailureHold FailurePolicy = "Hold"
	// FailureRollback goes back to the last revision that was rolled out in full.
	FailureRollback FailurePolicy = "Rollback"
)

// Canary tries new pods on a share of the requests before they replace the old ones.
type Canary struct {
	// steps are the shares to go through, in percent. After the last, the new pods replace all others. Without an
	// HTTPRoute the share is by pods, so it is rounded up to a whole pod and is at most 50.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=99
	// +kubebuilder:validation:XValidation:rule="self.isSorted()",message="put the steps in rising order"
	Steps []int32 `json:"steps,omitempty"`

	// holdSeconds is how long each step lasts, from when its pods are ready. Without it, each step waits
	// for "settle rollout promote".
	// +optional
	// +kubebuilder:validation:Minimum=0
	HoldSeconds *int32 `json:"holdSeconds,omitempty"`

	// verify holds the checks that each step must pass.
	// +optional
	Verify *Verify `json:"verify,omitempty"`
}

// Verify holds the checks of a canary.
//
// +kubebuilder:validation:XValidation:rule="has(self.command) || has(self.prometheus)",message="set command, prometheus or both"
type Verify struct {
	// command runs once at each step, in a Job with the new image and environment, and must exit with 0. The
	// variable CANARY_URL leads to the new pods alone.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	Command []string `json:"command,omitempty"`

	// prometheus is a query that must stay within its bounds during each step. The class has the server's address.
	// +optional
	Prometheus *PrometheusCheck `json:"prometheus,omitempty"`

	// timeoutSeconds is how long the command may run, and how long the query may give no number, before
	// the step fails. The default is 300.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds int32 `json:"timeoutSeconds,omitempty"`
}

// PrometheusCheck is a query with bounds. It passes only if every series has a number within them.
//
// +kubebuilder:validation:XValidation:rule="has(self.min) || has(self.max)",message="set min, max or both"
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || self.min <= self.max",message="min must not be above max"
type PrometheusCheck struct {
	// query is in PromQL. $(CANARY) stands for the name of the canary's Deployment, with which the names
	// of its pods start, and $(NAMESPACE) for the app's namespace.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Query string `json:"query,omitempty"`

	// min is the lowest value that passes.
	// +optional
	Min *float64 `json:"min,omitempty"`

	// max is the highest value that passes.
	// +optional
	Max *float64 `json:"max,omitempty"`
}

// PrometheusServer is where the operator sends the queries of canaries.
type PrometheusServer struct {
	// url is the server's address, without /api/v1. It may hold no password.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@?# ]+(/[^?# ]*)?$')",message="use an address such as http://prometheus.monitoring:9090, with no password and no query"
	URL string `json:"url,omitempty"`
}

// RolloutPhase says where a canary or a rollback stands.
//
// +kubebuilder:validation:Enum=Canary;AwaitingPromotion;Promoted;Failed;Aborted;RollingBack;RolledBack
type RolloutPhase string

// The phases of a [RolloutStatus].
const (
	RolloutCanary            RolloutPhase = "Canary"            // A step is under way.
	RolloutAwaitingPromotion RolloutPhase = "AwaitingPromotion" // A step passes its checks, and waits for a person.
	RolloutPromoted          RolloutPhase = "Promoted"          // The canary is through, and its rollout is about to start.
	RolloutFailed            RolloutPhase = "Failed"            // A step has failed.
	RolloutAborted           RolloutPhase = "Aborted"           // A person has ended the canary.
	RolloutRollingBack       RolloutPhase = "RollingBack"       // An earlier revision is on its way back.
	RolloutRolledBack        RolloutPhase = "RolledBack"        // An earlier revision runs in place of the spec.
)

// RolloutStatus shows a canary or a rollback.
type RolloutStatus struct {
	// phase is Canary, AwaitingPromotion, Promoted, Failed, Aborted, RollingBack or RolledBack.
	// +required
	Phase RolloutPhase `json:"phase,omitempty"`

	// revision is the one that the canary has, or that was rolled back.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Revision int64 `json:"revision,omitempty"`

	// step is the canary's step, from 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Step int32 `json:"step,omitempty"`

	// share is the percentage of requests that the canary gets now. It is the HTTPRoutes' weight, or else
	// the canary's share of the ready pods.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Share *int32 `json:"share,omitempty"`

	// evidence is what the checks have last shown, or why the revision has failed.
	// +optional
	// +kubebuilder:validation:MinLength=1
	Evidence string `json:"evidence,omitempty"`
}

// Failure says why the rollout of a revision has failed.
type Failure struct {
	// revision is the number of the revision.
	// +required
	// +kubebuilder:validation:Minimum=1
	Revision int64 `json:"revision,omitempty"`

	// evidence is what was wrong with its pods.
	// +required
	// +kubebuilder:validation:MinLength=1
	Evidence string `json:"evidence,omitempty"`
}
