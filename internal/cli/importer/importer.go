// Package importer turns Deployments, with the objects that belong to them, into
// MyApps that behave the same, and marks the originals for adoption.
//
// It works by subtraction: whatever a MyApp field can express is moved out of the
// pod template, and the rest becomes podTemplate. So a field that this code has
// never heard of is kept. Another object joins the app only if the app can express all of it.
package importer

import (
	"cmp"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/manifest"
)

// Result is what replaces the input.
type Result struct {
	// Objects are the apps, each in its Deployment's place, and all that passed through.
	Objects []client.Object
	// Notes say what was added, what was left out, and why a Deployment stays one.
	Notes []string

	marks []mark
}

// FromFiles imports every Deployment among the objects. Those without a
// namespace count as in the given one, and are written without one still.
func FromFiles(objects []manifest.Object, namespace string) (*Result, error) {
	inv, err := filesInventory(objects, namespace)
	if err != nil {
		return nil, err
	}
	return inv.convert(func(*item) bool { return true }), nil
}

func filesInventory(objects []manifest.Object, namespace string) (*inventory, error) {
	if len(objects) == 0 {
		return nil, errors.New("the files hold no objects")
	}
	return newInventory(objects, namespace)
}

// convert imports the Deployments that are wanted. Other objects are in the result if wanted too.
func (inv *inventory) convert(wanted func(*item) bool) *Result {
	r := &Result{Notes: inv.notes}
	apps := map[*item]client.Object{}
	for _, it := range inv.items {
		d, isDeployment := it.typed.(*appsv1.Deployment)
		if !isDeployment || !wanted(it) {
			continue
		}
		c := &conversion{inv: inv, source: it, deployment: d}
		if err := c.run(); err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("%s: stays a Deployment: %v", d.Name, err))
			continue
		}
		apps[it] = c.app
		for _, part := range append(c.absorbed, it) {
			part.app = d.Name
		}
		for _, note := range c.notes {
			r.Notes = append(r.Notes, d.Name+": "+note)
		}
	}

	made := 0
	for _, it := range inv.items {
		switch {
		case apps[it] != nil:
			r.Objects = append(r.Objects, apps[it])
		case it.app != "":
		case !wanted(it):
			continue
		case it.GetUID() != "" && metav1.GetControllerOf(it) != nil:
			made++
			continue
		default:
			r.Objects = append(r.Objects, it.Desired())
			if helmHook(it) != "" {
				r.Notes = append(r.Notes, hookNote(it))
			}
		}
		r.marks = append(r.marks, mark{it.GroupVersionKind(), client.ObjectKey{Namespace: it.namespace, Name: it.GetName()}, it.app, apps[it]})
	}
	if made > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("left out %d objects that a controller made, such as pods", made))
	}
	if len(apps) == 0 {
		r.Notes = append(r.Notes, "no Deployment became a MyApp")
	}
	return r
}

// inventory is the input, indexed so that the work for each Deployment does not grow with it.
type inventory struct {
	items     []*item
	input     *offline.Input
	byName    map[name]*item
	byLabel   map[label][]*item  // workloads by their pods' labels; Services by their selectors
	byTarget  map[name][]*item   // autoscalers by the Deployment that they scale
	byAccount map[name]int       // how many workloads use a service account
	budgets   map[string][]*item // by namespace
	monitors  []*item
	live      map[name]*item // the cluster's objects, if they were read
	notes     []string       // on what could not be read there
}

type name struct{ kind, namespace, name string }

type label struct{ namespace, key, value string }

func (inv *inventory) find(kind, namespace, objectName string) *item {
	return inv.byName[name{kind, namespace, objectName}]
}

func newInventory(objects []manifest.Object, namespace string) (*inventory, error) {
	inv := &inventory{
		byName: map[name]*item{}, byLabel: map[label][]*item{}, byTarget: map[name][]*item{},
		byAccount: map[name]int{}, budgets: map[string][]*item{}, live: map[name]*item{},
	}
	schemas := manifest.NewSchemas(offline.Scheme)
	var errs []error
	var context []manifest.Object
	for _, o := range objects {
		it := &item{Object: o, namespace: cmp.Or(o.GetNamespace(), namespace, "default")}
		id := name{o.GroupVersionKind().GroupKind().String(), it.namespace, o.GetName()}
		if err := it.decode(schemas); err != nil {
			errs = append(errs, err)
			continue
		}
		if first := inv.byName[id]; first != nil && it.typed != nil {
			errs = append(errs, o.Errorf("metadata.name", "it is also at %s:%d: import one of them", first.File, first.Line))
		}
		inv.items, inv.byName[id] = append(inv.items, it), it
		inv.index(it)
		if id.kind == "AppClass.apps.settle.dev" {
			context = append(context, o)
		}
	}
	var err error
	inv.input, err = offline.Load(context, "")
	return inv, errors.Join(append(errs, err)...)
}
