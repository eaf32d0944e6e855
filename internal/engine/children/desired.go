package children

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"maps"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// desired is a child as the reconcile wants it.
type desired struct {
	marks   Marked
	key     watch.Key
	encoded []byte // as the caller gave it
	digest  uint64 // of encoded; it means nothing to another process

	// Most reconciles find every child as the last one left it, so only complete fills these in.
	unstructured.Unstructured
	hash string

	failure  error  // why Apply could not make the child match
	waitsFor string // the prerequisite that keeps the child from being made or changed
	remark   string // what the parent's condition should say while the child is not ready

	knownReady map[prerequisiteID]bool // shared by the children of one Apply
}

func (d *desired) isSecret() bool {
	return d.key.Kind.GVK.GroupKind() == schema.GroupKind{Kind: "Secret"}
}

// sameAs reports whether d is what was applied last. A Secret's hash does not cover its values.
func (d *desired) sameAs(last view.Applied) bool {
	return d.hash == last.Hash && (d.digest == last.Digest || !d.isSecret())
}

// request returns the body of an apply with these preconditions. It adds the namespace annotation,
// which is not compared: a child that an earlier release made gets it with its next change.
func (d *desired) request(uid types.UID, version string) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: maps.Clone(d.Object)}
	body.Object["metadata"] = runtime.DeepCopyJSONValue(d.Object["metadata"])
	body.SetUID(uid)
	body.SetResourceVersion(version)
	if d.key.Namespace != "" {
		body.SetAnnotations(with(body.GetAnnotations(), ssa.NamespaceAnnotation, d.key.Namespace))
	}
	return body
}

var digestSeed = maphash.MakeSeed()

func (s *Set) desire(ctx context.Context, m Marked) (*desired, error) {
	d := &desired{marks: m}
	gvk, name, err := d.encode(s.Client.Scheme())
	if err != nil {
		return nil, status.Stalled(status.ReasonInvalidChild, "encoding a child: %w", err)
	}
	k, err := s.ownedKind(ctx, gvk)
	if err != nil {
		return nil, err
	}
	if s.Retired.Has(k) {
		return nil, status.Stalled(status.ReasonInvalidChild, "the controller applies a %s, which it declares as retired: move it to Owns", k.GVK.Kind)
	}
	if d.digest = maphash.Bytes(digestSeed, d.encoded); d.marks.Keep {
		d.digest++
	}
	if m.Anywhere && !k.Anywhere {
		return nil, status.Stalled(status.ReasonInvalidChild, "the controller marks a %s with Anywhere: declare the kind in OwnsAnywhere", k.GVK.Kind)
	}
	if d.key, err = s.childKey(k, name.Namespace, name.Name, m.Anywhere); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *desired) encode(scheme *runtime.Scheme) (gvk schema.GroupVersionKind, name types.NamespacedName, err error) {
	if d.marks.Object != nil {
		if gvk, err = apiutil.GVKForObject(d.marks.Object, scheme); err != nil {
			return gvk, name, fmt.Errorf("%T has no kind, or is not in the manager's scheme: %w", d.marks.Object, err)
		}
		d.encoded, err = json.Marshal(d.marks.Object)
		return gvk, client.ObjectKeyFromObject(d.marks.Object), err
	}
	if d.encoded, err = json.Marshal(d.marks.Configuration); err != nil {
		return gvk, name, err
	}
	var header struct {
		metav1.TypeMeta
		Metadata types.NamespacedName
	}
	err = json.Unmarshal(d.encoded, &header)
	return header.GroupVersionKind(), header.Metadata, err
}

// complete decodes the child, and adds the library's own metadata.
func (s *Set) complete(d *desired) error {
	if d.hash != "" {
		return nil
	}
	if err := kjson.Unmarshal(d.encoded, &d.Object); err != nil {
		return status.Stalled(status.ReasonInvalidChild, "encoding %s: %w", d.key, err)
	}
	if _, raw := d.marks.Object.(runtime.Unstructured); d.marks.Object != nil && !raw {
		dropZeros(reflect.ValueOf(d.marks.Object), d.Object)
		d.SetGroupVersionKind(d.key.Kind.GVK)
	}
	ssa.DropServerFields(&d.Unstructured)
	d.SetNamespace(d.key.Namespace)
	d.SetLabels(s.withLabels(d.key, d.GetLabels()))
	annotations := without(d.GetAnnotations(), ssa.HashAnnotation, ssa.NamespaceAnnotation)
	annotations[ssa.OwnerAnnotation] = s.consent(d.key)
	if d.marks.Keep {
		annotations[ssa.KeepAnnotation] = "true"
	}
	d.SetAnnotations(annotations)

	// The hash leaves out the owner's UID, so that it is the same after a restore.
	hashed := d.Object
	if d.isSecret() {
		foldStringData(d.Object)
		hashed = withoutValues(d.Object)
	}
	data, err := json.Marshal(hashed)
	if err != nil {
		return status.Stalled(status.ReasonInvalidChild, "encoding %s: %w", d.key, err)
	}
	d.hash = digest(data)
	d.SetAnnotations(with(annotations, ssa.HashAnnotation, d.hash))
	if s.needsOwnerReference(d) {
		d.SetOwnerReferences(append(d.GetOwnerReferences(), s.ownerReference()))
	}
	return nil
}

// needsOwnerReference is false for a child that outlives its parent, or that Kubernetes would not let it own.
func (s *Set) needsOwnerReference(d *desired) bool { return !d.marks.Keep && !s.isRemote(d.key) }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:10])
}
