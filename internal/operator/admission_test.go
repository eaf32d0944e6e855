package operator_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/operator"
	"github.com/settle-k8s/settle/internal/webhook"
)

func TestPodsAreHeldToTheirNamespacesClass(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	old := newPod("old", badImage)
	r.Create(old)
	r.start()
	r.installWebhooks()

	must(t, r.try(newPod("p", goodImage)))
	for want, spoil := range map[string]func(*corev1.Pod){
		"spec.containers[0].image: elsewhere.example.com/app:1 is not from": func(p *corev1.Pod) { p.Spec.Containers[0].Image = badImage },
		"spec.containers[0].resources.requests.cpu":                         func(p *corev1.Pod) { p.Spec.Containers[0].Resources.Requests = nil },
		"spec.initContainers[0].image":                                      func(p *corev1.Pod) { p.Spec.InitContainers = []corev1.Container{newContainer("i", "busybox")} },
		"spec.initContainers[0].resources.limits.memory":                    func(p *corev1.Pod) { p.Spec.InitContainers = []corev1.Container{{Name: "i", Image: goodImage}} },
		"spec.volumes[0].image.reference": func(p *corev1.Pod) {
			p.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{Image: &corev1.ImageVolumeSource{Reference: badImage}}}}
		},
		"restored-pods.settle.dev": func(p *corev1.Pod) {
			p.Labels, p.Spec.Containers[0].Image = map[string]string{"velero.io/restore-name": "forged"}, badImage
		},
	} {
		pod := newPod("p", goodImage)
		spoil(pod)
		must(t, refusal(r.try(pod), want))
	}

	// A pod from before the rules can be debugged and mended, but not made worse.
	patch := func(subresource, body string) error {
		patch := client.RawPatch("application/strategic-merge-patch+json", []byte(body))
		if subresource == "" {
			return r.Client.Patch(t.Context(), old, patch)
		}
		return r.Client.SubResource(subresource).Patch(t.Context(), old, patch)
	}
	debug := func(image string) string {
		return `{"spec":{"ephemeralContainers":[{"name":"debug","image":"` + image + `"}]}}`
	}
	setImage := func(image string) string { return `{"spec":{"containers":[{"name":"main","image":"` + image + `"}]}}` }
	must(t, refusal(patch("ephemeralcontainers", debug(badImage)), "spec.ephemeralContainers[0].image"))
	must(t, patch("ephemeralcontainers", debug(goodImage)))
	must(t, refusal(patch("", setImage(badImage+"1")), "spec.containers[0].image"))
	must(t, patch("", setImage(goodImage)))

	namespace := &corev1.Namespace{ObjectMeta: named(r.Namespace)}
	trial := &appsv1.AppClass{ObjectMeta: named(r.Namespace), Spec: appsv1.AppClassSpec{Rules: &appsv1.Rules{
		Warn: []string{"registries"}, Registries: []string{"registry.example.com"}, RequiredRequests: []corev1.ResourceName{corev1.ResourceCPU},
	}}}
	r.Create(trial)
	defer r.Delete(trial)
	r.Edit(namespace, func() {
		namespace.Labels[webhook.EnforceLabel], namespace.Labels["settle.dev/class"] = trial.Name, trial.Name
	})
	expectWarnings(t, r, newPod("p", badImage), "not enforced: spec.containers[0].image")
	expectWarnings(t, r, &appsv1.MyApp{ObjectMeta: named("web"), Spec: appsv1.MyAppSpec{Image: badImage}}, "not enforced: spec.image")
	must(t, refusal(r.try(&corev1.Pod{ObjectMeta: named("p"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: badImage}}}}), "requiredRequests"))

	r.Edit(namespace, func() { namespace.Labels[webhook.EnforceLabel] = "typo" })
	expectWarnings(t, r, newPod("p", badImage), "typo matches no AppClass")
	r.Edit(namespace, func() { delete(namespace.Labels, webhook.EnforceLabel) })
	expectWarnings(t, r, newPod("p", badImage))
}

type warnings []string

func (w *warnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	*w = append(*w, text)
}

// expectWarnings checks that obj is admitted with one warning for each text, in order.
func expectWarnings(t *testing.T, r *rig, obj client.Object, want ...string) {
	t.Helper()
	var got warnings
	restConfig := rest.CopyConfig(r.Config)
	restConfig.WarningHandlerWithContext = &got
	c, err := client.New(restConfig, client.Options{Scheme: operator.NewScheme(), Mapper: r.Client.RESTMapper()})
	must(t, err)
	obj.SetNamespace(r.Namespace)
	must(t, c.Create(t.Context(), obj, client.DryRunAll))
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got the warnings %q, want %q", got, want)
	}
}

