package check

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"unique"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
)

// owners finds owner references that point nowhere. It keeps a hash of each UID, and the name of each
// object whose owner has not been listed yet.
type owners struct {
	seed    maphash.Seed
	seen    map[uint64]struct{}
	waiting map[owner][]dependent
}

type owner struct {
	kind            schema.GroupKind
	namespace, name string // the namespace is the dependent's
	uid             types.UID
}

type dependent struct {
	kind unique.Handle[schema.GroupVersionKind]
	name string
}

func newOwners() *owners {
	return &owners{seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}, waiting: map[owner][]dependent{}}
}

func ownersOf(u *unstructured.Unstructured) []owner {
	var all []owner
	for _, ref := range u.GetOwnerReferences() {
		all = append(all, owner{schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind(), u.GetNamespace(), ref.Name, ref.UID})
	}
	return all
}

func (o *owners) has(uid types.UID) bool {
	_, ok := o.seen[maphash.String(o.seed, string(uid))]
	return ok
}

func (o *owners) record(u *unstructured.Unstructured, checkItsOwners bool) {
	o.seen[maphash.String(o.seed, string(u.GetUID()))] = struct{}{}
	for _, ref := range ownersOf(u) {
		if checkItsOwners && !o.has(ref.uid) {
			o.waiting[ref] = append(o.waiting[ref], dependent{unique.Make(u.GroupVersionKind()), u.GetName()})
		}
	}
}

// dangling gets each owner that was not listed before it reports it. The owner may be out of scope, or created after the list.
func (o *owners) dangling(ctx context.Context, client *kube.Client) []Finding {
	var (
		mu       sync.Mutex
		findings []Finding
		reported = map[types.UID]bool{}
	)
	unlisted := slices.DeleteFunc(slices.Collect(maps.Keys(o.waiting)), func(ref owner) bool { return o.has(ref.uid) })
	workqueue.ParallelizeUntil(ctx, workers, len(unlisted), func(i int) {
		ref := unlisted[i]
		problem := lookUp(ctx, client, ref)
		if problem == "" {
			return
		}
		for _, d := range o.waiting[ref] {
			// The dependent is read again, because the garbage collector may have deleted it since the list.
			kind, _ := client.Kinds.Exactly(d.kind.Value())
			u, err := client.Get(ctx, kind, ref.namespace, d.name)
			if err != nil || u.GetDeletionTimestamp() != nil || !slices.Contains(ownersOf(u), ref) {
				continue
			}
			mu.Lock()
			if !reported[u.GetUID()] {
				reported[u.GetUID()] = true
				findings = append(findings, findingOf(u, ownerMissing(ref, problem)))
			}
			mu.Unlock()
		}
	})
	return findings
}

const replacedProblem = "has another UID than the reference, as after a restore"

// lookUp returns what is wrong with an owner, or "" if it exists or that cannot be known.
func lookUp(ctx context.Context, client *kube.Client, ref owner) string {
	kind, served := client.Kinds.Preferred(ref.kind)
	switch {
	case !served && client.Kinds.IsUnavailable(ref.kind.Group):
		return ""
	case !served:
		return "is of a kind that the cluster does not have"
	case kind.Namespaced && ref.namespace == "":
		return "is namespaced, and cannot own a cluster-scoped object"
	}
	switch u, err := client.Get(ctx, kind, ref.namespace, ref.name); {
	case apierrors.IsNotFound(err):
		return "does not exist"
	case err == nil && u.GetUID() != ref.uid:
		return replacedProblem
	}
	return ""
}

// replacedOwners finds owner references with a wrong UID among saved objects. A missing owner is not reported, because it may not have been saved.
func replacedOwners(objects []manifest.Object) func(*unstructured.Unstructured) health.Verdict {
	uids := map[owner][]types.UID{}
	for _, o := range objects {
		if key := (owner{o.GroupVersionKind().GroupKind(), o.GetNamespace(), o.GetName(), ""}); o.GetUID() != "" {
			uids[key] = append(uids[key], o.GetUID())
		}
	}
	return func(u *unstructured.Unstructured) health.Verdict {
		for _, ref := range ownersOf(u) {
			if saved := uids[owner{ref.kind, ref.namespace, ref.name, ""}]; saved != nil && !slices.Contains(saved, ref.uid) {
				return ownerMissing(ref, replacedProblem)
			}
		}
		return health.Verdict{State: health.Ready}
	}
}

func ownerMissing(ref owner, problem string) health.Verdict {
	return health.Verdict{State: health.Failed, Reason: "OwnerMissing", Message: fmt.Sprintf("its owner %s %s %s", ref.kind.Kind, ref.name, problem)}
}
