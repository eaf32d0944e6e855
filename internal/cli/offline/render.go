package offline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// Render returns the children of all apps, in an order that does not depend on
// the input's, and notes on what only the operator can do for them.
func (in *Input) Render() (children []*unstructured.Unstructured, notes []string, err error) {
	apps := slices.SortedFunc(slices.Values(in.Apps), func(a, b App) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	var errs []error
	owners := map[[3]string]string{}
	holders := render.Holders{}
	for _, app := range apps {
		holders.Add(app.MyApp, render.WantedHosts(&app.Spec))
	}
	for _, app := range apps {
		class, _ := in.ClassOf(app.MyApp)
		taken := render.HostViolations(app.MyApp, class, holders.Beside(app.MyApp))
		a, err := in.Prepare(app.MyApp)
		if err := cmp.Or(err, render.FirstEnforced(taken)); err != nil {
			errs = append(errs, app.Locate(err))
			continue
		}
		surroundings, unknownClaims := in.Surroundings(a)
		surroundings.Stamp = in.Stamp
		for _, obj := range a.Children(surroundings).All() {
			child, err := Plain(obj)
			if err != nil {
				return nil, nil, err
			}
			id := [3]string{child.GetKind(), child.GetNamespace(), child.GetName()}
			if other, taken := owners[id]; taken {
				errs = append(errs, app.Source.Errorf("metadata.name", "MyApp %s has a %s named %s too: rename one", other, id[0], id[2]))
			}
			owners[id], children = app.Name, append(children, child)
		}
		for _, note := range slices.Concat(render.WarningsOf(taken), a.Warnings(class), operatorOnly(a, unknownClaims)) {
			notes = append(notes, app.Name+": "+note)
		}
	}
	return children, notes, errors.Join(errs...)
}

func operatorOnly(a *render.App, unknownClaims []string) []string {
	var notes []string
	if a.Spec.BeforeRollout != nil {
		notes = append(notes, "beforeRollout is left out: only the operator can hold the pods back until a migration succeeds")
	}
	for _, source := range render.Sources(&a.Pod.Spec) {
		if !slices.Contains(a.Spec.IgnoreChangesTo, source.ConfigSource) {
			notes = append(notes, fmt.Sprintf("only the operator restarts the pods when %s %s changes", source.Kind, source.Name))
		}
	}
	if a.Spec.Autoscale != nil {
		notes = append(notes, "the Deployment has no replicas field: applied over one that had it, it drops to one pod, which only the operator avoids")
	}
	for _, claim := range unknownClaims {
		notes = append(notes, fmt.Sprintf("claim %s is not in the input, and is taken to be ReadWriteOnce", claim))
	}
	return notes
}

// Plain returns an object with its kind, and without status or the empty values that Go's types add.
func Plain(obj client.Object) (*unstructured.Unstructured, error) {
	gvk, err := apiutil.GVKForObject(obj, Scheme)
	if err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	DropEmpty(fields)
	u := &unstructured.Unstructured{Object: fields}
	u.SetGroupVersionKind(gvk)
	return u, nil
}

// DropEmpty removes nulls, and the empty maps that mean nothing, from JSON values.
// Others, such as "emptyDir: {}" and an empty selector, stay.
func DropEmpty(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			DropEmpty(item)
		}
	case map[string]any:
		for key, field := range value {
			DropEmpty(field)
			m, isMap := field.(map[string]any)
			if field == nil || key == "service" && field == "" && value["port"] != nil || // of a gRPC probe
				isMap && len(m) == 0 && slices.Contains([]string{"metadata", "spec", "resources", "securityContext"}, key) {
				delete(value, key)
			}
		}
	}
}