func TestAnAppIsWarnedAboutAndNeverRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	r.installWebhooks()
	r.Create(&corev1.ConfigMap{ObjectMeta: named("there")})
	for _, tc := range []struct {
		spec appsv1.MyAppSpec
		want []string
	}{
		{appsv1.MyAppSpec{Image: goodImage, ClassName: className, Mounts: []appsv1.Mount{{Path: "/a", ConfigMap: "there"}}}, nil},
		{appsv1.MyAppSpec{Image: "app:latest@sha256:" + strings.Repeat("0", 64)}, nil},
		{appsv1.MyAppSpec{Image: "localhost:5000/app"}, []string{"spec.image"}},
		{appsv1.MyAppSpec{Image: "app:latest", Replicas: new(int32(1))}, []string{":latest", "spec.replicas"}},
		{appsv1.MyAppSpec{Image: badImage, ClassName: className}, []string{"rules.registries of AppClass company"}},
		{appsv1.MyAppSpec{Image: goodImage, ClassName: "typo"}, []string{"AppClass typo does not exist"}},
		{
			appsv1.MyAppSpec{
				Image: goodImage, ServiceAccount: &appsv1.ServiceAccount{Name: "robot"},
				Mounts:  []appsv1.Mount{{Path: "/a", Secret: "keys"}, {Path: "/b", Claim: "data"}},
				EnvFrom: []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "extra"}, Optional: new(true)}}},
			},
			[]string{"ServiceAccount robot", "Secret keys", "PersistentVolumeClaim data"},
		},
	} {
		expectWarnings(t, r, &appsv1.MyApp{ObjectMeta: named("web"), Spec: tc.spec}, tc.want...)
	}
}

func TestADeadWebhookBlocksNoRepair(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	pod, app := newPod("stuck", goodImage), &appsv1.MyApp{ObjectMeta: named("web"), Spec: appsv1.MyAppSpec{Image: goodImage}}
	pod.Finalizers = []string{"example.com/stuck"}
	r.Create(pod)
	hooks := r.installWebhooks()
	must(t, refusal(r.try(newPod("new", goodImage)), "failed calling webhook"))

	r.Create(app)
	r.Edit(app, func() { app.Spec.Replicas = new(int32(3)) })
	r.Delete(app)
	r.Edit(pod, func() { pod.Labels = map[string]string{"debug": "true"} })
	r.Delete(pod)
	r.Edit(pod, func() { pod.Finalizers = nil })
	r.WaitGone(pod)
	restored := newPod("restored", goodImage)
	restored.Labels = map[string]string{"velero.io/restore-name": "monday"}
	must(t, r.try(restored))

	// Even if someone opts them in, the namespaces that a repair needs are not checked.
	must(t, client.IgnoreAlreadyExists(r.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: named("settle-system")})))
	other := cluster.Namespace(t)
	for _, name := range []string{"kube-system", "settle-system", other.Namespace} {
		namespace, account := &corev1.Namespace{ObjectMeta: named(name)}, &corev1.ServiceAccount{}
		r.Edit(namespace, func() { namespace.Labels[webhook.EnforceLabel], namespace.Labels["test"] = className, r.Namespace })
		account.Namespace = name
		r.Get("default", account)
	}
	r.Edit(hooks, func() { hooks.Webhooks[0].NamespaceSelector.MatchLabels = map[string]string{"test": r.Namespace} })
	tryIn := func(name string) error {
		pod := newPod("new", badImage)
		pod.Namespace = name
		return r.Client.Create(t.Context(), pod, client.DryRunAll)
	}
	r.Eventually(func() error { return refusal(tryIn(other.Namespace), "failed calling webhook") })
	must(t, errors.Join(tryIn("kube-system"), tryIn("settle-system")))
}

func TestTheShippedWebhooksFailOpen(t *testing.T) {
	for _, hook := range config.Webhooks().Webhooks {
		if *hook.FailurePolicy != "Ignore" {
			t.Errorf("%s has failurePolicy %s", hook.Name, *hook.FailurePolicy)
		}
	}
}

// A refusal inside an AdmissionReview would override failurePolicy: Ignore.
func TestAWebhookThatCannotDecideLeavesItToTheFailurePolicy(t *testing.T) {
	t.Parallel()
	restConfig := rest.CopyConfig(cluster.Namespace(t).Config)
	restConfig.Impersonate.UserName = "nobody"
	forbidden, err := client.New(restConfig, client.Options{Scheme: operator.NewScheme()})
	must(t, err)
	for path, handler := range webhook.Handlers(forbidden, forbidden) {
		req := httptest.NewRequest(http.MethodPost, path, strings.NewReader(`{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"namespace":"default","object":{}}}`))
		req.Header.Set("Content-Type", "application/json")
		reply := httptest.NewRecorder()
		if handler.ServeHTTP(reply, req); reply.Code != http.StatusServiceUnavailable || !strings.Contains(reply.Body.String(), "forbidden") {
			t.Errorf("%s: got %d %s", path, reply.Code, reply.Body)
		}
	}
}
