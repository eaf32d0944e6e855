package settle

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/external"
)

const defaultDriftInterval = 5 * time.Minute

// Service paces the calls that [External] resources make to one outside service.
// Make one if the service has a rate limit, or if several controllers call it. The zero value works.
//
// If a call's error has a method "RetryAfter() time.Duration" that returns more
// than zero, no call at all is made for that long, and the objects wait.
type Service struct {
	// Rate is the most calls a second, with bursts of as many. Default: 50.
	Rate float64
	// Timeout ends the context of each call. Default: 10 seconds.
	Timeout time.Duration

	pacer external.Pacer
}

// External is a resource outside the cluster, of Go type R, that each object of
// kind T stands for. Give it to [Builder.Manages], and call [External.Sync] in the pass.
//
// The library stores the finalizer and a claim on the ID before the first write,
// looks before it creates, and checks for drift every [Options.Interval]. It deletes
// the resource with the object if the object made it and lacks [KeepAnnotation].
// A function's error is retried with back-off, unless it is [Waiting] or [Stalled].
type External[T client.Object, R any] struct {
	// Name is a lower-case word for the resource, such as "bucket". It appears in messages, and
	// in the annotation settle.dev/claim-NAME, so it must not change once objects exist.
	Name string

	// Service paces the calls. Share one among all that call the same service.
	// Default: one with its own defaults.
	Service *Service

	// ID names an object's resource. It must not change during the object's life,
	// nor depend on its UID or status, which a restore loses. With AssignedID, it is
	// the name that Find looks for.
	ID func(obj T) string

	// Observe returns the resource, or nil if there is none.
	Observe func(ctx context.Context, id string) (*R, error)
	// Same reports whether the resource needs no update.
	Same func(have, want R) bool
	// Create and Update return the resource as it now is. If the service has definitely
	// refused to create it, for one because the name has just been taken, Create should
	// return a [Stalled] error. The claim is then withdrawn. After any other error the
	// resource may exist, and one that appears under the ID counts as made by this object.
	Create func(ctx context.Context, want R) (*R, error)
	Update func(ctx context.Context, have, want R) (*R, error)
	// Delete starts the deletion. The finalizer stays until Observe finds nothing.
	Delete func(ctx context.Context, id string) error

	// AssignedID is for a service that chooses the IDs itself, and reads one from a resource. The
	// object records that ID in its claim, and Observe and Delete are called with it. No two resources may have the same
	// ID, whatever Connect leads to: if need be, put the server or the account in front.
	// If the resource disappears, the object stalls with [ReasonResourceNotFound], and makes no other.
	AssignedID func(have R) string
	// Find goes with AssignedID. It returns the resource that has this name, such as in a tag, or nil.
	// It is how a resource is found again if a crash or a timeout has lost the reply to Create.
	// Without it, the object then stalls with [ReasonCreateUnconfirmed].
	Find func(ctx context.Context, name string) (*R, error)

	// Connect is for a service whose address or credentials differ between objects. It returns the
	// calls for one object, which take the place of the fields of the same names. It runs in each
	// Sync and at the deletion, and can read a Secret with [Get]. If that has been deleted before
	// the object, as happens in a namespace's deletion, the last calls that this process got are used.
	Connect func(ctx context.Context, pass *Pass, obj T) (Calls[R], error)

	// Policy, if set, says what may be done to one object's resource. Default: [PolicyManage].
	Policy func(obj T) Policy

	// Keep, if set, can leave a resource in place when its object is deleted.
	Keep func(ctx context.Context, have R) (bool, error)

	// Owned, if set, reports whether the object's status shows that it has had the
	// resource. That counts as a claim, and beats an annotation, which anyone can write.
	// It lets this controller take over from one that made no claims. Such a resource
	// counts as made by the object, unless the object's claim says that it was adopted.
	Owned func(obj T) bool

	// Exclusive says that nothing but this controller makes resources with these IDs.
	// A resource that an object has adopted is then deleted with it too.
	Exclusive bool

	claims external.Claims[T]
	memory external.Memory[Calls[R]]
}

// Calls are the functions of an [External] that reach the service, and mean what they do there.
// Return them from [External.Connect], bound to one object's credentials. Find and Keep are optional.
type Calls[R any] struct {
	Observe func(ctx context.Context, id string) (*R, error)
	Find    func(ctx context.Context, name string) (*R, error)
	Create  func(ctx context.Context, want R) (*R, error)
	Update  func(ctx context.Context, have, want R) (*R, error)
	Delete  func(ctx context.Context, id string) error
	Keep    func(ctx context.Context, have R) (bool, error)
}

func (c Calls[R]) complete() bool {
	return c.Observe != nil && c.Create != nil && c.Update != nil && c.Delete != nil
}

// Policy says what an [External] may do to one object's resource. Use it as the type of a field
// in your spec. It may change at any time, and the one that an object has when it is deleted decides about the resource.
type Policy string

const (
	// PolicyManage creates and updates the resource, and deletes it if the object has made it. The empty policy means the same.
	PolicyManage Policy = "Manage"
	// PolicyAdopt also takes over a resource that is there already, whatever its content, and deletes it with the object.
	PolicyAdopt Policy = "Adopt"
	// PolicyObserve only reads the resource, and waits if there is none.
	PolicyObserve Policy = "Observe"
	// PolicyOrphan is PolicyManage, except that the resource is never deleted.
	PolicyOrphan Policy = "Orphan"
)

// manageable is an [External] of any resource type.
type manageable[T client.Object] interface {
	attach(*engine) error
	finalize(ctx context.Context, p *Pass, obj T) error
}

// Manages declares resources outside the cluster, each an [*External]. They are
// deleted in the reverse of this order. It makes [Options.Interval] default to 5 minutes.
func (b *Builder[T]) Manages(externals ...manageable[T]) *Builder[T] {
	b.externals = append(b.externals, externals...)
	return b.Conditions(ConditionFetchFailed, ConditionCreateFailed, ConditionUpdateFailed, ConditionDeleteFailed)
}

func (x *External[T, R]) attach(e *engine) error {
	switch {
	case x.ID == nil || x.Same == nil || x.Connect == nil && !x.ownCalls().complete():
		return fmt.Errorf("the External %q needs ID, Observe, Same, Create, Update and Delete", x.Name)
	case x.Connect != nil && !reflect.ValueOf(x.ownCalls()).IsZero():
		return fmt.Errorf("the External %q has Connect, so its own calls would never be made: return them from Connect", x.Name)
	case x.Find != nil && x.AssignedID == nil:
		return fmt.Errorf("the External %q has Find, which is only for IDs that the service assigns: set AssignedID", x.Name)
	case len(validation.IsQualifiedName(external.AnnotationPrefix+x.Name)) > 0:
		return fmt.Errorf("the External's Name is %q: make it a lower-case word, such as bucket", x.Name)
	case x.claims.Watcher != nil:
		return fmt.Errorf("the External %q is managed twice: make one for each controller", x.Name)
	}
	x.Service = cmp.Or(x.Service, &Service{})
	x.claims = external.Claims[T]{Watcher: e.watcher, Annotation: external.AnnotationPrefix + x.Name, Name: x.ID, Assigned: x.AssignedID != nil, Owned: x.Owned}
	e.parentObservers, e.onForget = append(e.parentObservers, x.claims.OnEvent), append(e.onForget, x.memory.Forget)
	return nil
}

func (x *External[T, R]) ownCalls() Calls[R] {
	return Calls[R]{Observe: x.Observe, Find: x.Find, Create: x.Create, Update: x.Update, Delete: x.Delete, Keep: x.Keep}
}
