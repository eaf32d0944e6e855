// Package scenario describes what the user does in a shake: the setup, each step and the deletion, as a list
// of phases. It prepares the objects of each phase for sending, names objects so that runs can be compared, and
// reads from the setup how the controller is installed.
package scenario

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
)

// ID names an object within a run. Kind is in the form of [kube.Name].
type ID struct{ Kind, Namespace, Name string }

// IDOf returns the ID of an object.
func IDOf(obj *unstructured.Unstructured) ID {
	return ID{kube.Name(obj.GroupVersionKind().GroupKind()), obj.GetNamespace(), obj.GetName()}
}

func (id ID) String() string { return path.Join(id.Kind, id.Namespace, id.Name) }

// Phase is one action of the user, and the controller's response to it. The first phase is the setup.
type Phase struct {
	Title   string
	Objects []manifest.Object
	Deletes bool
	// Again marks the first step when it is repeated after the deletion. That creates new objects with the old
	// names, which only the rewind fault needs.
	Again bool
}

// Phases returns the setup, the steps and, if asked for, the deletion.
func Phases(setup []manifest.Object, steps [][]manifest.Object, deletion bool) []*Phase {
	phases := []*Phase{{Title: "the start", Objects: setup}}
	for i, step := range steps {
		phases = append(phases, &Phase{Title: fmt.Sprintf("step %d (%s)", i+1, filepath.Base(step[0].File)), Objects: step})
	}
	if deletion {
		phases = append(phases,
			&Phase{Title: "the deletion", Objects: slices.Concat(steps...), Deletes: true},
			&Phase{Title: "step 1 repeated after the deletion", Objects: steps[0], Again: true})
	}
	return phases
}

func IsCRD(obj *unstructured.Unstructured) bool { return obj.GetKind() == "CustomResourceDefinition" }

// Resolve gives the objects their namespaces, and sorts them for sending. It drops CRDs, which are installed
// already.
func Resolve(phases []*Phase, kinds kube.Kinds) error {
	inSetup := map[ID]bool{}
	for n, p := range phases {
		var objects []manifest.Object
		for _, o := range p.Objects {
			if IsCRD(o.Unstructured) {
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
			o.Unstructured = o.Desired()
			o.SetNamespace(kind.Scope(cmp.Or(o.GetNamespace(), "default")))
			if n == 0 {
				inSetup[IDOf(o.Unstructured)] = true
			}
			if !p.Deletes || !inSetup[IDOf(o.Unstructured)] {
				objects = append(objects, o)
			}
		}
		// Between namespaces and webhooks the files' order stays, so a controller may see an object before what it needs.
		stage := func(o manifest.Object) apply.Stage {
			if stage := apply.StageOf(o.Unstructured); stage != apply.Prerequisites {
				return stage
			}
			return apply.Others
		}
		slices.SortStableFunc(objects, func(a, b manifest.Object) int { return cmp.Compare(stage(a), stage(b)) })
		if p.Objects = objects; p.Deletes {
			slices.Reverse(p.Objects)
		}
	}
	return nil
}
