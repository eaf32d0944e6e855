// Package kube reads objects of any kind from a cluster, for the commands that diagnose one.
package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/internal/manifest"
)

// Kind is a kind that the cluster serves, at one version.
type Kind struct {
	schema.GroupVersionKind
	Resource   string
	Namespaced bool

	categories []string
	aliases    []string // what a user may call it
	listable   bool
	hasStatus  bool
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

// HasStatus reports whether the kind has the status subresource.
func (k Kind) HasStatus() bool { return k.hasStatus }

// metadataOnly reports whether the kind is known to have no status. Secrets are among those, so
// their data is never fetched.
func (k Kind) metadataOnly() bool {
	return !k.hasStatus && scheme.Scheme.Recognizes(k.GroupVersionKind)
}

// Kinds is what discovery found: groups in the server's order, and preferred versions first.
type Kinds struct {
	all []Kind
	// Unavailable says which API groups did not answer.
	Unavailable []error
	silent      []string
}

func discover(ctx context.Context, client *discovery.DiscoveryClient) (Kinds, error) {
	var kinds Kinds
	groups, lists, err := client.ServerGroupsAndResourcesWithContext(ctx)
	if partial := (*discovery.ErrGroupDiscoveryFailed)(nil); errors.As(err, &partial) {
		for _, gv := range slices.SortedFunc(maps.Keys(partial.Groups), func(a, b schema.GroupVersion) int { return cmp.Compare(a.String(), b.String()) }) {
			kinds.Unavailable = append(kinds.Unavailable, fmt.Errorf("the API %s is not available: %w", gv, partial.Groups[gv]))
			kinds.silent = append(kinds.silent, gv.Group)
		}
	} else if err != nil {
		return kinds, err
	}
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	for _, group := range groups {
		versions := slices.DeleteFunc(slices.Clone(group.Versions), func(v metav1.GroupVersionForDiscovery) bool { return v == group.PreferredVersion })
		for _, version := range append([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, versions...) {
			list := resources[version.GroupVersion]
			for _, r := range list {
				if strings.Contains(r.Name, "/") {
					continue
				}
				kinds.all = append(kinds.all, Kind{
					GroupVersionKind: schema.GroupVersionKind{Group: group.Name, Version: version.Version, Kind: r.Kind},
					Resource:         r.Name, Namespaced: r.Namespaced, categories: r.Categories,
					aliases:   append([]string{r.Name, r.SingularName, strings.ToLower(r.Kind)}, r.ShortNames...),
					listable:  slices.Contains(r.Verbs, "list"),
					hasStatus: slices.ContainsFunc(list, func(s metav1.APIResource) bool { return s.Name == r.Name+"/status" }),
				})
			}
		}
	}
	return kinds, nil
}

// IsUnavailable reports whether a group is registered but did not answer.
func (ks Kinds) IsUnavailable(group string) bool { return slices.Contains(ks.silent, group) }

// HidesObjects reports whether a group that did not answer may hold objects, and not only readings.
func (ks Kinds) HidesObjects() bool {
	return slices.ContainsFunc(ks.silent, func(group string) bool { return !isMetrics(group) })
}

func isMetrics(group string) bool { return strings.HasSuffix(group, "metrics.k8s.io") }

// Stored returns each kind once, less those that are readings and not objects.
func (ks Kinds) Stored() []Kind {
	var stored []Kind
	seen := map[schema.GroupKind]bool{}
	for _, k := range ks.all {
		reading := isMetrics(k.Group) ||
			(k.Group == "" || k.Group == "events.k8s.io") && (k.Kind == "Event" || k.Kind == "ComponentStatus")
		if k.listable && !reading && !seen[k.GroupKind()] {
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
	name, suffix, _ := strings.Cut(strings.ToLower(typed), ".")
	k, ok := ks.Find(func(k Kind) bool {
		return name != "" && slices.Contains(k.aliases, name) &&
			(suffix == "" || suffix == k.Version+"."+k.Group || strings.HasPrefix(k.Group+".", suffix+"."))
	})
	if !ok {
		return k, fmt.Errorf("the cluster has no kind %q: `kubectl api-resources` lists those it has", typed)
	}
	return k, nil
}
