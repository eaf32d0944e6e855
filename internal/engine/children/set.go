package children

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

var (
	childWrites = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "settle_child_changes_total",
		Help: "Changes to children: created, updated, repaired, adopted, released, pruned or deleted.",
	}, []string{"controller", "kind", "change"})

	driftRepairs = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "settle_drift_repairs_total",
		Help: "Children put back after someone else changed or deleted them.",
	}, []string{"controller", "kind"})
)

// Config is what the children of all parents of one controller have in common.
type Config struct {
	*view.Store
	// Retired are the kinds that are only pruned.
	Retired sets.Set[*watch.Kind]
	// Runtime is nil unless the controller applies kinds that it has not declared.
	Runtime *RuntimeKinds
	// Program is the field manager of a write from this process that names none.
	Program  string
	Status   status.Fields
	Recorder events.EventRecorder
}

// Set is the children of one parent in one reconcile. It is safe for concurrent use on different children.
type Set struct {
	*Config
	view    *view.View
	reads   *watch.Reads
	journal *status.Journal

	mu         sync.Mutex
	applied    []*desired
	byIdentity map[identity]*desired

	incomplete atomic.Bool // An Apply has failed or has left a child out, so nothing may be pruned.
}

// identity is the same for all API versions of a child, each of which has a key of its own.
type identity struct {
	schema.GroupKind
	types.NamespacedName
}

func identify(key watch.Key) identity { return identity{key.Kind.GVK.GroupKind(), key.NamespacedName} }

// NewSet begins a reconcile.
func NewSet(c *Config, v *view.View, reads *watch.Reads, journal *status.Journal) *Set {
	return &Set{Config: c, view: v, reads: reads, journal: journal, byIdentity: map[identity]*desired{}}
}

// isRemote reports whether a child is outside the namespace of its parent, where Kubernetes does not let the parent own it.
func (s *Set) isRemote(key watch.Key) bool {
	return s.view.Key.Namespace != "" && key.Namespace != s.view.Key.Namespace
}

// name names a child in a message.
func (s *Set) name(key watch.Key) string {
	if s.isRemote(key) {
		return key.From(s.view.Key.Namespace)
	}
	return key.String()
}

// parent returns the parent as this child names it. A remote child names its namespace too.
func (s *Set) parent(key watch.Key) ssa.Parent {
	p := ssa.Parent{Controller: s.Controller, Name: s.view.Key.Name, UID: s.view.Parent.GetUID()}
	if s.isRemote(key) {
		p.Name = s.view.Key.String()
	}
	return p
}

func (s *Set) consent(key watch.Key) string {
	return s.parent(key).Consent(key.Kind.GVK.Kind, key.Name)
}

// withLabels returns a copy of a child's labels with the library's own.
func (s *Set) withLabels(key watch.Key, labels map[string]string) map[string]string {
	labels = with(labels, ssa.ControllerLabel, s.Controller.Name)
	if key.Kind.Runtime || s.isRemote(key) {
		labels[parentLabel] = s.parentDigest()
	}
	return labels
}

func (s *Set) ownerReference() metav1.OwnerReference {
	return *metav1.NewControllerRef(s.view.Parent, s.Watcher.Parent.GVK)
}

// checkOwner returns nil if the parent controls obj or may adopt it.
func (s *Set) checkOwner(key watch.Key, obj client.Object) error {
	ownership, ref := s.parent(key).Owns(key.Kind.GVK.Kind, obj), metav1.GetControllerOfNoCopy(obj)
	if ownership == ssa.Ours {
		return nil
	}
	s.reads.BlockedBy(key, obj.GetResourceVersion())
	switch ownership {
	case ssa.Nobodys:
		return status.Stalled(status.ReasonNotOwned, "%s already exists and is not this %s's: delete it, or hand it over with the annotation %s=%q",
			s.name(key), s.Controller.ParentKind.Kind, ssa.OwnerAnnotation, s.consent(key))
	case ssa.FormerParents:
		return status.Waiting(status.ReasonFormerOwner, "waiting for Kubernetes to collect %s, which belongs to an earlier %s of this name", key, ref.Kind)
	}
	return status.Stalled(status.ReasonNotOwned, "%s is controlled by %s %s: remove it there, or use another name", s.name(key), ref.Kind, ref.Name)
}

// findOwn finds an object that must be the parent's, or free for it to adopt.
func (s *Set) findOwn(ctx context.Context, key watch.Key) (client.Object, error) {
	obj, err := s.view.Find(ctx, key)
	if obj == nil || err != nil {
		return nil, err
	}
	if err := s.checkOwner(key, obj); err != nil {
		return nil, err
	}
	return obj, nil
}

func (s *Set) keyOf(ctx context.Context, obj client.Object) (watch.Key, error) {
	k, err := s.kindOf(ctx, obj)
	if err != nil {
		return watch.Key{}, err
	}
	return s.childKey(k, obj.GetNamespace(), obj.GetName(), k.Anywhere)
}

// childKey places a child. It refuses a remote one, unless that may be anywhere.
func (s *Set) childKey(k *watch.Kind, namespace, name string, anywhere bool) (watch.Key, error) {
	var problem string
	key := k.Key(cmp.Or(namespace, s.view.Key.Namespace), name)
	switch {
	case name == "":
		problem = "has no name"
	case k.Namespaced() && key.Namespace == "":
		problem = "needs a namespace, since its parent has none"
	case anywhere || !s.isRemote(key):
	case !k.Namespaced():
		problem = "is cluster-scoped, and Kubernetes does not let a namespaced object own it: apply it with Anywhere"
	default:
		problem = fmt.Sprintf("is in namespace %s, and Kubernetes allows no owner in another: apply it with Anywhere", namespace)
	}
	if problem != "" {
		return watch.Key{}, status.Stalled(status.ReasonInvalidChild, "the child %s %s", strings.TrimSpace(k.GVK.Kind+" "+name), problem)
	}
	return key, nil
}

// changed counts, logs and records a write to a child.
func (s *Set) changed(ctx context.Context, reason string, key watch.Key, detail string) {
	childWrites.WithLabelValues(s.Controller.Name, key.Kind.GVK.Kind, strings.ToLower(reason)).Inc()
	logger, what := log.FromContext(ctx), s.name(key)
	if detail != "" {
		logger, what = logger.WithValues("fields", detail), what+" ("+detail+")"
	}
	logger.Info(reason+" a child", "kind", key.Kind.GVK.Kind, "child", key.Name)
	// An event is a write too, and everyone expects a new parent to get children.
	if first := reason == "Created" && len(*s.Status.Conditions(s.view.Parent)) == 0; !first || !s.FastCreate {
		s.journal.Changed(reason, what)
	}
}
