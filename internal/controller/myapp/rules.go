package myapp

import (
	"context"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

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
