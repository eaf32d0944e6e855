package settle

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Object lets [Pass.Apply] take a typed or unstructured object. A Go struct
// cannot tell a zero from a field left out, so zeros that are not behind a
// pointer count as left out. Apply configurations have no such doubt.
func Object(obj client.Object) runtime.ApplyConfiguration { return marked{object: obj} }

// Keep marks a child that is never pruned and outlives its parent, such as a
// volume claim. A new parent of the same name takes it back.
func Keep(child runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := mark(child)
	m.keep = true
	return m
}

// Recreate marks a child that may be deleted and made again when one of its
// immutable fields must change. Without it, the parent stalls. The child is
// deleted only after a dry run has shown that the API server accepts its replacement.
func Recreate(child runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := mark(child)
	m.recreate = true
	return m
}

type marked struct {
	configuration  runtime.ApplyConfiguration
	object         client.Object
	keep, recreate bool
	readyWhen      func(objectKey, client.Object) (bool, error)
}

func (marked) IsApplyConfiguration() {}

func mark(child runtime.ApplyConfiguration) marked {
	if m, ok := child.(marked); ok {
		return m
	}
	return marked{configuration: child}
}

func (m marked) isNil() bool {
	var v any = m.configuration
	if m.object != nil {
		v = m.object
	}
	return v == nil || reflect.ValueOf(v).Kind() == reflect.Pointer && reflect.ValueOf(v).IsNil()
}

// desired is a child as the pass wants it.
type desired struct {
	marked
	key     objectKey
	encoded []byte // as the caller gave it
	digest  uint64 // of encoded; it means nothing to another process

	// Most passes find every child as the last one left it, so these wait for complete.
	unstructured.Unstructured
	hash string

	failure error // why Apply could not make the child match
}

func (d *desired) isSecret() bool {
	return d.key.kind.gvk.GroupKind() == schema.GroupKind{Kind: "Secret"}
}

// sameAs reports whether d is what was applied last. A Secret's hash does not cover its values.
func (d *desired) sameAs(last applied) bool {
	return d.hash == last.hash && (d.digest == last.digest || !d.isSecret())
}

// request returns the body of an apply with these preconditions. It adds the namespace annotation,
// which is not compared: a child that an earlier release made gets it with its next change.
func (d *desired) request(uid types.UID, version string) *unstructured.Unstructured {
	body := &unstructured.Unstructured{Object: maps.Clone(d.Object)}
	body.Object["metadata"] = runtime.DeepCopyJSONValue(d.Object["metadata"])
	body.SetUID(uid)
	body.SetResourceVersion(version)
	if d.key.Namespace != "" {
		body.SetAnnotations(with(body.GetAnnotations(), namespaceAnnotation, d.key.Namespace))
	}
	return body
}

var digestSeed = maphash.MakeSeed()

func (p *Pass) desire(ctx context.Context, m marked) (*desired, error) {
	d := &desired{marked: m}
	gvk, name, err := d.encode(p.mgr.GetScheme())
	if err != nil {
		return nil, Stalled(reasonInvalidChild, "encoding a child: %w", err)
	}
	k, err := p.ownedKind(ctx, gvk)
	if err != nil {
		return nil, err
	}
	if k.retired {
		return nil, Stalled(reasonInvalidChild, "the controller applies a %s, which it declares as retired: move it to Owns", k.gvk.Kind)
	}
	if d.digest = maphash.Bytes(digestSeed, d.encoded); d.keep {
		d.digest++
	}
	d.key, err = p.childKey(k, name.Namespace, name.Name)
	return d, err
}

func (d *desired) encode(scheme *runtime.Scheme) (gvk schema.GroupVersionKind, name types.NamespacedName, err error) {
	if d.object != nil {
		if gvk, err = apiutil.GVKForObject(d.object, scheme); err != nil {
			return gvk, name, fmt.Errorf("%T has no kind, or is not in the manager's scheme: %w", d.object, err)
		}
		d.encoded, err = json.Marshal(d.object)
		return gvk, client.ObjectKeyFromObject(d.object), err
	}
	if d.encoded, err = json.Marshal(d.configuration); err != nil {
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
func (p *Pass) complete(d *desired) error {
	if d.hash != "" {
		return nil
	}
	if err := kjson.Unmarshal(d.encoded, &d.Object); err != nil {
		return Stalled(reasonInvalidChild, "encoding %s: %w", d.key, err)
	}
	if _, raw := d.object.(runtime.Unstructured); d.object != nil && !raw {
		dropZeros(reflect.ValueOf(d.object), d.Object)
		d.SetGroupVersionKind(d.key.kind.gvk)
	}
	delete(d.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(d.Object, "metadata", field)
	}
	d.SetNamespace(d.key.Namespace)
	d.SetLabels(with(d.GetLabels(), ControllerLabel, p.name))
	annotations := without(without(d.GetAnnotations(), hashAnnotation), namespaceAnnotation)
	annotations[OwnerAnnotation] = p.consent(d.key)
	if d.keep {
		annotations[KeepAnnotation] = "true"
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
		return Stalled(reasonInvalidChild, "encoding %s: %w", d.key, err)
	}
	sum := sha256.Sum256(data)
	d.hash = hex.EncodeToString(sum[:10])
	d.SetAnnotations(with(annotations, hashAnnotation, d.hash))
	if !d.keep {
		d.SetOwnerReferences(append(d.GetOwnerReferences(), p.ownerReference()))
	}
	return nil
}

// foldStringData moves a Secret's stringData into data. The server would do that too,
// but then no manager would own those keys, and one that is dropped later would stay.
func foldStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	for key, value := range plain {
		if text, ok := value.(string); ok && unstructured.SetNestedField(secret, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) == nil {
			delete(plain, key)
		}
	}
	if len(plain) == 0 {
		delete(secret, "stringData")
	}
}

// withoutValues returns a Secret with only the keys of its data. Whoever can read a digest
// of the values can test guesses of them. A changed value is found by comparing it.
func withoutValues(secret map[string]any) map[string]any {
	data, _ := secret["data"].(map[string]any)
	secret = maps.Clone(secret)
	secret["data"] = slices.Sorted(maps.Keys(data))
	return secret
}

// dropZeros removes from a struct's JSON the zero fields that encoding/json
// writes although they are optional, such as a Service's "targetPort": 0.
func dropZeros(v reflect.Value, encoded any) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Slice:
		if items, ok := encoded.([]any); ok && len(items) == v.Len() {
			for i, item := range items {
				dropZeros(v.Index(i), item)
			}
		}
	case reflect.Struct:
		fields, ok := encoded.(map[string]any)
		if !ok {
			return
		}
		for field, value := range v.Fields() {
			switch name, options, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case !field.IsExported():
			case name == "" && field.Anonymous:
				dropZeros(value, fields)
			case fields[name] == nil, value.IsZero() && strings.Contains(options, "omitempty"):
				delete(fields, name)
			default:
				dropZeros(value, fields[name])
			}
		}
	}
}
