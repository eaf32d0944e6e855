package children

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/settle-k8s/settle/internal/engine/compact"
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
	incomplete bool // An Apply has failed, so applied is not all that is wanted.
}

// NewSet begins a reconcile.
func NewSet(c *Config, v *view.View, reads *watch.Reads, journal *status.Journal) *Set {
	return &Set{Config: c, view: v, reads: reads, journal: journal}
}

func (s *Set) parent() ssa.Parent {
	return ssa.Parent{Controller: s.Controller, Name: s.view.Key.Name, UID: s.view.Parent.GetUID()}
}

func (s *Set) consent(key watch.Key) string { return s.parent().Consent(key.Kind.GVK.Kind, key.Name) }

func (s *Set) ownerReference() metav1.OwnerReference {
	return *metav1.NewControllerRef(s.view.Parent, s.Watcher.Parent.GVK)
}

// checkOwner returns nil if the parent controls obj or may adopt it.
func (s *Set) checkOwner(key watch.Key, obj client.Object) error {
	ownership, ref := s.parent().Owns(key.Kind.GVK.Kind, obj), metav1.GetControllerOfNoCopy(obj)
	if ownership == ssa.Ours {
		return nil
	}
	s.reads.BlockedBy(key, obj.GetResourceVersion())
	switch ownership {
	case ssa.Nobodys:
		return status.Stalled(status.ReasonNotOwned, "%s already exists and is not this %s's: delete it, or hand it over with the annotation %s=%q",
			key, s.Controller.ParentKind.Kind, ssa.OwnerAnnotation, s.consent(key))
	case ssa.FormerParents:
		return status.Waiting(status.ReasonFormerOwner, "waiting for Kubernetes to collect %s, which belongs to an earlier %s of this name", key, ref.Kind)
	}
	return status.Stalled(status.ReasonNotOwned, "%s is controlled by %s %s: remove it there, or use another name", key, ref.Kind, ref.Name)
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

func (s *Set) kindOf(ctx context.Context, obj client.Object) (*watch.Kind, error) {
	k, err := watch.NewKind(s.Client.Scheme(), obj)
	if err != nil {
		return nil, err
	}
	if k, err = s.ownedKind(ctx, k.GVK); err == nil && !compact.SameKind(k.Empty, obj) {
		return nil, fmt.Errorf("%s is declared in Owns as %T: use that type, not %T", k.GVK.Kind, k.Empty, obj)
	}
	return k, err
}

func (s *Set) keyOf(ctx context.Context, obj client.Object) (watch.Key, error) {
	k, err := s.kindOf(ctx, obj)
	if err != nil {
		return watch.Key{}, err
	}
	return s.childKey(k, obj.GetNamespace(), obj.GetName())
}

// ownedKind returns a declared kind, watched and synced.
func (s *Set) ownedKind(ctx context.Context, gvk schema.GroupVersionKind) (*watch.Kind, error) {
	k := s.Watcher.Children[gvk.GroupKind()]
	if k == nil || k.GVK != gvk {
		return nil, status.Stalled(status.ReasonInvalidChild, "the controller does not declare %s in %s as a child: add it to Owns", gvk.Kind, gvk.GroupVersion())
	}
	return k, s.Watcher.Sync(ctx, k, s.view.Key.Namespace)
}

// childKey places a child, and refuses one that Kubernetes would not let the parent own.
func (s *Set) childKey(k *watch.Kind, namespace, name string) (watch.Key, error) {
	var problem string
	namespaced := k.Namespaced()
	switch {
	case name == "":
		problem = "has no name"
	case s.view.Key.Namespace == "" && namespaced && namespace == "":
		problem = "needs a namespace, since its parent has none"
	case s.view.Key.Namespace != "" && !namespaced:
		problem = "is cluster-scoped, and Kubernetes does not let a namespaced object own it: manage it as an external resource"
	case s.view.Key.Namespace != "" && namespace != "" && namespace != s.view.Key.Namespace:
		problem = fmt.Sprintf("is in namespace %s, and Kubernetes allows no owner in another: manage it as an external resource", namespace)
	case namespace == "":
		namespace = s.view.Key.Namespace
	}
	if problem != "" {
		return watch.Key{}, status.Stalled(status.ReasonInvalidChild, "the child %s %s", strings.TrimSpace(k.GVK.Kind+" "+name), problem)
	}
	return k.Key(namespace, name), nil
}

// changed counts, logs and records a write to a child.
func (s *Set) changed(ctx context.Context, reason string, key watch.Key, detail string) {
	childWrites.WithLabelValues(s.Controller.Name, key.Kind.GVK.Kind, strings.ToLower(reason)).Inc()
	logger, what := log.FromContext(ctx), key.String()
	if detail != "" {
		logger, what = logger.WithValues("fields", detail), what+" ("+detail+")"
	}
	logger.Info(reason+" a child", "kind", key.Kind.GVK.Kind, "child", key.Name)
	s.journal.Changed(reason, what)
}
