package ssa

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

var (
	// deployTools are the field managers of the tools that an object is handed over from.
	deployTools = regexp.MustCompile(`^(kubectl.*|helm|helm-controller|kustomize-controller|argocd.*|velero.*|before-first-apply)$`)
	// undoTools are those of "rollout undo". Every other kubectl command has a name of its own, such as kubectl-edit.
	undoTools = regexp.MustCompile(`^(kubectl|oc)(\.exe)?$`)

	hashField     = fieldpath.MakePathOrDie("metadata", "annotations", HashAnnotation)
	replicasField = fieldpath.MakePathOrDie("spec", "replicas")
	// restartField stays with whoever set it: removing it would restart the pods again.
	restartField = fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt")
)

func ownerField(parent types.UID) fieldpath.Path {
	return fieldpath.MakePathOrDie("metadata", "ownerReferences", fieldpath.KeyByFields("uid", string(parent)))
}

// owners is an object's managedFields. An apply removes the fields that we own and no
// longer send, so a field that moves to us may be deleted. Values of this type are never changed.
type owners struct {
	ours   managerFields // our own Apply entry, which may be empty
	others []managerFields
}

type managerFields struct {
	metav1.ManagedFieldsEntry
	paths *fieldpath.Set
}

func readOwners(live *unstructured.Unstructured, manager string) (owners, error) {
	o := owners{ours: managerFields{metav1.ManagedFieldsEntry{
		Manager: manager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: live.GetAPIVersion(), FieldsType: "FieldsV1",
	}, fieldpath.NewSet()}}
	for _, entry := range live.GetManagedFields() {
		m := managerFields{entry, fieldpath.NewSet()}
		if entry.FieldsV1 != nil {
			if err := m.paths.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
				return owners{}, fmt.Errorf("reading the managedFields of %s: %w", entry.Manager, err)
			}
		}
		if entry.Manager == manager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "" {
			o.ours = m
		} else {
			o.others = append(o.others, m)
		}
	}
	return o, nil
}

// entries returns the managedFields to store.
func (o owners) entries() ([]metav1.ManagedFieldsEntry, error) {
	var entries []metav1.ManagedFieldsEntry
	for _, m := range append(slices.Clone(o.others), o.ours) {
		if m.paths.Empty() {
			continue
		}
		raw, err := m.paths.ToJSON()
		if err != nil {
			return nil, err
		}
		m.FieldsV1 = metav1.NewFieldsV1(string(raw))
		entries = append(entries, m.ManagedFieldsEntry)
	}
	return entries, nil
}

func (o owners) equal(other owners) bool {
	same := func(a, b managerFields) bool { return a.paths.Equals(b.paths) }
	return same(o.ours, other.ours) && slices.EqualFunc(o.others, other.others, same)
}

// take moves to us the fields that pick chooses from each other manager.
func (o owners) take(pick func(managerFields) *fieldpath.Set) owners {
	o.others = slices.Clone(o.others)
	for i, m := range o.others {
		taken := pick(m)
		o.others[i].paths, o.ours.paths = m.paths.Difference(taken), o.ours.paths.Union(taken)
	}
	return o
}

// takeAll makes these fields ours alone, whoever has them. A default may have no owner at all.
func (o owners) takeAll(paths *fieldpath.Set) owners {
	o = o.take(func(managerFields) *fieldpath.Set { return paths })
	o.ours.paths = o.ours.paths.Union(paths)
	return o
}

// inherit takes the fields that are provably ours though another manager has them.
// wanted holds the paths that we are about to apply.
func (c Child) inherit(o owners, wanted *fieldpath.Set) owners {
	applied := c.Live.GetAnnotations()[HashAnnotation] != "" || !o.ours.paths.Empty()
	controlled := metav1.GetControllerOfNoCopy(c.Live) != nil

	return o.take(func(m managerFields) *fieldpath.Set {
		update := m.Operation == metav1.ManagedFieldsOperationUpdate
		switch {
		case m.Subresource != "":
		case !applied && controlled:
			// The controller's earlier code made this child. It is the manager that set the owner reference.
			if m.paths.Has(ownerField(c.Parent)) {
				return filter(m.paths, removable)
			}
		case !applied:
			// Someone has handed this object over, and with it all that deployed it so far.
			if deployTools.MatchString(m.Manager) || m.Manager == c.Manager || m.Manager == c.Program {
				return filter(m.paths, removable)
			}
		case m.Manager == c.Manager:
			// The library's own patches leave an Update entry.
			return filter(m.paths, isLibraryAnnotation)
		case !m.paths.Has(hashField) || o.ours.paths.Has(hashField):
			// This manager has added fields of its own, or shares some of ours. Both stay.
		case o.ours.paths.Empty():
			// A restore has lost the managedFields, so this manager has our fields and everyone
			// else's. Only those that we apply now are certain to be ours.
			return m.paths.Intersection(wanted)
		case update && undoTools.MatchString(m.Manager):
			// A rollback has written one of our earlier versions, with its hash.
			return filter(m.paths, removable)
		}
		return fieldpath.NewSet()
	})
}

// releaseReplicas gives up spec.replicas if we no longer send it, so that the apply does not reset it.
func (c Child) releaseReplicas(o owners) owners {
	if DropsReplicas(c.Want.Object, c.Live.Object) {
		o.ours.paths = o.ours.paths.Difference(fieldpath.NewSet(replicasField))
	}
	return o
}

// DropsReplicas reports whether live has a replica count that want leaves out.
func DropsReplicas(want, live map[string]any) bool {
	_, wanted, _ := unstructured.NestedFieldNoCopy(want, "spec", "replicas")
	_, has, _ := unstructured.NestedFieldNoCopy(live, "spec", "replicas")
	return has && !wanted
}

func filter(paths *fieldpath.Set, keep func(fieldpath.Path) bool) *fieldpath.Set {
	kept := fieldpath.NewSet()
	for path := range paths.All() {
		if keep(path) {
			kept.Insert(path.Copy())
		}
	}
	return kept
}

// removable leaves out finalizers, owner references and the mark of a restart, which are never ours to remove.
func removable(path fieldpath.Path) bool {
	text := path.String()
	return !strings.HasPrefix(text, ".metadata.finalizers") && !strings.HasPrefix(text, ".metadata.ownerReferences") && !path.Equals(restartField)
}

func isLibraryAnnotation(path fieldpath.Path) bool {
	return strings.HasPrefix(path.String(), ".metadata.annotations.settle.dev/")
}
