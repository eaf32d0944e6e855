package settle

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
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
// immutable fields must change. Without it, the parent stalls.
func Recreate(child runtime.ApplyConfiguration) runtime.ApplyConfiguration {
	m := mark(child)
	m.recreate = true
	return m
}

type marked struct {
	configuration  runtime.ApplyConfiguration
	object         client.Object
	keep, recreate bool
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

// desired is a child as the pass wants it, with the library's own metadata.
type desired struct {
	unstructured.Unstructured
	key            objectKey
	hash           string
	keep, recreate bool
}

func (p *Pass) desire(ctx context.Context, m marked) (*desired, error) {
	d := &desired{keep: m.keep, recreate: m.recreate}
	if err := m.decode(p.mgr.GetScheme(), &d.Unstructured); err != nil {
		return nil, Stalled(reasonInvalidChild, "encoding a child: %w", err)
	}
	k, err := p.ownedKind(ctx, d.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	if k.retired {
		return nil, Stalled(reasonInvalidChild, "the controller applies a %s, which it declares as retired: move it to Owns", k.gvk.Kind)
	}
	if d.key, err = p.childKey(k, d.GetNamespace(), d.GetName()); err != nil {
		return nil, err
	}

	delete(d.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(d.Object, "metadata", field)
	}
	d.SetNamespace(d.key.Namespace)
	d.SetLabels(with(d.GetLabels(), ControllerLabel, p.name))
	annotations := without(d.GetAnnotations(), hashAnnotation)
	annotations[OwnerAnnotation] = p.consent(d.key)
	if d.keep {
		annotations[KeepAnnotation] = "true"
	}
	d.SetAnnotations(annotations)

	// The hash leaves out the owner's UID, so that it is the same after a restore.
	data, err := json.Marshal(d.Object)
	if err != nil {
		return nil, Stalled(reasonInvalidChild, "encoding %s: %w", d.key, err)
	}
	sum := sha256.Sum256(data)
	d.hash = hex.EncodeToString(sum[:10])
	d.SetAnnotations(with(annotations, hashAnnotation, d.hash))
	if !d.keep {
		d.SetOwnerReferences(append(d.GetOwnerReferences(), p.ownerReference()))
	}
	return d, nil
}

func (m marked) decode(scheme *runtime.Scheme, into *unstructured.Unstructured) error {
	var source any = m.configuration
	if m.object != nil {
		source = m.object
	}
	data, err := json.Marshal(source)
	if err != nil {
		return err
	}
	if err := kjson.Unmarshal(data, &into.Object); err != nil {
		return err
	}
	if _, raw := m.object.(runtime.Unstructured); m.object != nil && !raw {
		gvk, err := apiutil.GVKForObject(m.object, scheme)
		if err != nil {
			return fmt.Errorf("%T is not in the manager's scheme: %w", m.object, err)
		}
		dropZeros(reflect.ValueOf(m.object), into.Object)
		into.SetGroupVersionKind(gvk)
	}
	return nil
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
			switch name, options := jsonTag(field); {
			case !field.IsExported():
			case name == "" && field.Anonymous:
				dropZeros(value, fields)
			case fields[name] == nil, value.IsZero() && slices.Contains(options, "omitempty"):
				delete(fields, name)
			default:
				dropZeros(value, fields[name])
			}
		}
	}
}

func jsonTag(field reflect.StructField) (name string, options []string) {
	parts := strings.Split(field.Tag.Get("json"), ",")
	return parts[0], parts[1:]
}
