package settle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// takeover says how to rewrite a child's managedFields before an apply. An apply
// removes the fields that we own and no longer send, and only those.
type takeover struct {
	// tools takes all fields of the tools that deployed or restored the object.
	tools bool
	// rolledBack takes all fields of whoever wrote our hash, as "kubectl rollout undo" does.
	rolledBack bool
	// around takes anyone's fields that stand next to these, which the server called invalid.
	around []string
	// replicas gives up spec.replicas, so that leaving it out does not reset it.
	replicas bool
}

var (
	deployTools = regexp.MustCompile(`^(kubectl.*|helm|helm-controller|kustomize-controller|argocd.*|velero.*|before-first-apply)$`)
	listIndex   = regexp.MustCompile(`\[[^]]*\]`)

	hashField     = fieldpath.MakePathOrDie("metadata", "annotations", hashAnnotation)
	replicasField = fieldpath.MakePathOrDie("spec", "replicas")
	// restartField stays with whoever set it: removing it would restart the pods again.
	restartField = fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt")
)

// dropsReplicas reports that live has a replica count and d leaves it out.
func (d *desired) dropsReplicas(live client.Object) bool {
	if _, set, _ := unstructured.NestedFieldNoCopy(d.Object, "spec", "replicas"); set {
		return false
	}
	fields, _ := fieldsOf(d.key.kind, live)
	_, has, _ := unstructured.NestedFieldNoCopy(fields, "spec", "replicas")
	return has
}

// takeOver rewrites the child's managedFields, and reports whether that changed them.
func (p *Pass) takeOver(ctx context.Context, d *desired, uid types.UID, t takeover) (bool, error) {
	live := d.key.kind.new() // The cache may hold no managedFields.
	err := p.live.Get(ctx, d.key.NamespacedName, live)
	if apierrors.IsNotFound(err) || err == nil && live.GetUID() != uid {
		p.withChild(d.key, func(c *child) { c.unsure = true })
		return false, apierrors.NewConflict(d.key.kind.mapping.Resource.GroupResource(), d.key.Name, errors.New("it was deleted meanwhile"))
	} else if err != nil {
		return false, fmt.Errorf("reading %s: %w", d.key, err)
	}
	if err := p.claim(d.key, live); err != nil {
		return false, err
	}
	entries, changed, err := t.rewrite(live.GetManagedFields(), p.name, d.GetAPIVersion())
	if err != nil {
		return false, fmt.Errorf("reading the managedFields of %s: %w", d.key, err)
	}
	if !changed {
		p.learn(d.key, live)
		return false, nil
	}
	var patch struct {
		Metadata struct {
			ResourceVersion string                      `json:"resourceVersion"`
			ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields"`
		} `json:"metadata"`
	}
	patch.Metadata.ResourceVersion, patch.Metadata.ManagedFields = live.GetResourceVersion(), entries
	body, err := json.Marshal(patch)
	if err == nil {
		reply := d.key.new()
		err = p.write(d.key, reply, func() error {
			return p.client.Patch(ctx, reply, client.RawPatch(types.MergePatchType, body), client.FieldOwner(p.name))
		})
	}
	if err != nil {
		return false, fmt.Errorf("taking over the fields of %s: %w", d.key, err)
	}
	return true, nil
}

// rewrite moves fields from other managers' entries into that of manager.
func (t takeover) rewrite(entries []metav1.ManagedFieldsEntry, manager, apiVersion string) (out []metav1.ManagedFieldsEntry, changed bool, err error) {
	own := metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: apiVersion, FieldsType: "FieldsV1"}
	sets := make([]*fieldpath.Set, len(entries))
	before := fieldpath.NewSet()
	isOwn := func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == manager && e.Operation == own.Operation && e.Subresource == ""
	}
	for i, entry := range entries {
		sets[i] = fieldpath.NewSet()
		if entry.FieldsV1 != nil {
			if err := sets[i].FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
				return nil, false, err
			}
		}
		if isOwn(entry) {
			own, before = entry, sets[i]
		}
	}

	ours := before
	for i, entry := range entries {
		if isOwn(entry) {
			continue
		}
		taken := t.takeFrom(entry, sets[i], before)
		if taken.Empty() {
			out = append(out, entry)
			continue
		}
		ours, changed = ours.Union(taken), true
		if rest := sets[i].Difference(taken); !rest.Empty() {
			if out, err = appendEntry(out, entry, rest); err != nil {
				return nil, false, err
			}
		}
	}
	for _, field := range t.around {
		// A default that has no owner, such as rollingUpdate when the strategy becomes Recreate.
		if names := strings.Split(field, "."); len(names) > 2 && !strings.Contains(field, "[") {
			var path fieldpath.Path
			for _, name := range names {
				path = append(path, fieldpath.PathElement{FieldName: &name})
			}
			ours = ours.Union(fieldpath.NewSet(path))
		}
	}
	if t.replicas {
		ours = ours.Difference(fieldpath.NewSet(replicasField))
	}
	out, err = appendEntry(out, own, ours)
	return out, changed || !ours.Equals(before), err
}

// takeFrom returns the fields of another manager that become ours.
func (t takeover) takeFrom(entry metav1.ManagedFieldsEntry, theirs, ours *fieldpath.Set) *fieldpath.Set {
	taken := fieldpath.NewSet()
	if entry.Subresource != "" {
		return taken
	}
	all := t.tools && deployTools.MatchString(entry.Manager) || t.rolledBack && theirs.Has(hashField)
	for path := range theirs.All() {
		near := slices.ContainsFunc(t.around, func(field string) bool { return beside(path, field, ours) })
		if (all || near) && !path.Equals(restartField) && !guardsDeletion(path) {
			taken.Insert(path.Copy())
		}
	}
	return taken
}

// guardsDeletion reports finalizers and owner references, which are never ours to drop.
func guardsDeletion(path fieldpath.Path) bool {
	return len(path) >= 2 && *path[0].FieldName == "metadata" && path[1].FieldName != nil &&
		(*path[1].FieldName == "finalizers" || *path[1].FieldName == "ownerReferences")
}

// beside reports whether path lies in the struct that holds an invalid field,
// such as "spec.containers[0].readinessProbe.tcpSocket". Indexes cannot be
// matched to keys, so any list item on the way counts if it is one of ours.
func beside(path fieldpath.Path, invalid string, ours *fieldpath.Set) bool {
	names := strings.Split(listIndex.ReplaceAllString(invalid, ""), ".")
	if names = names[:len(names)-1]; len(names) < 2 {
		return false
	}
	for i, element := range path {
		switch {
		case len(names) == 0:
			return true
		case element.FieldName == nil:
			if !ours.Has(path[:i+1]) {
				return false // such as an injected sidecar
			}
		case *element.FieldName != names[0]:
			return false
		default:
			names = names[1:]
		}
	}
	return false
}

func appendEntry(entries []metav1.ManagedFieldsEntry, entry metav1.ManagedFieldsEntry, set *fieldpath.Set) ([]metav1.ManagedFieldsEntry, error) {
	raw, err := set.ToJSON()
	entry.FieldsV1 = metav1.NewFieldsV1(string(raw))
	return append(entries, entry), err
}
