package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kube-openapi/pkg/spec3"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// discoveryLifetime is how long a fact about a custom kind is trusted. Its CRD may be upgraded at any time.
const discoveryLifetime = 10 * time.Minute

// discovered is a fact about a kind that the API server is asked for when it is needed.
type discovered[T any] struct {
	mu    sync.Mutex
	value T
	err   error
	asked time.Time
}

// get asks again if the answer is older than maxAge. After a failure it asks again soon.
func (d *discovered[T]) get(maxAge time.Duration, ask func() (T, error)) (T, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err != nil {
		maxAge = missingCRDRetry
	}
	if time.Since(d.asked) > maxAge {
		// A failure does not replace an earlier answer.
		if value, err := ask(); err == nil || d.err != nil || d.asked.IsZero() {
			d.value, d.err = value, err
		}
		d.asked = time.Now()
	}
	return d.value, d.err
}

// Schema returns the rules by which the server merges a kind. They are fresh if a refusal is to be
// explained by them. The server publishes a CRD's schema a moment after it starts to serve the kind.
// Until then more counts as drift than need be, and no refusal leads to a takeover or a deletion.
func (w *Watcher) Schema(ctx context.Context, k *Kind, fresh bool) ssa.Schema {
	maxAge := discoveryLifetime
	if fresh {
		maxAge = missingCRDRetry
	}
	schema, err := k.schema.get(maxAge, func() (ssa.Schema, error) {
		if k.Builtin {
			return ssa.Builtin(k.GVK)
		}
		var document struct{ Components spec3.Components }
		body, err := w.discovery.RESTClient().Get().AbsPath("/openapi/v3/apis", k.GVK.Group, k.GVK.Version).SetHeader("Accept", "application/json").DoRaw(ctx)
		if err == nil {
			err = json.Unmarshal(body, &document)
		}
		if err != nil {
			return ssa.Schema{}, fmt.Errorf("reading the OpenAPI document of %s: %w", k.GVK.GroupVersion(), err)
		}
		return ssa.FromOpenAPI(document.Components.Schemas, k.GVK)
	})
	if err != nil {
		log.FromContext(ctx).V(1).Info("Comparing without a schema", "kind", k.GVK.Kind, "cause", err.Error())
		return ssa.Unknown
	}
	return schema
}

// HasStatus reports whether a custom kind has the status subresource.
func (w *Watcher) HasStatus(ctx context.Context, k *Kind) (bool, error) {
	return k.hasStatus.get(discoveryLifetime, func() (bool, error) {
		var list metav1.APIResourceList
		if err := w.discovery.RESTClient().Get().AbsPath("/apis", k.GVK.Group, k.GVK.Version).Do(ctx).Into(&list); err != nil {
			return false, fmt.Errorf("asking whether %s has a status: %w", k.GVK.Kind, err)
		}
		return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == k.Resource().Resource+"/status" }), nil
	})
}

// ServedVersion returns a version in which the API server serves a kind right now, or the empty value if there is none.
// The manager's mapper cannot say, since it never forgets a version.
func (w *Watcher) ServedVersion(ctx context.Context, kind schema.GroupKind) (served schema.GroupVersionKind, err error) {
	prefix, group := "/api", metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{Version: "v1"}}}
	if kind.Group != "" {
		if prefix = "/apis"; len(validation.IsDNS1123Subdomain(kind.Group)) > 0 {
			return served, nil
		}
		if err := w.discovery.RESTClient().Get().AbsPath(prefix, kind.Group).Do(ctx).Into(&group); err != nil {
			return served, client.IgnoreNotFound(err)
		}
	}
	for _, version := range group.Versions {
		var list metav1.APIResourceList
		if err := w.discovery.RESTClient().Get().AbsPath(prefix, kind.Group, version.Version).Do(ctx).Into(&list); err != nil {
			return served, err
		}
		if slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Kind && !strings.Contains(r.Name, "/") }) {
			return kind.WithVersion(version.Version), nil
		}
	}
	return served, nil
}
