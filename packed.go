package settle

import (
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// snapshot is one version of an object: a client.Object that is never changed, or a *packed.
type snapshot interface{ GetResourceVersion() string }

// packed is an applied child of a built-in kind, as protobuf. That takes a quarter
// of the room of its structs and maps, and gives the collector nothing to scan.
type packed struct {
	namespace, name, version string
	goType                   reflect.Type
	data                     []byte
}

type protobuf interface {
	client.Object
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func (p *packed) GetResourceVersion() string { return p.version }

// GetObjectMeta gives an informer what it needs for its keys.
func (p *packed) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: p.namespace, Name: p.name, ResourceVersion: p.version}
}

// packable leaves out custom kinds: even where one has a protobuf form, no server has vouched for it.
func packable(obj any) bool {
	_, ok := obj.(protobuf)
	return ok && strings.HasPrefix(reflect.TypeOf(obj).Elem().PkgPath(), "k8s.io/api/")
}

// pack returns other people's objects as they are. Those may be listed often, and are not ours to slow down.
func pack(in any) (any, error) {
	obj, ok := in.(protobuf)
	if !ok || obj.GetLabels()[ControllerLabel] == "" || obj.GetAnnotations()[hashAnnotation] == "" {
		return in, nil
	}
	data, err := obj.Marshal()
	if err != nil {
		return nil, fmt.Errorf("packing %T %s: %w", obj, obj.GetName(), err)
	}
	return &packed{obj.GetNamespace(), obj.GetName(), obj.GetResourceVersion(), reflect.TypeOf(obj).Elem(), data}, nil
}

func (p *packed) unpack() client.Object {
	obj := reflect.New(p.goType).Interface().(protobuf)
	if err := obj.Unmarshal(p.data); err != nil {
		panic(fmt.Sprintf("settle: %T cannot read what it wrote: %v", obj, err))
	}
	return obj
}

// whole returns a snapshot's object, or nil.
func whole(s snapshot) client.Object {
	if p, ok := s.(*packed); ok {
		return p.unpack()
	}
	obj, _ := s.(client.Object)
	return obj
}

// whole unpacks each snapshot once a pass. The result is shared and must not be changed.
func (p *Pass) whole(s snapshot) client.Object {
	key, ok := s.(*packed)
	if !ok {
		return whole(s)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unpacked == nil {
		p.unpacked = map[*packed]client.Object{}
	}
	if p.unpacked[key] == nil {
		p.unpacked[key] = key.unpack()
	}
	return p.unpacked[key]
}
