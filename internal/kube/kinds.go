// Package kube is the one way in which the commands connect to a cluster. It runs discovery once, keeps
// the result in memory, and tolerates API groups that are unavailable. It reads objects of any kind, and
// fetches no more of each than the caller needs.
package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/restmapper"
	"k8s.io/utils/ptr"

	"github.com/settle-k8s/settle/internal/manifest"
)

// Kind is a kind that the cluster serves, at one version.
type Kind struct {
	schema.GroupVersionKind
	Resource   string
	Namespaced bool
	// HasStatus says that the kind has the status subresource.
	HasStatus bool

	categories []string
	verbs      []string
}

// Name returns the kind as kubectl prints and accepts it: pod, deployment.apps.
func Name(kind schema.GroupKind) string { return strings.ToLower(kind.String()) }

// GroupVersionResource returns where the kind is served.
func (k Kind) GroupVersionResource() schema.GroupVersionResource {
	return k.GroupVersion().WithResource(k.Resource)
}

// Scope returns the namespace, or "" if the kind has none.
func (k Kind) Scope(namespace string) string {
	if k.Namespaced {
		return namespace
	}
	return ""
}

// Supports reports whether the API server has all of these verbs for the kind.
func (k Kind) Supports(verbs ...string) bool { return sets.New(k.verbs...).HasAll(verbs...) }

// metadataOnly reports whether the kind is known to have no status. Secrets are among those, so
// their data is never fetched.
func (k Kind) metadataOnly() bool {
	return !k.HasStatus && scheme.Scheme.Recognizes(k.GroupVersionKind)
}

// Kinds is what discovery found: groups in the server's order, and preferred versions first.
type Kinds struct {
	// RESTMapper is the mapper that kubectl uses, with short names, but without its cache on disk.
	meta.RESTMapper
	// Unavailable has an error for each API version that did not answer.
	Unavailable []error

	all    []Kind
	failed []schema.GroupVersion // in the order of Unavailable
}

// snapshot gives client-go's mappers the result of one discovery, so that they send no requests.
type snapshot struct {
	*discovery.DiscoveryClient
	groups    []*metav1.APIGroup
	resources []*metav1.APIResourceList
}

func (s snapshot) ServerGroupsAndResourcesWithContext(context.Context) ([]*metav1.APIGroup, []*metav1.APIResourceList, error) {
	return s.groups, s.resources, nil
}

func discover(ctx context.Context, client *discovery.DiscoveryClient) (Kinds, error) {
	var kinds Kinds
	groups, resources, err := client.ServerGroupsAndResourcesWithContext(ctx)
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		kinds.failed = slices.SortedFunc(maps.Keys(partial.Groups), func(a, b schema.GroupVersion) int { return cmp.Compare(a.String(), b.String()) })
		for _, gv := range kinds.failed {
			kinds.Unavailable = append(kinds.Unavailable, fmt.Errorf("the API %s is not available: %w", gv, partial.Groups[gv]))
		}
	} else if err != nil {
		return kinds, err
	}
	found := snapshot{client, groups, resources}
	served, err := restmapper.GetAPIGroupResourcesWithContext(ctx, found)
	kinds.RESTMapper = restmapper.NewShortcutExpander(restmapper.NewDiscoveryRESTMapper(served), found, nil)
	for _, api := range served {
		group := api.Group
		versions := slices.DeleteFunc(slices.Clone(group.Versions), func(v metav1.GroupVersionForDiscovery) bool { return v == group.PreferredVersion })
		for _, version := range append([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, versions...) {
			list := api.VersionedResources[version.Version]
			for _, r := range list {
				if strings.Contains(r.Name, "/") {
					continue
				}
				kinds.all = append(kinds.all, Kind{
					GroupVersionKind: schema.GroupVersionKind{Group: group.Name, Version: version.Version, Kind: r.Kind},
					Resource:         r.Name, Namespaced: r.Namespaced, categories: r.Categories, verbs: r.Verbs,
					HasStatus: slices.ContainsFunc(list, func(s metav1.APIResource) bool { return s.Name == r.Name+"/status" }),
				})
			}
		}
	}
	return kinds, err
}

