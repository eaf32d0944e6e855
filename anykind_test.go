package settle_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

const (
	kindsRecord = "kinds.settle.dev/widget"
	anAccount   = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}`
	aRoute      = `{apiVersion: test.settle.dev/v1, kind: Route, metadata: {name: r}, spec: {redirect: here}}`
)

// runAnyKind applies the objects in a Widget's value, one on each line.
func runAnyKind(env *settletest.Env, opts ...settletest.RunOption) *settletest.Controller {
	filtered := settletest.WithManager(func(o *manager.Options) { o.Cache = settle.CacheOptions(settle.AnyKind()) })
	return env.Run(func(mgr manager.Manager) error {
		return settle.For(mgr, &Widget{}).OwnsAnywhere(settle.AnyKind()).Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			var objects []*unstructured.Unstructured
			for line := range strings.Lines(w.Spec.Value) {
				objects = append(objects, fromYAML(line))
			}
			return pass.Apply(ctx, settle.Anywhere(settle.Objects(objects...)))
		})
	}, append(opts, filtered)...)
}

func TestGuarantee17AKindThatHasGoneIsPrunedAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	aRole := fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}}`, env.Namespace)
	ctl, w := runAnyKind(env), widget("w", strings.Join([]string{anAccount, aRoute, aRole}, "\n"))
	env.Create(w)
	env.WaitReady(w)
	equal(t, "record", "ClusterRole.rbac.authorization.k8s.io,Route.test.settle.dev,ServiceAccount", w.Annotations[kindsRecord])
	route, account, role := fromYAML(aRoute), &corev1.ServiceAccount{}, &rbacv1.ClusterRole{}
	env.Edit(route, func() { route.Object["spec"] = map[string]any{"redirect": "drift"} })
	env.WaitUntil(route, "be repaired", func() bool { return fmt.Sprint(route.Object["spec"]) == "map[redirect:here]" })

	env.Get("a", account)
	set(env, w, aRoute+"\n"+aRole)
	env.WaitGone(account)
	ctl.Stop()
	set(env, w, aRole)
	ctl = runAnyKind(env)
	env.WaitReady(w)
	env.WaitGone(route)
	equal(t, "record", "ClusterRole.rbac.authorization.k8s.io", w.Annotations[kindsRecord])

	env.Get(env.Namespace, role)
	ctl.Stop()
	env.Delete(w)
	runAnyKind(env)
	env.WaitGone(w)
	env.WaitGone(role)
}

func TestGuarantee17AKindIsRecordedBeforeItsFirstChildIsMade(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var crashed atomic.Bool
	// The writes are the finalizer, the record and the child.
	ctl, w, account := runAnyKind(env, crashAt(3, true, &crashed)), widget("w", anAccount), &corev1.ServiceAccount{}
	env.Create(w)
	env.Get("a", account)
	ctl.Stop()
	set(env, w, "")
	runAnyKind(env)
	env.WaitReady(w)
	env.WaitGone(account)
	equal(t, "annotations", nil, w.Annotations)
}

func TestGuarantee17AChildOutlastsAChangeOfItsAPIVersionAndAMistypedKind(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	autoscaler := func(version, kind string) string {
		return fmt.Sprintf(`{apiVersion: autoscaling/%s, kind: %s, metadata: {name: h}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}}}`, version, kind)
	}
	ctl, w := runAnyKind(env), widget("w", autoscaler("v1", "HorizontalPodAutoscaler"))
	env.Create(w)
	env.WaitReady(w)
	set(env, w, autoscaler("v2", "HorizontalAutoscaler"))
	env.WaitCondition(w, settle.ConditionReady, "False", settle.ReasonMissingCRD)
	set(env, w, autoscaler("v1", "HorizontalPodAutoscaler")+"\n"+autoscaler("v2", "HorizontalPodAutoscaler"))
	contains(t, env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonInvalidChild).Message, "twice")
	set(env, w, autoscaler("v2", "HorizontalPodAutoscaler"))
	env.WaitReady(w)
	equal(t, "deletes", 0, ctl.Settle().Count("delete", ""))
	equal(t, "record", "HorizontalPodAutoscaler.autoscaling", w.Annotations[kindsRecord])

	set(env, w, anAccount)
	env.WaitGone(&autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: named("h")})
	env.WaitReady(w)
}

