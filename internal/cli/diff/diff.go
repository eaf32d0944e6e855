// Package diff works out what `kubectl apply` of some files would change in a cluster, and what
// the operator would do next. The API server computes each result, by a dry run.
package diff

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/manifest"
)

// Options are the flags that the apply would have.
type Options struct {
	// Namespace is that of objects that name none. With OnlyNamespace, an object may name no other.
	Namespace     string
	OnlyNamespace bool

	ServerSide, ForceConflicts bool
	// FieldManager is "" for kubectl's own.
	FieldManager string
}

type comparison struct {
	Options
	client client.Client
	report Report

	// results are those of the files' objects so far, in order.
	results []*result
	byID    map[identity]*result
}

type identity struct {
	schema.GroupKind
	client.ObjectKey
}

func identityOf(obj *unstructured.Unstructured) identity {
	return identity{obj.GroupVersionKind().GroupKind(), client.ObjectKeyFromObject(obj)}
}

// result is what the apply makes of one of the files' objects.
type result struct {
	source manifest.Object
	// live is nil for a new object.
	live, after *unstructured.Unstructured
}

// Compare returns the changes to the objects, and to the children of the apps among them and of the apps in the cluster
// that they concern. What the API server would refuse is in the report. An error means that there is no answer.
func Compare(ctx context.Context, c client.Client, objects []manifest.Object, o Options) (*Report, error) {
	// This names the line of a mistake in an app, and keeps huge values from the server.
	if _, err := offline.Load(objects, o.Namespace); err != nil {
		return nil, err
	}
	empty := Report{Changes: []Change{}, Apps: []App{}, Refusals: []string{}, Warnings: []string{}} // Its JSON has no null.
	d := &comparison{Options: o, client: c, report: empty, byID: map[identity]*result{}}
	for _, object := range objects {
		if err := d.object(ctx, object); err != nil {
			return nil, err
		}
	}
	for _, r := range d.results {
		if change, differs := changeOf(r.live, r.shownAfter(), ""); differs {
			if replacesPods(r.live, r.after) {
				change.PodsRestarted = podsOf(r.live)
			}
			d.report.Changes = append(d.report.Changes, change)
		}
	}
	if err := d.apps(ctx); err != nil {
		return nil, err
	}
	return &d.report, nil
}

// shownAfter is a new object as its file has it, since a dry run makes up addresses and identifiers that will not be the real ones.
func (r *result) shownAfter() *unstructured.Unstructured {
	if r.live != nil {
		return r.after
	}
	want := r.source.Desired()
	want.SetNamespace(r.after.GetNamespace())
	return want
}

// get returns the live object, or nil if it or its kind does not exist.
func (d *comparison) get(ctx context.Context, like *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(like.GroupVersionKind())
	switch err := d.client.Get(ctx, client.ObjectKeyFromObject(like), live); {
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading %s %s: %w", like.GetKind(), like.GetName(), err)
	}
	return live, nil
}

// list is empty for a kind that the cluster lacks.
func (d *comparison) list(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if err := d.client.List(ctx, list, opts...); err != nil && !meta.IsNoMatchError(err) {
		return fmt.Errorf("reading the cluster: %w", err)
	}
	return nil
}

// dryRunAgainstLive returns an object as it is, which may be nil, and what try makes of that very version.
// If someone wrote the object between the two, the write would look like a part of the apply.
func (d *comparison) dryRunAgainstLive(ctx context.Context, like *unstructured.Unstructured,
	try func(live *unstructured.Unstructured) (*unstructured.Unstructured, error),
) (live, after *unstructured.Unstructured, err error) {
	const attempts = 10
	live, readErr := d.get(ctx, like)
	for range attempts {
		if readErr != nil {
			return nil, nil, unreadable{readErr}
		}
		if after, err = try(live); err != nil || live == nil || after.GetResourceVersion() == live.GetResourceVersion() {
			return live, after, err
		}
		// A busy object's status changes all the time, and does not matter here.
		before := live
		if live, readErr = d.get(ctx, like); live != nil {
			if _, differs := changeOf(before, live, ""); !differs {
				return live, after, nil
			}
		}
	}
	return nil, nil, fmt.Errorf("%s %s changes too often to be compared: try again", like.GetKind(), like.GetName())
}

// unreadable is a failure to read, which says nothing of whether a write would be refused.
type unreadable struct{ error }