// RESTMapping fails for a kind whose API is unavailable. The usual "no match" would tell callers that
// the kind, and so its objects, do not exist.
func (ks Kinds) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	for i, gv := range ks.failed {
		if gv.Group == kind.Group && slices.Contains(versions, gv.Version) {
			return nil, ks.Unavailable[i]
		}
	}
	return ks.RESTMapper.RESTMapping(kind, versions...)
}

// IsUnavailable reports whether a group is registered but did not answer.
func (ks Kinds) IsUnavailable(group string) bool {
	return slices.ContainsFunc(ks.failed, func(gv schema.GroupVersion) bool { return gv.Group == group })
}

// HidesObjects reports whether an unavailable group may store objects. The metrics APIs store none.
func (ks Kinds) HidesObjects() bool {
	return slices.ContainsFunc(ks.failed, func(gv schema.GroupVersion) bool { return !isMetrics(gv.Group) })
}

func isMetrics(group string) bool { return strings.HasSuffix(group, "metrics.k8s.io") }

// Stored returns each kind that can be listed once, without metrics, events and component statuses.
func (ks Kinds) Stored() []Kind {
	var stored []Kind
	seen := map[schema.GroupKind]bool{}
	for _, k := range ks.all {
		transient := isMetrics(k.Group) ||
			(k.Group == "" || k.Group == "events.k8s.io") && (k.Kind == "Event" || k.Kind == "ComponentStatus")
		if k.Supports("list") && !transient && !seen[k.GroupKind()] {
			seen[k.GroupKind()] = true
			stored = append(stored, k)
		}
	}
	return stored
}

// Find returns the first kind that matches.
func (ks Kinds) Find(match func(Kind) bool) (Kind, bool) {
	if i := slices.IndexFunc(ks.all, match); i >= 0 {
		return ks.all[i], true
	}
	return Kind{}, false
}

// Preferred returns a kind at its preferred version.
func (ks Kinds) Preferred(kind schema.GroupKind) (Kind, bool) {
	return ks.Find(func(k Kind) bool { return k.GroupKind() == kind })
}

// Exactly returns the kind at that version, or an error that suggests the nearest.
func (ks Kinds) Exactly(kind schema.GroupVersionKind) (Kind, error) {
	if k, ok := ks.Find(func(k Kind) bool { return k.GroupVersionKind == kind }); ok {
		return k, nil
	}
	err := fmt.Errorf("the cluster has no kind %s in %s", kind.Kind, kind.GroupVersion())
	var known []schema.GroupVersionKind
	for _, k := range ks.all {
		known = append(known, k.GroupVersionKind)
	}
	if nearest, ok := manifest.NearestKind(kind, known); ok {
		return Kind{}, fmt.Errorf("%w: did you mean %s in %s?", err, nearest.Kind, nearest.GroupVersion())
	}
	return Kind{}, fmt.Errorf("%w: its CRD is not installed", err)
}

// Named returns the kind that a user means by deploy, Deployment, deployments.apps or deployments.v1.apps.
func (ks Kinds) Named(typed string) (Kind, error) {
	versioned, unversioned := schema.ParseResourceArg(strings.ToLower(typed))
	for _, resource := range []schema.GroupVersionResource{ptr.Deref(versioned, schema.GroupVersionResource{}), unversioned.WithVersion("")} {
		gvk, _ := ks.KindFor(resource)
		gvk.Version = cmp.Or(resource.Version, gvk.Version) // The mapper drops the version after a short name.
		if k, ok := ks.Find(func(k Kind) bool { return k.GroupVersionKind == gvk }); ok {
			return k, nil
		}
	}
	// A CRD's singular name may differ from its kind, and the mapper looks only for the former.
	if k, ok := ks.Find(func(k Kind) bool {
		return strings.EqualFold(k.Kind, typed) || strings.EqualFold(k.GroupKind().String(), typed)
	}); ok {
		return k, nil
	}
	return Kind{}, fmt.Errorf("the cluster has no kind %q: `kubectl api-resources` lists those it has", typed)
}
