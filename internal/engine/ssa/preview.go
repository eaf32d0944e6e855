package ssa

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// preview returns the live object and what an apply would make of it under these owners.
// An apply cannot carry managedFields, so the server cannot be asked what one would do
// after a takeover. The server's own merge code gives the result here, and a dry run of
// an ordinary patch then validates it.
func (c Child) preview(o owners) (before, after *unstructured.Unstructured, err error) {
	// A newer server may store fields that the built-in schema lacks.
	before = (&unstructured.Unstructured{Object: respell(c.Live.Object, c.Schema.goType)}).DeepCopy()
	before.SetManagedFields(nil)
	delete(before.Object, "status")

	live, liveErr := c.Schema.root.FromUnstructured(before.Object, typed.AllowDuplicates)
	want, wantErr := c.Schema.root.FromUnstructured(c.Want.Object)
	if err := errors.Join(liveErr, wantErr); err != nil {
		return nil, nil, err
	}
	theirs := fieldpath.NewSet()
	for _, m := range o.others {
		theirs = theirs.Union(m.paths)
	}
	const version = "only"
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	merged, _, err := updater.Apply(live, want, version, fieldpath.ManagedFields{
		"ours":   fieldpath.NewVersionedSet(o.ours.paths, version, true),
		"theirs": fieldpath.NewVersionedSet(theirs, version, false),
	}, "ours", true)
	if err != nil {
		return nil, nil, err
	}
	fields, _ := merged.AsValue().Unstructured().(map[string]any)
	return before, (&unstructured.Unstructured{Object: fields}).DeepCopy(), nil
}

// oneVersion converts nothing: a preview treats all managers as users of one API version.
type oneVersion struct{}

func (oneVersion) Convert(value *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return value, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }
