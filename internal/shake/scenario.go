package shake

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/webhook/local"
)

// objectID names an object within a run.
type objectID struct{ kind, namespace, name string }

func idOf(obj *unstructured.Unstructured) objectID {
	return objectID{kube.Name(obj.GroupVersionKind().GroupKind()), obj.GetNamespace(), obj.GetName()}
}

func (id objectID) String() string { return path.Join(id.kind, id.namespace, id.name) }

// phase is something that the user does, and the controller's answer. The first is the setup.
type phase struct {
	title   string
	objects []manifest.Object
	deletes bool
	// again marks the first step when it is repeated after the deletion. That puts new objects
	// behind the old names, which only a rewind needs.
	again bool
}

func phasesOf(o Options) []*phase {
	phases := []*phase{{title: "the start", objects: o.Setup}}
	for i, step := range o.Steps {
		phases = append(phases, &phase{title: fmt.Sprintf("step %d (%s)", i+1, filepath.Base(step[0].File)), objects: step})
	}
	if o.Delete {
		phases = append(phases,
			&phase{title: "the deletion", objects: slices.Concat(o.Steps...), deletes: true},
			&phase{title: "step 1 repeated after the deletion", objects: o.Steps[0], again: true})
	}
	return phases
}

func isWebhook(obj *unstructured.Unstructured) bool {
	return obj.GroupVersionKind().Group == "admissionregistration.k8s.io" && strings.HasSuffix(obj.GetKind(), "WebhookConfiguration")
}

func isCRD(obj *unstructured.Unstructured) bool { return obj.GetKind() == "CustomResourceDefinition" }

// wired returns a copy to send, whose webhooks lead to a controller on this machine.
func wired(o manifest.Object) (manifest.Object, error) {
	o.Unstructured = o.Desired()
	if local.CallsService(o.Unstructured) {
		endpoint, err := local.Default()
		if err != nil {
			return o, err
		}
		endpoint.Redirect(o.Unstructured)
	}
	return o, nil
}

// resolve gives the objects their namespaces and the order of sending. CRDs are installed already.
func resolve(phases []*phase, kinds kube.Kinds) error {
	inSetup := map[objectID]bool{}
	for n, p := range phases {
		var objects []manifest.Object
		for _, o := range p.objects {
			if isCRD(o.Unstructured) {
				if n > 0 {
					return o.Errorf("kind", "a step cannot hold a CRD: give it with -f")
				}
				continue
			}
			kind, err := kinds.Exactly(o.GroupVersionKind())
			if err != nil {
				return o.Errorf("kind", "%v (give CRDs with -f)", err)
			}
			if o.GetName() == "" {
				return o.Errorf("metadata", "metadata.name is missing: runs are compared by name")
			}
			if o, err = wired(o); err != nil {
				return err
			}
			o.SetNamespace(kind.Scope(cmp.Or(o.GetNamespace(), "default")))
			if n == 0 {
				inSetup[idOf(o.Unstructured)] = true
			}
			if !p.deletes || !inSetup[idOf(o.Unstructured)] {
				objects = append(objects, o)
			}
		}
		// Namespaces go first. Webhooks go last, since nothing may be serving them yet.
		rank := func(o manifest.Object) int {
			switch {
			case o.GetKind() == "Namespace":
				return -1
			case isWebhook(o.Unstructured):
				return 1
			}
			return 0
		}
		slices.SortStableFunc(objects, func(a, b manifest.Object) int { return rank(a) - rank(b) })
		if p.objects = objects; p.deletes {
			slices.Reverse(p.objects)
		}
	}
	return nil
}
