package myapp

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/renderer"
)

// stampName is the name under which the app keeps a copy of the Deployment's stamp.
const stampName = "deployment"

// rendered is a release with its children. app and children are nil if only the release's backends are known.
type rendered struct {
	release
	app      *render.App
	children *render.Children

	// The rest is set only for the release that the spec asks for.
	config config
	claims []*corev1.PersistentVolumeClaim
	// tolerated says that the release gets round a rule, and is allowed to because it already ran.
	tolerated bool
	// record is the encoded record of this release alone, which a pass needs several times.
	record string
}

func (v *rendered) stamp() string { return v.children.Deployment.Annotations[renderer.Annotation] }

func (v *rendered) backends() []render.Backend {
	if v.children == nil {
		return v.Backends
	}
	return v.children.Backends()
}

// prepare returns the release that the spec asks for, or says why there is none that may be applied.
func (r *run) prepare(ctx context.Context) (*rendered, error) {
	class, settings, err := r.pinClass(ctx)
	if err != nil {
		return nil, err
	}
	a, err := render.New(r.app, settings)
	if err != nil {
		return nil, settle.Stalled("InvalidSpec", "%w", err)
	}
	next := &rendered{app: a, release: release{Spec: &r.app.Spec, Settings: settings, ClassRevision: r.app.Status.ClassRevision}}
	if next.tolerated, err = r.checkRules(ctx, a, class); err != nil {
		return nil, err
	}
	if err := r.checkSelector(ctx, a); err != nil {
		return nil, err
	}
	if next.claims, err = r.claims(ctx, a); err != nil {
		return nil, err
	}
	for _, claim := range next.claims {
		if render.IsShared(claim) {
			next.SharedClaims = append(next.SharedClaims, claim.Name)
		}
	}
	if next.config, err = r.trackConfig(ctx, a); err != nil {
		return nil, err
	}
	next.ConfigChanges = next.config.changes
	if err := r.renderChildren(next, StampOf(r.app, r.live)); err != nil {
		return nil, err
	}
	next.Renderer = renderer.Parse(next.stamp()).Version
	next.record = encodeRecord(next, nil)
	return next, nil
}

// renderAgain renders a release from the record. The result is nil if the spec is no longer valid.
func (r *run) renderAgain(from release) (*rendered, error) {
	v := &rendered{release: from}
	if from.Spec == nil {
		return v, nil
	}
	app := *r.app
	app.Spec = *from.Spec
	if v.app, _ = render.New(&app, from.Settings); v.app == nil {
		return nil, nil
	}
	return v, r.renderChildren(v, &renderer.Stamp{Version: from.Renderer})
}

func (r *run) renderChildren(v *rendered, stamp *renderer.Stamp) error {
	budgets, err := r.otherBudgets()
	hasBudget := HasOtherBudget(v.app, budgets)
	v.children = v.app.Children(render.Surroundings{SharedClaims: v.SharedClaims, HasBudget: hasBudget, ConfigChanges: v.ConfigChanges, Stamp: stamp})
	return err
}

// replacesPods reports whether applying a release changes the pod template.
func (r *run) replacesPods(next *rendered) bool {
	if r.live == nil {
		return true
	}
	if stamp := r.live.Annotations[renderer.Annotation]; stamp != "" {
		return stamp != next.stamp()
	}
	// The first release of Settle wrote no stamp. An app that was ready with the same input has the same template.
	return r.readyWith != next.ClassRevision || ConfigChanges(r.app, r.live) != next.ConfigChanges
}

// foreignBudgets indexes the budgets that no app made.
const foreignBudgets = "foreign"

// claims returns the app's claims. A missing one is waited for: a guess at its access mode could restart the pods later.
func (r *run) claims(ctx context.Context, a *render.App) (claims []*corev1.PersistentVolumeClaim, err error) {
	for _, name := range render.Claims(&a.Pod.Spec) {
		claim, err := settle.Get[corev1.PersistentVolumeClaim](ctx, r.pass, name)
		if err != nil {
			return nil, err
		}
		claims = append(claims, claim)
	}
	return claims, nil
}

// exclusiveClaim names a claim of the release that only one pod can mount, or is "".
func exclusiveClaim(v *rendered) string {
	for _, claim := range v.claims {
		if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
			return claim.Name
		}
	}
	return ""
}

