package renderer

import (
	"flag"
	"maps"
	"os"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// operator is a release whose renderer has made this many fixes, each of which adds a label.
func operator(fixes int, image string) (Version, func(stored *Stamp) (*corev1.PodTemplateSpec, Stamp)) {
	var history History[string]
	newest := &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"image": image}}}
	for _, fix := range []string{"a", "b", "c", "d"}[:fixes] {
		newest.Labels[fix] = "fixed"
		history = append(history, func(_ string, t *corev1.PodTemplateSpec) { delete(t.Labels, fix) })
	}
	return history.Newest(), func(stored *Stamp) (*corev1.PodTemplateSpec, Stamp) {
		template := newest.DeepCopy()
		return template, history.Apply(stored, image, template)
	}
}

func TestOnlyAnEditChangesTheTemplateAndThenItGetsEveryFix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fixes, image := 0, "1"
		_, render := operator(fixes, image)
		first, _ := render(nil)
		parent, workload := &corev1.ConfigMap{}, &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Template: *first}}
		running := workload.Spec.Template.Labels
		reconcile := func(edited bool) {
			_, render := operator(fixes, image)
			newest, _ := render(nil)
			template, chosen := render(Stored(parent, "app", workload))
			stamp, labels := chosen.String(), template.Labels
			if edited && !maps.Equal(labels, newest.Labels) || !edited && !maps.Equal(labels, running) {
				t.Fatalf("the pods had %v and get %v", running, labels)
			}
			running, parent.Annotations = labels, map[string]string{Annotation + "-app": stamp}
			workload = &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{Annotation: stamp}}}
		}
		fixes = rapid.IntRange(0, 2).Draw(t, "fixes at the first upgrade")
		reconcile(false)
		t.Repeat(map[string]func(*rapid.T){
			"upgrade":                   func(*rapid.T) { fixes = min(fixes+1, 4); reconcile(false) },
			"edit":                      func(*rapid.T) { image += "1"; reconcile(true) },
			"restore the parent first":  func(*rapid.T) { workload = nil; reconcile(false) },
			"replace the parent's copy": func(*rapid.T) { parent.Annotations = nil; reconcile(false) },
			"spoil the stamp":           func(*rapid.T) { workload.Annotations[Annotation] = "-1/x"; reconcile(false) },
		})
	})
}

func TestANewWorkloadAndOneFromALaterReleaseGetTheNewestVersion(t *testing.T) {
	newest, render := operator(2, "1")
	for _, stored := range []*Stamp{Stored[appsv1.Deployment](&corev1.ConfigMap{}, "app", nil), Parse("7/abc")} {
		if _, got := render(stored); got.Version != newest {
			t.Errorf("%v gives version %d", stored, got.Version)
		}
	}
}

// If a digest changed, every workload of an older version would be restarted.
func TestTheDigestIsAStoredFormat(t *testing.T) {
	template := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app"}}}}
	// This is the start of the SHA-256 of {"spec":{"containers":[{"name":"app"}]}}.
	if got, want := (Stamp{2, Digest(template)}).String(), "2/d7f111b96ea33930"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
