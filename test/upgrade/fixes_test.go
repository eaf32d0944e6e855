//go:build e2e

package upgrade

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/settletest"
)

// checkFixes checks that the apps of testdata/fixes.yaml get today's pod templates with their next rollout, and no sooner.
func checkFixes(t *testing.T, env *settletest.Env) {
	for name, isFixed := range map[string]func(corev1.PodSpec) bool{
		"single-writer": func(pod corev1.PodSpec) bool { return pod.Affinity == nil },
		"scraped": func(pod corev1.PodSpec) bool {
			return len(pod.TopologySpreadConstraints) == 1 && pod.Containers[0].Ports[0].Name == "metrics-8080"
		},
	} {
		app := &unstructured.Unstructured{}
		app.SetAPIVersion("apps.settle.dev/v1")
		app.SetKind("MyApp")
		env.Get(name, app)
		for _, step := range []struct {
			spec  string
			fixed bool
		}{{`{"disruption": {"maxUnavailable": 2}}`, false}, {`{"image": "next:2"}`, true}} {
			must(t, env.Client.Patch(t.Context(), app, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": %s}`, step.spec))))
			env.WaitReady(app)
			var d appsv1.Deployment
			if env.Get(name, &d); isFixed(d.Spec.Template.Spec) != step.fixed {
				t.Errorf("%s after %s: want the fixes to be there: %v, in %+v", name, step.spec, step.fixed, d.Spec.Template.Spec)
			}
		}
		if name == "scraped" {
			env.WaitCondition(app, "AtRisk", metav1.ConditionTrue, "RuleBypassed")
		}
	}
}
