package oracle

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Record is what happened in one run.
type Record struct {
	// Seen has an entry for each phase that has begun.
	Seen []Observation
	// Tracked are the objects that the files hold or that the controller wrote.
	Tracked map[scenario.ID]bool
	// Created gives the phase in which the controller created each child.
	Created map[scenario.ID]int
	// DeletedByFault are the objects whose deletion is not the controller's doing.
	DeletedByFault map[types.UID]bool
	// Drifted are the objects that the fault edited or deleted, so that their values may change.
	Drifted map[scenario.ID]bool
	// Cached are the resources of which the controller's view can be stale.
	Cached []string
	// Elects says that the controller uses leader election.
	Elects bool
	// LongestPause is the longest silence after which the work went on, as when a namespace is deleted.
	LongestPause time.Duration

	trace []proxy.Request
}

// Observation is what happened in one phase.
type Observation struct {
	Phase *scenario.Phase
	// FirstWrite and FirstEvent say where the phase starts in the proxy's trace and among the cluster's events.
	FirstWrite, FirstEvent int
	// Before and Applied are the cluster's resource versions before and after the user's change.
	Before, Applied string
	Writes          []proxy.Request
	Events          []Event
	State           State
	// Watches is the number of watches that the controller has opened by the end of the phase.
	Watches int
}

// Event is one change in the cluster, whoever caused it.
type Event struct {
	ID                scenario.ID
	Resource, Version string
	UID, Owner        types.UID
	// Deleted says that the object is deleted or terminating.
	Deleted bool
	// Digests stand for the values of a Secret.
	Digests map[string]string
}

// NewRecord returns the record of a run that has not begun.
func NewRecord() *Record {
	return &Record{Tracked: map[scenario.ID]bool{}, Created: map[scenario.ID]int{}, DeletedByFault: map[types.UID]bool{}, Drifted: map[scenario.ID]bool{}}
}

// LastState returns the state that was recorded last.
func (r *Record) LastState() State {
	for _, seen := range slices.Backward(r.Seen) {
		if seen.Applied != "" {
			return seen.State
		}
	}
	return nil
}

// TraceUntil returns the trace up to the end of a phase.
func (r *Record) TraceUntil(phase int) []proxy.Request {
	if phase < r.phase() {
		return r.trace[:r.Seen[phase+1].FirstWrite]
	}
	return r.trace
}

// phase returns the number of the phase that began last.
func (r *Record) phase() int { return len(r.Seen) - 1 }

// AddWrites adds the new part of the proxy's trace to the current phase, and tracks the objects that were written.
func (r *Record) AddWrites(trace []proxy.Request, kinds map[schema.GroupResource]string) {
	seen := &r.Seen[r.phase()]
	for _, write := range trace[len(r.trace):] {
		if write.Note == "" {
			seen.Writes = append(seen.Writes, write)
		}
		id := scenario.ID{Kind: kinds[write.Resource.GroupResource()], Namespace: write.Namespace, Name: write.Name}
		if id.Kind == "" || id.Name == "" || !write.Succeeded() || write.Subresource == "exec" {
			continue
		}
		if write.Code == http.StatusCreated && write.Subresource == "" && !r.Tracked[id] {
			r.Created[id] = r.phase()
		}
		r.Tracked[id] = true
	}
	r.trace = trace
}

// Reconciles reports whether the controller wrote the status of any object of this one's kind.
func (r *Record) Reconciles(id scenario.ID) bool {
	return slices.ContainsFunc(r.Seen, func(seen Observation) bool {
		i := slices.IndexFunc(seen.Events, func(e Event) bool { return e.ID.Kind == id.Kind })
		return i >= 0 && slices.ContainsFunc(seen.Writes, func(w proxy.Request) bool { return w.Target() == seen.Events[i].Resource+"/status" })
	})
}

// ProbeChanged reports whether any phase ended with another output of the probe than the setup did.
func (r *Record) ProbeChanged() bool {
	return slices.ContainsFunc(r.Seen, func(o Observation) bool { return !maps.Equal(o.State.probe(), r.Seen[0].State.probe()) })
}

// signsOfWork returns, in a fixed order, the signs that the controller has not finished a phase.
func (r *Record) signsOfWork(phase int) []bool {
	seen := r.Seen[phase]
	return []bool{
		phase > 0 && !seen.Phase.Deletes && len(seen.Writes) == 0,
		seen.Phase.Deletes && len(r.leftovers(phase)) > 0,
		// A controller that replaces a child may sleep until the old one is gone.
		!seen.Phase.Deletes && len(seen.Writes) > 0 && seen.Writes[len(seen.Writes)-1].Verb == "delete",
		slices.ContainsFunc(seen.State, Object.inProgress),
		// An object that got no status in the phase before will not get one now.
		slices.ContainsFunc(seen.State, func(o Object) bool {
			return o.unanswered() && (phase == 0 || !slices.ContainsFunc(r.Seen[phase-1].State, func(old Object) bool { return old.ID == o.ID && old.unanswered() }))
		}),
	}
}

// leftovers returns the objects of the steps, and the children created for them, that a phase ends with.
func (r *Record) leftovers(phase int) (left []scenario.ID) {
	deleted := map[scenario.ID]bool{}
	for _, o := range r.Seen[phase].Phase.Objects {
		deleted[scenario.IDOf(o.Unstructured)] = true
	}
	for _, o := range r.Seen[phase].State {
		if created := r.Created[o.ID]; created > 0 && created <= phase || deleted[o.ID] {
			left = append(left, o.ID)
		}
	}
	return left
}