func TestGuarantee17ObjectsOfRunTimeKindsCanBeRead(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	runWith(env, func(b *settle.Builder[*Widget]) { b.Owns(settle.AnyKind()) }, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		source, err := settle.GetUnstructured(ctx, pass, schema.FromAPIVersionAndKind(testGroup.String(), w.Spec.Value), client.ObjectKey{Name: "source"})
		if err != nil {
			return err
		}
		if err := pass.Apply(ctx, configMap("typed", fmt.Sprint(source.Object["spec"])), settle.Object(fromYAML(anAccount))); err != nil {
			return err
		}
		w.Status.Note = ""
		for kind, name := range map[string]string{"ConfigMap": "typed", "ServiceAccount": "a", "Secret": "none"} {
			child, err := settle.ChildUnstructured(ctx, pass, corev1.SchemeGroupVersion.WithKind(kind), client.ObjectKey{Name: name})
			if err != nil || (child == nil) != (name == "none") || child != nil && child.GetKind() != kind {
				return settle.Stalled("Wrong", "%s %s reads as %v, %v", kind, name, child, err)
			}
		}
		return nil
	})
	w, source := widget("w", "Route"), custom("Route", "source", "{redirect: one}")
	env.Create(w)
	env.WaitCondition(w, settle.ConditionReady, "False", "RouteNotFound")
	env.Create(source)
	env.WaitReady(w)
	env.Edit(source, func() { source.Object["spec"] = map[string]any{"redirect": "two"} })
	holdsValue(env, "typed", "map[redirect:two]")

	set(env, w, "Database")
	env.WaitCondition(w, settle.ConditionReady, "False", "DatabaseNotFound")
	set(env, w, "")
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonInvalidReference)
}

func TestGuarantee17AChildIsPrunedAlthoughItsVersionIsNoLongerServed(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	gizmos, group := crd("Gizmo"), env.Namespace+".example.com"
	gizmos.Name, gizmos.Spec.Group, gizmos.Spec.Versions[0].Subresources = "gizmos."+group, group, nil
	gizmo := func(version string) string {
		return fmt.Sprintf(`{apiVersion: %s/%s, kind: Gizmo, metadata: {name: g}}`, group, version)
	}
	env.Create(gizmos)
	runAnyKind(env)
	w := widget("w", gizmo("v1"))
	env.Create(w)
	env.WaitReady(w)
	env.Edit(gizmos, func() {
		old, next := gizmos.Spec.Versions[0], gizmos.Spec.Versions[0]
		old.Served, old.Storage, next.Name = false, false, "v2"
		gizmos.Spec.Versions = append(gizmos.Spec.Versions[:0], old, next)
	})
	env.Get("g", fromYAML(gizmo("v2")))
	set(env, w, "")
	env.WaitGone(fromYAML(gizmo("v2")))
}

func TestGuarantee17AControllerWithRightsInOneNamespaceCanDeleteAParent(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	onlyHere := settletest.WithTransport(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.URL.Path == "/api/v1/serviceaccounts" {
				r = r.Clone(r.Context())
				r.Header.Set("Impersonate-User", "nobody")
			}
			return next.RoundTrip(r)
		})
	})
	ctl, w := runAnyKind(env, onlyHere), widget("w", anAccount)
	env.Create(w)
	env.WaitReady(w)
	env.Delete(w)
	env.WaitGone(w)
	if !slices.Contains(ctl.Requests(), settletest.Request{Verb: "list", Resource: "serviceaccounts", Code: http.StatusForbidden}) {
		t.Error("no list was forbidden")
	}
}
