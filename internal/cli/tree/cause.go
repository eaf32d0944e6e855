package tree

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/terminal"
)

// Cause is the object that the trouble starts at.
type Cause struct {
	Object
	// NeededBy is the object that refers to a missing one, as KIND/NAME.
	NeededBy string `json:"neededBy,omitempty"`
	// Advice says what to do, if the fix is not an edit of the object.
	Advice string `json:"advice,omitempty"`
}

// Event is a warning about an object.
type Event struct {
	Kind    string    `json:"kind"`
	Name    string    `json:"name"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Time    time.Time `json:"time"`
}

// causePath returns the nodes from n down to the root cause, or nil if all is well.
func causePath(n *Node, known map[*Node][]*Node) []*Node {
	if path, ok := known[n]; ok {
		return path
	}
	known[n] = nil // If references lead back to this node, the search stops here.
	needsAttention := n.State.NeedsAttention()

	var best []*Node
	try := func(candidates []*Node, eligible func(*Node) bool) bool {
		for _, c := range candidates {
			if !eligible(c) {
				continue
			}
			if path := causePath(c, known); path != nil && (best == nil || severity(path) > severity(best)) {
				best = path
			}
		}
		return best != nil
	}
	switch {
	case n.State == health.Terminating:
		try(n.owns, func(c *Node) bool { return c.State == health.Terminating })
	// The cause is looked for in this order: the references that the status message names, the dependents,
	// the selected pods, and last the other references, which the object may be waiting for.
	case needsAttention && try(n.refers, func(c *Node) bool { return c.State.NeedsAttention() && mentions(n.Message, c) }):
	case try(n.owns, func(c *Node) bool { return !isReplaced(n, c) && (needsAttention || !isHistory(n, c)) }):
	case needsAttention && try(n.selects, func(*Node) bool { return true }):
	// Nothing in the status of an Ingress or a route says that a backend has no endpoints.
	case (n.Kind == "Ingress" || strings.HasSuffix(n.Kind, "Route")) && try(n.refers, func(c *Node) bool { return c.Reason == noEndpoints }):
	case needsAttention && n.State != health.Failed:
		try(n.refers, func(c *Node) bool { return c.State.NeedsAttention() })
	}
	// A failed owner explains more than a dependent that only reports that it is not ready.
	if best != nil && n.State == health.Failed && isVague(best[len(best)-1]) {
		best = nil
	}
	if best != nil || needsAttention {
		known[n] = append([]*Node{n}, best...)
	}
	return known[n]
}

// isVague reports whether a node only says that pods are missing or not ready, and not why.
func isVague(n *Node) bool {
	return n.Reason == "PodsNotReady" || n.Reason == "RollingOut" || n.Reason == "NoPods"
}

// isHistory reports whether a child is a past attempt, such as a CronJob's Job, which does not matter while its owner is healthy.
func isHistory(owner, child *Node) bool {
	return owner.Kind == "CronJob" || child.Kind == "Pod" && child.Stalled
}

// isReplaced reports whether a child is a dead pod that has no bearing on its owner, even if that is in trouble.
// A ReplicaSet does not count such pods, and leaves them behind.
func isReplaced(owner, child *Node) bool {
	if child.Kind != "Pod" || !child.Stalled {
		return false
	}
	return owner.Kind == "ReplicaSet" || owner.Kind == "ReplicationController" ||
		child.Reason == "Evicted" && slices.ContainsFunc(owner.owns, func(c *Node) bool { return c.Kind == "Pod" && c.Reason != "Evicted" })
}

// severity ranks a path by the state of its last node.
func severity(path []*Node) int {
	return slices.Index([]health.State{health.Terminating, health.Unknown, health.Progressing, health.Failed, health.Missing}, path[len(path)-1].State)
}

func mentions(message string, n *Node) bool {
	words := strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '.' })
	return slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimSuffix(word, ".")
		return word == n.Name || word == n.Kind+"s" // The scheduler names only the kind: "unbound PersistentVolumeClaims".
	})
}

func causeOf(path []*Node) *Cause {
	cause := &Cause{Object: path[len(path)-1].Object}
	if cause.State == health.Missing {
		cause.NeededBy = path[len(path)-2].label("")
	}
	for i, n := range path[1:] {
		if set := path[i]; isStuckOnOldRevision(set, n) {
			cause.Advice = fmt.Sprintf("%s has an old revision of the template, and %s does not replace it while it is not ready. Delete it: kubectl delete pod -n %s %s",
				n.label(""), set.label(""), terminal.Word(n.Namespace), terminal.Word(n.Name))
		}
	}
	return cause
}

// isStuckOnOldRevision reports whether a pod in trouble would get a newer template if it were deleted.
func isStuckOnOldRevision(set, pod *Node) bool {
	if set.Kind != "StatefulSet" || pod.Kind != "Pod" || pod.source == nil || pod.State == health.Terminating {
		return false
	}
	wanted, _, _ := unstructured.NestedString(set.source.Object, "status", "updateRevision")
	partition, _, _ := unstructured.NestedInt64(set.source.Object, "spec", "updateStrategy", "rollingUpdate", "partition")
	first, _, _ := unstructured.NestedInt64(set.source.Object, "spec", "ordinals", "start")
	ordinal, _ := strconv.ParseInt(strings.TrimPrefix(pod.Name, set.Name+"-"), 10, 64)
	has := pod.source.GetLabels()[appsv1.StatefulSetRevisionLabel]
	return wanted != "" && has != "" && has != wanted && ordinal-first >= partition
}

// latestWarning returns the newest warning event of the objects on the path to the cause. Other events would distract.
func (b *Builder) latestWarning(ctx context.Context, path []*Node) *Event {
	var latest *Event
	for _, n := range slices.Backward(path) {
		if n.source == nil {
			continue
		}
		selector := fields.Set{"type": corev1.EventTypeWarning, "involvedObject.uid": string(n.source.GetUID())}
		events, err := b.Client.Typed.CoreV1().Events(n.Namespace).List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
		if err != nil {
			b.Warnings = append(b.Warnings, "cannot read events: "+err.Error())
			break
		}
		for _, e := range events.Items {
			times := []time.Time{e.CreationTimestamp.Time, e.LastTimestamp.Time, e.EventTime.Time}
			if e.Series != nil {
				times = append(times, e.Series.LastObservedTime.Time)
			}
			if at := slices.MaxFunc(times, time.Time.Compare); latest == nil || at.After(latest.Time) {
				latest = &Event{Kind: n.Kind, Name: n.Name, Reason: e.Reason, Message: e.Message, Time: at}
			}
		}
	}
	return latest
}
