package compact

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/s2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// Snapshot is one version of an object: a client.Object that is never changed, or a *packed.
type Snapshot interface{ GetResourceVersion() string }

// packed is an applied child of a built-in kind, as compressed protobuf. That takes a small
// part of the room of its structs and maps, and gives the collector nothing to scan.
type packed struct {
	namespace, name, version string
	packer                   *packer
	data                     []byte
}

// packer packs the objects of one kind. Children have most of their labels, annotations and
// defaults in common, so it compresses each with the first that it has seen as the dictionary.
type packer struct {
	first      sync.Once
	goType     reflect.Type
	dictionary *s2.Dict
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
func (k *packer) pack(in any) (any, error) {
	obj, ok := in.(protobuf)
	if !ok || obj.GetLabels()[ssa.ControllerLabel] == "" || obj.GetAnnotations()[ssa.HashAnnotation] == "" {
		return in, nil
	}
	data, err := obj.Marshal()
	if err != nil {
		return nil, fmt.Errorf("packing %T %s: %w", obj, obj.GetName(), err)
	}
	k.first.Do(func() {
		sample := data
		if secret, ok := obj.(*corev1.Secret); ok { // The dictionary outlives the object.
			sample, _ = secret.ObjectMeta.Marshal() // It has just been encoded.
		}
		k.goType, k.dictionary = reflect.TypeOf(obj).Elem(), s2.MakeDict(sample, nil)
	})
	// The clone has no spare capacity.
	return &packed{obj.GetNamespace(), obj.GetName(), obj.GetResourceVersion(), k, bytes.Clone(k.dictionary.Encode(nil, data))}, nil
}

func (p *packed) unpack() client.Object {
	obj := reflect.New(p.packer.goType).Interface().(protobuf)
	data, err := p.packer.dictionary.Decode(nil, p.data)
	if err == nil {
		err = obj.Unmarshal(data)
	}
	if err != nil {
		panic(fmt.Sprintf("settle: %T cannot read what it wrote: %v", obj, err))
	}
	return obj
}

// Decode returns a snapshot's object, or nil.
func Decode(s Snapshot) client.Object {
	if p, ok := s.(*packed); ok {
		return p.unpack()
	}
	obj, _ := s.(client.Object)
	return obj
}

// Version returns the resourceVersion as a number, which orders the objects of one kind.
func Version(s Snapshot) uint64 {
	version, _ := strconv.ParseUint(s.GetResourceVersion(), 10, 64)
	return version
}

// Decoder decodes each snapshot once. The zero value works.
type Decoder struct {
	mu      sync.Mutex
	decoded map[*packed]client.Object
}

// Decode returns a snapshot's object, or nil. The result is shared and must not be changed.
func (d *Decoder) Decode(s Snapshot) client.Object {
	p, ok := s.(*packed)
	if !ok {
		return Decode(s)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.decoded == nil {
		d.decoded = map[*packed]client.Object{}
	}
	if d.decoded[p] == nil {
		d.decoded[p] = p.unpack()
	}
	return d.decoded[p]
}
