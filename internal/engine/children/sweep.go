package children

import (
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// parentLabel holds a digest of the parent's kind and name. It is on the children that may
// have to be found without a cache: remote ones, and those of run-time kinds. This is a stored format.
const parentLabel = "settle.dev/parent"

func (s *Set) parentDigest() string {
	return digest([]byte(s.Controller.ParentKind.String() + "/" + s.view.Key.String()))
}

// DeleteRemote deletes the children that Kubernetes will not collect with a parent that is being deleted.
func (s *Set) DeleteRemote(ctx context.Context) error {
	if s.view.Key.Namespace == "" || s.view.Parent.GetAnnotations()[ssa.KeepAnnotation] == "true" {
		return nil
	}
	confirm := sync.OnceValue(func() error { return s.view.ConfirmParent(ctx) })
	if err := s.pruneKnown(ctx, s.isRemote, confirm); err != nil {
		return err
	}
	// The cache may not show a child that was made just before a crash.
	for _, k := range s.Watcher.Children {
		if !k.Anywhere {
			continue
		}
		if err := s.sweep(ctx, k, s.isRemote, confirm); err != nil {
			return err
		}
	}
	if s.Runtime == nil || !s.Runtime.Anywhere {
		return nil
	}
	return s.sweepRuntimeKinds(ctx, s.recordedKinds(), s.isRemote, confirm)
}

// sweepRuntimeKinds uses a version that is served now, since the one that was applied may no longer be served.
func (s *Set) sweepRuntimeKinds(ctx context.Context, kinds sets.Set[string], unwanted func(watch.Key) bool, confirm func() error) error {
	for _, name := range sets.List(kinds) {
		gvk, err := s.Watcher.ServedVersion(ctx, schema.ParseGroupKind(name))
		if err != nil {
			return fmt.Errorf("looking up the kind %s: %w", name, err)
		} else if gvk.Empty() {
			continue // A kind with no CRD has no objects.
		}
		k, err := s.runtimeKind(gvk)
		if err == nil {
			err = s.sweep(ctx, k, unwanted, confirm)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sweep prunes the unwanted children that a list from the API server shows. The kind need not be watched.
func (s *Set) sweep(ctx context.Context, k *watch.Kind, unwanted func(watch.Key) bool, confirm func() error) error {
	namespace := s.view.Key.Namespace
	if k.Anywhere {
		namespace = metav1.NamespaceAll
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(k.GVK.GroupVersion().WithKind(k.GVK.Kind + "List"))
	switch err := s.Live.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabels{parentLabel: s.parentDigest()}); {
	case !k.Runtime && (meta.IsNoMatchError(err) || apierrors.IsNotFound(err)):
		return nil // A kind with no CRD has no objects.
	case apierrors.IsForbidden(err):
		// A controller that is limited to some namespaces knows of its children only what its cache shows.
		if err := s.Watcher.Sync(ctx, k, s.view.Key.Namespace); err != nil {
			return err
		}
		return s.pruneKnown(ctx, unwanted, confirm)
	case err != nil:
		return fmt.Errorf("listing each %s, to delete the children among them: %w", k.GVK.Kind, err)
	}
	for _, item := range list.Items {
		key := watch.Key{Kind: k, NamespacedName: client.ObjectKeyFromObject(&item)}
		if unwanted(key) && (k.Anywhere || !s.isRemote(key)) {
			if err := s.pruneChild(ctx, key, &item, confirm); err != nil {
				return err
			}
		}
	}
	return nil
}
