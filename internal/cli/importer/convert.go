package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/controller/bounds"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/manifest"
)

// conversion makes one app.
type conversion struct {
	inv        *inventory
	source     *item
	deployment *appsv1.Deployment

	app      *v1.MyApp
	original *corev1.PodTemplateSpec // without the API server's defaults, and with its sidecars among the init containers
	rest     *corev1.PodTemplateSpec // what no field has taken yet
	main     *corev1.Container       // in rest
	absorbed []*item
	service  *corev1.Service // if absorbed
	notes    []string
}

func (c *conversion) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

// run returns the reason why the Deployment cannot become an app, if there is one.
func (c *conversion) run() error {
	d := c.deployment
	if err := c.obstacle(); err != nil {
		return err
	}
	c.original = d.Spec.Template.DeepCopy()
	stripDefaults(c.original)
	c.notes = append(c.notes, removeDuplicates(&c.original.Spec)...)
	c.makeSidecars(mainContainer(d.Name, c.original).Name)
	c.rest = c.original.DeepCopy()
	c.main = mainContainer(d.Name, c.rest)

	c.app = &v1.MyApp{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.SchemeGroupVersion.String(), Kind: "MyApp"},
		ObjectMeta: metav1.ObjectMeta{Name: d.Name, Namespace: d.Namespace, Annotations: ownAnnotations(d)},
		Spec:       v1.MyAppSpec{Existing: &v1.Existing{Selector: d.Spec.Selector}},
	}
	if len(c.app.Annotations) > 0 {
		c.note("the Deployment's annotations move to the MyApp, and do not reach the Deployment: %s", keys(c.app.Annotations))
	}
	c.join(c.source)
	c.takeService()
	c.takeIngress()
	c.takeAccount()
	c.takeAutoscaler()
	c.takeBudget()
	c.takeRollout()
	if err := c.takePod(); err != nil {
		return err
	}
	return c.verify()
}

func (c *conversion) obstacle() error {
	d := c.deployment
	switch owner := metav1.GetControllerOf(c.source); {
	case owner != nil:
		return fmt.Errorf("%s %s controls it", owner.Kind, owner.Name)
	case helmHook(d) != "":
		return errors.New("it is a Helm hook")
	case d.Spec.Paused:
		return errors.New("it is paused, and an app cannot be")
	case len(d.Spec.Template.Spec.Containers) == 0 || !selects(d.Spec.Selector, d.Spec.Template.Labels):
		return errors.New("it lacks containers, or a selector that matches its pods; if it is a kustomize patch, import the built output")
	}
	if excess := bounds.Lists("spec", &d.Spec, bounds.MaxItems); excess != nil {
		return fmt.Errorf("%s: %s", excess.Field, excess.Message)
	}
	for _, other := range c.inv.near(c.source.namespace, d.Spec.Selector.MatchLabels) {
		if other != c.source && selects(d.Spec.Selector, other.podLabels) {
			return fmt.Errorf("its selector also matches the pods of %s", other)
		}
	}
	return nil
}

// verify checks the app as the API server and the operator would, and notes what it adds.
func (c *conversion) verify() error {
	plain, err := offline.Plain(c.app)
	if err != nil {
		return err
	}
	admitted := &v1.MyApp{}
	if err := offline.Admit(manifest.Object{Unstructured: plain}, admitted); err != nil {
		if located := (*manifest.Error)(nil); errors.As(err, &located) {
			return errors.New(located.Message)
		}
		return err
	}
	admitted.Namespace = c.source.namespace
	a, err := c.inv.input.Prepare(admitted)
	if err != nil {
		return err
	}
	var surroundings render.Surroundings
	for _, it := range c.inv.budgets[c.source.namespace] {
		if !slices.Contains(c.absorbed, it) && a.SelectedBy(it.typed.(*policyv1.PodDisruptionBudget).Spec.Selector) {
			surroundings.HasBudget = true
			c.note("%s stays, and the app makes no second one", it)
		}
	}
	children := a.Children(surroundings)
	for _, child := range children.All() {
		gvk, _ := apiutil.GVKForObject(child, offline.Scheme)
		if it := c.inv.find(gvk.GroupKind().String(), c.source.namespace, child.GetName()); it != nil && it != c.source && !slices.Contains(c.absorbed, it) {
			return fmt.Errorf("the app would need the name of %s", it)
		}
	}
	c.noteAdditions(a, children)
	c.noteLostMonitors(children.Service)
	return nil
}

