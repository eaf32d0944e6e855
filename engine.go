package settle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle/internal/engine/children"
	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/queue"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// engine joins the packages below internal/engine into one controller. It does not depend on the parent's Go type.
type engine struct {
	interval   time.Duration
	conditions []string // the types that the controller has declared

	watcher    *watch.Watcher
	references *watch.References
	holds      watch.Holds
	store      *view.Store
	children   children.Config
	status     status.Fields
	states     status.Tracker
	refusals   queue.Backoff

	// parentObservers see each event of the parent's kind before it starts a pass.
	parentObservers []watch.Handler
	// onForget are told of each parent that no longer exists.
	onForget []func(types.NamespacedName)
}

// declaredKinds are the kinds of a controller's children.
type declaredKinds struct{ owned, anywhere, retired []client.Object }

func newEngine(mgr manager.Manager, parent client.Object, o Options, kinds declaredKinds) (*engine, error) {
	fields, err := status.FindFields(parent)
	if err != nil {
		return nil, err
	}
	kind, err := watch.NewKind(mgr.GetScheme(), parent)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(o.Name, strings.ToLower(kind.GVK.Kind))
	w, err := watch.New(mgr, mgr.GetLogger().WithValues("controller", name), kind)
	if err != nil {
		return nil, err
	}
	store := &view.Store{
		Controller: ssa.Controller{Name: name, ParentKind: kind.GVK.GroupKind()},
		Watcher:    w, Client: mgr.GetClient(), Cache: mgr.GetCache(), Live: mgr.GetAPIReader(), Selector: o.Selector, FastCreate: o.FastCreate,
	}
	recorder := mgr.GetEventRecorder(name)
	program, _, _ := strings.Cut(cmp.Or(mgr.GetConfig().UserAgent, rest.DefaultKubernetesUserAgent()), "/")
	e := &engine{
		interval: o.Interval, watcher: w, references: watch.NewReferences(w), holds: watch.Holds{Watcher: w}, store: store, status: fields,
		children: children.Config{Store: store, Retired: sets.New[*watch.Kind](), Program: program, Status: fields, Recorder: recorder},
		states:   status.Tracker{Controller: name, Recorder: recorder},
		refusals: queue.Backoff{Min: cmp.Or(o.MinBackoff, 50*time.Millisecond), Max: cmp.Or(o.MaxBackoff, 5*time.Minute)},
	}
	kind.OnEvent = e.onParentEvent
	e.onForget = []func(types.NamespacedName){store.Forget, e.holds.Forget, e.states.Forget, e.refusals.Forget}
	return e, e.declare(kinds)
}

func (e *engine) declare(kinds declaredKinds) error {
	for _, obj := range slices.Concat(kinds.owned, kinds.anywhere, kinds.retired) {
		anywhere, retired := slices.Contains(kinds.anywhere, obj), slices.Contains(kinds.retired, obj)
		if compact.IsAnyKind(obj) && !retired {
			e.children.Runtime = &children.RuntimeKinds{Anywhere: anywhere}
			continue
		}
		k, err := watch.NewKind(e.store.Client.Scheme(), obj)
		if err != nil {
			return err
		}
		if e.watcher.Children[k.GVK.GroupKind()] != nil {
			return fmt.Errorf("%s is declared twice in Owns, OwnsAnywhere and Retired: declare it once", k.GVK.GroupKind())
		}
		if k.Anywhere, k.OnEvent, e.watcher.Children[k.GVK.GroupKind()] = anywhere, e.store.ChildHandler(k), k; retired {
			e.children.Retired.Insert(k)
		}
	}
	return nil
}

func (e *engine) name() string { return e.store.Controller.Name }

func (e *engine) onParentEvent(event watch.Event) {
	key, own := client.ObjectKeyFromObject(event.Object()), e.store.OnParentEvent(event)
	if event.After != nil && event.Priority == 0 && (event.Before == nil || event.Before.GetGeneration() != event.After.GetGeneration()) {
		e.states.SpecChanged(key)
	}
	for _, observe := range e.parentObservers {
		observe(event)
	}
	// A status write starts no pass, unless it has removed our conditions.
	if own || event.StatusOnly() && meta.FindStatusCondition(*e.status.Conditions(event.After), status.ConditionReady) != nil {
		return
	}
	e.watcher.Enqueue(key, event.Priority, 0)
}

// forget drops what is known of a parent that does not exist, or is not this process's.
func (e *engine) forget(key types.NamespacedName) {
	for _, forget := range e.onForget {
		forget(key)
	}
}

// driftDelay is between 90% and 100% of the interval, so that objects that were made together are not all checked at once.
func (e *engine) driftDelay() time.Duration { return wait.Jitter(e.interval*9/10, 1.0/9) }