// listOtherBudgets returns the budgets in a namespace that no app made. They belong to the cache, and must not be changed.
func (c *controller) listOtherBudgets(ctx context.Context, namespace string) ([]policyv1.PodDisruptionBudget, error) {
	var budgets policyv1.PodDisruptionBudgetList
	if err := c.client.List(ctx, &budgets, client.InNamespace(namespace), client.MatchingFields{foreignBudgets: "true"}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing disruption budgets: %w", err)
	}
	return budgets.Items, nil
}

// HasOtherBudget reports whether a budget that the app may not make its own covers its pods. A second one would make every eviction fail.
func HasOtherBudget(a *render.App, budgets []policyv1.PodDisruptionBudget) bool {
	return slices.ContainsFunc(budgets, func(b policyv1.PodDisruptionBudget) bool {
		own := b.Name == a.Name && b.Annotations[settle.OwnerAnnotation] == Consent(a.Name, "PodDisruptionBudget", b.Name)
		return !own && a.SelectedBy(b.Spec.Selector)
	})
}

func indexBudget(obj client.Object) []string {
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && owner.Kind == "MyApp" {
		return nil
	}
	return []string{"true"}
}

func (c *controller) appsNearBudget(ctx context.Context, budget client.Object) []reconcile.Request {
	// One of ours that a restore left without an owner concerns its own app only.
	if indexBudget(budget) == nil || budget.GetAnnotations()[settle.OwnerAnnotation] == Consent(budget.GetName(), "PodDisruptionBudget", budget.GetName()) {
		return nil
	}
	return c.appsWhere(ctx, budget.GetNamespace(), func(*v1.MyApp) bool { return true })
}

const reasonRuleBroken = "RuleBroken"

// checkRules refuses an app that breaks a rule of its class, which may be nil. A way round
// a rule that is in use already is only a risk, and tolerated says that there is one.
func (r *run) checkRules(ctx context.Context, a *render.App, class *v1.AppClass) (tolerated bool, err error) {
	if err := a.Check(class); err != nil && !passesAfterItsWave(a.MyApp, class) {
		return false, settle.Stalled(reasonRuleBroken, "%w", err)
	}
	bypasses := a.Bypasses(class, a.Uses())
	if len(bypasses) == 0 {
		return false, nil
	}
	running, err := r.runningUses(ctx)
	if err != nil {
		return false, err
	}
	if refused := a.NewBypass(class, bypasses, running); refused != nil {
		return false, settle.Stalled(reasonRuleBroken, "%w", refused)
	}
	for _, bypass := range bypasses {
		r.risk("RuleBypassed", "%s; this is allowed only because it already runs", bypass)
	}
	return true, nil
}

// passesAfterItsWave reports whether the app keeps the rules with the class's newest settings.
// Rules hold at once and settings spread in waves, so one edit may add a rule and the setting that satisfies it.
func passesAfterItsWave(app *v1.MyApp, class *v1.AppClass) bool {
	if class == nil {
		return false
	}
	a, err := render.New(app, class.Spec.Settings)
	return err == nil && a.Check(class) == nil
}

// runningUses returns what the running release uses, or nil if nothing runs.
func (r *run) runningUses(ctx context.Context) (*render.Uses, error) {
	if current := r.recorded().Current; current != nil {
		v, err := r.renderAgain(*current)
		if v == nil {
			return nil, err
		}
		return new(v.app.Uses()), err
	}
	if r.live == nil {
		return nil, nil
	}
	ingresses, err := settle.Children[networkingv1.Ingress](ctx, r.pass)
	if err != nil {
		return nil, err
	}
	// One that is about to be adopted is not among the children yet.
	if first, _ := settle.Child[networkingv1.Ingress](ctx, r.pass, r.app.Name); first != nil {
		ingresses = append(ingresses, first)
	}
	uses := &render.Uses{Pod: &r.live.Spec.Template}
	for _, ingress := range ingresses {
		if name := ingress.Annotations[render.IngressClassAnnotation]; name != "" {
			uses.IngressClasses = append(uses.IngressClasses, name)
		}
	}
	return uses, nil
}