func (c *conversion) takeRollout() {
	s, r := c.deployment.Spec, v1.Rollout{}
	if s.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		r.Strategy = s.Strategy.Type
		c.note("the strategy is Recreate, so the adoption stops the old pods before it starts new ones")
	} else if len(render.Claims(&c.original.Spec)) > 0 { // With a claim, an app's default is Recreate.
		r.Strategy = appsv1.RollingUpdateDeploymentStrategyType
	}
	if u := s.Strategy.RollingUpdate; u != nil {
		r.MaxSurge, r.MaxUnavailable = unless(u.MaxSurge, intstr.FromString("25%")), unless(u.MaxUnavailable, intstr.FromString("25%"))
		if r.MaxSurge != nil && render.IsNone(r.MaxSurge) {
			r.MaxUnavailable = cmp.Or(u.MaxUnavailable, new(intstr.FromString("25%")))
		} else {
			r.MaxUnavailable = unless(r.MaxUnavailable, intstr.FromInt32(0))
		}
	}
	r.MinReadySeconds, r.RevisionHistoryLimit = unless(&s.MinReadySeconds, 0), unless(s.RevisionHistoryLimit, 10)
	r.ProgressDeadlineSeconds = ptr.Deref(unless(s.ProgressDeadlineSeconds, 600), 0)
	c.app.Spec.Rollout = unless(&r, v1.Rollout{})
}

// fits reports whether the app can take an object's place as far as its metadata goes.
func (c *conversion) fits(it *item, keepsAnnotations bool) bool {
	return isFree(it) && (keepsAnnotations || len(ownAnnotations(it.typed)) == 0) && !labels.Conflicts(it.GetLabels(), c.app.Labels)
}

// isFree reports whether an object, which may be nil, is of a kind that can join an app, and belongs to nothing else.
func isFree(it *item) bool {
	return it != nil && it.typed != nil && it.app == "" && metav1.GetControllerOf(it) == nil && helmHook(it) == ""
}

// join gives the app an object's labels. The app passes them on to all of its children.
func (c *conversion) join(it *item) {
	for key, value := range c.absorb(it) {
		metav1.SetMetaDataLabel(&c.app.ObjectMeta, key, value)
	}
}

// absorb makes an object a part of the app, and returns the labels that it keeps.
func (c *conversion) absorb(it *item) (kept map[string]string) {
	kept, dropped := map[string]string{}, map[string]string{}
	for key, value := range it.GetLabels() {
		if render.IsTracking(key) {
			dropped[key] = value
		} else {
			kept[key] = value
		}
	}
	if len(dropped) > 0 {
		c.note("%s loses the labels of its deployment tool, so check that nothing selects it by: %s", it, keys(dropped))
	}
	if it != c.source {
		c.absorbed = append(c.absorbed, it)
	}
	return kept
}

var toolAnnotation = regexp.MustCompile(`^(meta\.helm\.sh/|helm\.sh/resource-policy$|argocd\.argoproj\.io/(tracking-id|sync-options|compare-options)$|` +
	`kustomize\.toolkit\.fluxcd\.io/prune$|settle\.dev/|kubernetes\.io/change-cause$|autoscaling\.alpha\.kubernetes\.io/(conditions|current-metrics)$)`)

// ownAnnotations returns the annotations without those that tools add for their own use.
func ownAnnotations(obj client.Object) map[string]string {
	annotations := maps.Clone(obj.GetAnnotations())
	maps.DeleteFunc(annotations, func(key, _ string) bool { return toolAnnotation.MatchString(key) })
	return annotations
}

func keys(m map[string]string) string { return strings.Join(slices.Sorted(maps.Keys(m)), ", ") }

// unless returns the value, or nil if it equals the default.
func unless[T any](value *T, usual T) *T {
	if value == nil || equality.Semantic.DeepEqual(*value, usual) {
		return nil
	}
	return value
}

// reset clears a field that has the default value.
func reset[T comparable](field *T, usual T) {
	if *field == usual {
		*field = *new(T)
	}
}

func isEmpty[T any](value T) bool { return unless(&value, *new(T)) == nil }

// move empties a field and returns what it held.
func move[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}
