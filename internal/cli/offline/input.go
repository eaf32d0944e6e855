// Package offline validates and renders MyApps with no cluster, using the CRDs'
// own rules and the operator's own code. It is the work behind "settle render".
package offline

import (
	"cmp"
	"errors"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/renderer"
	"github.com/settle-k8s/settle/internal/manifest"
)

// Scheme knows the built-in kinds, MyApp, AppClass and HTTPRoute.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), myapp.AddToScheme(scheme)))
	return scheme
}()

// App is a valid app, and where it was read from.
type App struct {
	*v1.MyApp
	Source manifest.Object
}

// Input is the apps among some objects, and what their children depend on.
type Input struct {
	Apps    []App
	Classes []v1.AppClass
	// Stamp, if set, makes Render give what an older version of the renderer gave.
	Stamp *renderer.Stamp
	// Others are all objects but the apps.
	Others []manifest.Object

	labels  map[string]map[string]string                // of each namespace
	budgets map[string][]policyv1.PodDisruptionBudget   // by namespace
	claims  map[[2]string]*corev1.PersistentVolumeClaim // by namespace and name
}

// Load validates the apps and classes among the objects. Those without a namespace count as in the given one, which may be "".
func Load(objects []manifest.Object, namespace string) (*Input, error) {
	in := &Input{}
	schemas := manifest.NewSchemas(runtime.NewScheme(), config.CRDs("myapp")...)
	seen := map[[3]string]manifest.Object{}
	var errs []error
	for _, o := range objects {
		gvk, where := o.GroupVersionKind(), cmp.Or(o.GetNamespace(), namespace)
		if gvk.Kind != "MyApp" {
			in.Others = append(in.Others, o)
		}
		if gvk.Group != v1.SchemeGroupVersion.Group && gvk.Kind != "MyApp" {
			errs = append(errs, in.addContext(o, where))
			continue
		}
		if !schemas.Knows(gvk) {
			errs = append(errs, o.Errorf("kind", "there is no %s in %s: write MyApp or AppClass, with apiVersion %s", gvk.Kind, o.GetAPIVersion(), v1.SchemeGroupVersion))
			continue
		}
		id := [3]string{gvk.Kind, where, o.GetName()}
		if first, twice := seen[id]; twice {
			errs = append(errs, o.Errorf("metadata.name", "it is also at %s: remove or rename one", first.Place()))
		}
		seen[id] = o
		switch err := schemas.Check(o); {
		case err != nil:
			errs = append(errs, err)
		case gvk.Kind == "MyApp":
			app := App{&v1.MyApp{}, o}
			errs, in.Apps = append(errs, Admit(o, app.MyApp)), append(in.Apps, app)
			app.Namespace = where
		default:
			var class v1.AppClass
			errs = append(errs, Admit(o, &class))
			in.Classes = append(in.Classes, class)
		}
	}
	return in, errors.Join(errs...)
}

func (in *Input) addContext(o manifest.Object, namespace string) error {
	var obj runtime.Object
	switch o.GroupVersionKind().GroupKind().String() {
	case "Namespace":
		in.AddNamespace(o.GetName(), o.GetLabels())
		return nil
	case "PodDisruptionBudget.policy":
		obj = &policyv1.PodDisruptionBudget{}
	case "PersistentVolumeClaim":
		if o.GetAPIVersion() != "v1" {
			return nil // No cluster takes it, and its quantities have not been checked.
		}
		obj = &corev1.PersistentVolumeClaim{}
	default:
		return nil
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, obj); err != nil {
		return o.Errorf("", "%v", err)
	}
	in.Add(namespace, obj)
	return nil
}

// Add makes a budget or a claim known. Of two claims with one name, the first counts.
func (in *Input) Add(namespace string, obj runtime.Object) {
	if in.budgets == nil {
		in.budgets, in.claims = map[string][]policyv1.PodDisruptionBudget{}, map[[2]string]*corev1.PersistentVolumeClaim{}
	}
	switch obj := obj.(type) {
	case *policyv1.PodDisruptionBudget:
		in.budgets[namespace] = append(in.budgets[namespace], *obj)
	case *corev1.PersistentVolumeClaim:
		id := [2]string{namespace, obj.Name}
		in.claims[id] = cmp.Or(in.claims[id], obj)
	}
}

// AddNamespace makes the labels of a namespace known.
func (in *Input) AddNamespace(name string, labels map[string]string) {
	if in.labels == nil {
		in.labels = map[string]map[string]string{}
	}
	in.labels[name] = labels
}

// ClassOf returns an app's class, which may be nil, and the name by which the app or its namespace asks for it.
func (in *Input) ClassOf(app *v1.MyApp) (class *v1.AppClass, name string) {
	name = render.ClassName(&app.Spec, in.labels[app.Namespace])
	return render.ClassOf(name, in.Classes), name
}

// Prepare works out an app's pod under its class, and checks the class's rules.
// An error is a [*render.FieldError].
func (in *Input) Prepare(app *v1.MyApp) (*render.App, error) {
	var settings v1.Settings
	class, name := in.ClassOf(app)
	if class != nil {
		settings = class.Spec.Settings
	} else if name != "" {
		return nil, &render.FieldError{Field: "spec.className", Message: "there is no AppClass " + name + ": add its file with -f"}
	}
	a, err := render.New(app, settings)
	if err != nil {
		return nil, err
	}
	return a, a.Check(class)
}

// Surroundings returns what the input says of an app's namespace, and the claims that it lacks.
func (in *Input) Surroundings(a *render.App) (s render.Surroundings, unknownClaims []string) {
	for _, name := range render.Claims(&a.Pod.Spec) {
		if claim := in.claims[[2]string{a.Namespace, name}]; claim == nil {
			unknownClaims = append(unknownClaims, name)
		} else if render.IsShared(claim) {
			s.SharedClaims = append(s.SharedClaims, name)
		}
	}
	s.HasBudget = myapp.HasOtherBudget(a, in.budgets[a.Namespace])
	return s, unknownClaims
}

// Locate puts the file and line before an error from [Input.Prepare].
func (app App) Locate(err error) error {
	if field := (*render.FieldError)(nil); errors.As(err, &field) && app.Source.Unstructured != nil {
		return app.Source.Errorf(field.Field, "%v", err)
	}
	return err
}
