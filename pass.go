package settle

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Pass is one run of a controller's function over one object. It records what
// the function reads and writes. It is safe for concurrent use on different
// children, and must not be kept after the function returns.
type Pass struct {
	*engine
	key    types.NamespacedName
	memory *memory
	stored client.Object // the parent as the API server has it; never changed

	mu            sync.Mutex
	others        map[objectKey]client.Object // read live and not our child; nil if absent
	unpacked      map[*packed]client.Object
	applied       []*desired
	incomplete    bool // an Apply failed, so applied is not all that is wanted
	read          map[objectKey]reference
	blockers      map[objectKey]string // someone else's objects, with their versions
	reported      error
	extra         []metav1.Condition
	requeue       time.Duration
	changes       []childChange
	parentChecked bool
	refused       bool  // the API server has refused a write, so the pass is tried again
	generation    int64 // of the parent that the controller's function was given
}

// childChange is a write to a child, for the log and the events.
type childChange struct{ reason, what string }

// Report records a [Waiting] or [Stalled] error without ending the pass, so that
// children are still pruned. It replaces the summary of the children in Ready.
// The first error counts, except that Stalled beats Waiting. Nil is ignored.
func (p *Pass) Report(err error) {
	if err == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reported == nil || severity(err) > severity(p.reported) {
		p.reported = err
	}
	if o := outcomeOf(err); o != nil {
		p.requeue = sooner(p.requeue, o.retry)
	}
}

func severity(err error) int {
	switch o := outcomeOf(err); {
	case o == nil:
		return 2
	case o.stalled:
		return 1
	}
	return 0
}

// SetCondition sets a condition for this pass only. It panics if the type was
// not declared in [Builder.Conditions], since that one could go stale.
func (p *Pass) SetCondition(conditionType string, status metav1.ConditionStatus, reason, message string) {
	if !slices.Contains(p.conditions[libraryConditions:], conditionType) {
		panic(fmt.Sprintf("settle: condition %q is not declared: add it to Conditions", conditionType))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.extra = append(p.extra, metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message})
}

// RequeueAfter asks for another pass after d at the latest. It is for deadlines,
// and for what cannot be watched.
func (p *Pass) RequeueAfter(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requeue = sooner(p.requeue, max(d, time.Millisecond))
}

// sooner returns the shorter delay, where zero is never.
func sooner(a, b time.Duration) time.Duration {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

// changed notes a write to a child.
func (p *Pass) changed(ctx context.Context, reason string, key objectKey, detail string) {
	childWrites.WithLabelValues(p.name, key.kind.gvk.Kind, strings.ToLower(reason)).Inc()
	logger, what := log.FromContext(ctx), key.String()
	if detail != "" {
		logger, what = logger.WithValues("fields", detail), what+" ("+detail+")"
	}
	logger.Info(reason+" a child", "kind", key.kind.gvk.Kind, "child", key.Name)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changes = append(p.changes, childChange{reason, what})
}

// recordChanges sends one event for each sort of change: events are writes too.
func (p *Pass) recordChanges() {
	var reasons []string
	byReason := map[string][]string{}
	for _, c := range p.changes {
		if byReason[c.reason] == nil {
			reasons = append(reasons, c.reason)
		}
		byReason[c.reason] = append(byReason[c.reason], c.what)
	}
	for _, reason := range reasons {
		p.event(corev1.EventTypeNormal, reason, reason+" "+summarize(byReason[reason], 10))
	}
}

func (p *Pass) event(eventType, reason, message string) {
	p.recorder.Eventf(p.stored, nil, eventType, reason, "Reconcile", "%s", bound(message))
}

// summarize lists the first few items and counts the rest.
func summarize(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// finish brings the watches in line with what this pass used.
func (p *Pass) finish() {
	m, e, key := p.memory, p.engine, p.key
	e.references.untrack(key, m.references, p.read)
	m.references = p.read

	if m.stopWatches != nil {
		m.stopWatches()
		m.stopWatches = nil
	}
	if len(p.blockers) > 0 {
		ctx, cancel := context.WithCancel(e.lifetime)
		m.stopWatches = cancel
		for blocker, version := range p.blockers {
			go e.wakeOnChange(ctx, key, blocker, version)
		}
	}

	m.mu.Lock()
	ahead := m.tidy()
	m.mu.Unlock()
	if m.echoTimer != nil {
		m.echoTimer.Stop()
		m.echoTimer = nil
	}
	if ahead {
		m.echoTimer = time.AfterFunc(echoTimeout, func() {
			if m.doubt() {
				e.enqueue(key, 0, 0)
			}
		})
	}
}
