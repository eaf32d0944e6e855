package settle_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	batchv1ac "k8s.io/client-go/applyconfigurations/batch/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle"
)

// mgr stands for the program's manager. Widget is a kind with the field spec.value.
var mgr manager.Manager

func ExampleFor() {
	err := settle.For(mgr, &Widget{}).
		Owns(&corev1.ConfigMap{}).
		Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			return pass.Apply(ctx, corev1ac.ConfigMap(w.Name, w.Namespace).WithData(map[string]string{"value": w.Spec.Value}))
		})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleGet() {
	err := settle.For(mgr, &Widget{}).Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		settings, err := settle.Get[corev1.ConfigMap](ctx, pass, w.Spec.Value)
		if err != nil {
			return err // If it is missing, the Widget says so, and is reconciled when it appears.
		}
		w.Status.Note = settings.Data["greeting"]
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleList() {
	err := settle.For(mgr, &Widget{}).Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		nodes, err := settle.List[corev1.Node](ctx, pass, client.MatchingLabels{"pool": w.Spec.Value})
		if err != nil {
			return err
		}
		w.Status.Note = fmt.Sprintf("The pool has %d nodes.", len(nodes))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleAfter() {
	err := settle.For(mgr, &Widget{}).
		Owns(&appsv1.Deployment{}).
		Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			backend := deployment(w.Name+"-backend", container("backend:"+w.Spec.Value))
			frontend := deployment(w.Name+"-frontend", container("frontend:"+w.Spec.Value))
			// The frontend gets a new version only when the backend runs it.
			return pass.Apply(ctx, backend, settle.After(frontend, backend))
		})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleOnce() {
	err := settle.For(mgr, &Widget{}).
		Owns(&corev1.Secret{}, &batchv1.Job{}).
		Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			password := corev1ac.Secret(w.Name, w.Namespace).WithStringData(map[string]string{"password": rand.Text()})
			seed := batchv1ac.Job(w.Name, w.Namespace).WithSpec(batchv1ac.JobSpec().WithTemplate(corev1ac.PodTemplateSpec().
				WithSpec(corev1ac.PodSpec().WithRestartPolicy(corev1.RestartPolicyNever).WithContainers(container("seed:1")))))
			return pass.Apply(ctx, settle.Keep(settle.Once(password)), settle.Once(seed))
		})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleAnywhere() {
	err := settle.For(mgr, &Widget{}).
		OwnsAnywhere(&corev1.ConfigMap{}).
		Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			dashboard := corev1ac.ConfigMap(w.Namespace+"."+w.Name, "monitoring").WithData(map[string]string{"title": w.Spec.Value})
			return pass.Apply(ctx, settle.Anywhere(dashboard))
		})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleAnyKind() {
	err := settle.For(mgr, &Widget{}).
		Owns(settle.AnyKind()).
		Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			child := &unstructured.Unstructured{}
			if err := yaml.Unmarshal([]byte(w.Spec.Value), child); err != nil {
				return settle.Stalled("InvalidManifest", "spec.value is not an object: %v", err)
			}
			return pass.Apply(ctx, settle.Object(child))
		})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleExternal() {
	// Each Widget has a volume in a service that assigns the IDs. A Secret holds the account.
	var connect func(token []byte) settle.Calls[volume]
	volumes := &settle.External[*Widget, volume]{
		Name:       "volume",
		ID:         func(w *Widget) string { return w.Namespace + "/" + w.Name },
		AssignedID: func(have volume) string { return have.id },
		Same:       func(have, want volume) bool { return have.size == want.size },
		Connect: func(ctx context.Context, pass *settle.Pass, _ *Widget) (settle.Calls[volume], error) {
			secret, err := settle.Get[corev1.Secret](ctx, pass, "account")
			if err != nil {
				return settle.Calls[volume]{}, err
			}
			return connect(secret.Data["token"]), nil
		},
	}
	err := settle.For(mgr, &Widget{}).
		Manages(volumes).
		Run(func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			_, err := volumes.Sync(ctx, pass, volume{name: volumes.ID(w), size: w.Spec.Value})
			return err
		})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleIsStalled() {
	err := fmt.Errorf("choosing a size: %w", settle.Stalled("TooLarge", "spec.value is above %d", 100))
	fmt.Println(settle.IsStalled(err), settle.IsWaiting(err))
	// Output: true false
}

func ExampleConsent() {
	widgets := schema.GroupKind{Group: "example.com", Kind: "Widget"}
	fmt.Println(settle.Consent(widgets, "blue", "Deployment", "web"))
	fmt.Println(settle.Consent(widgets, "team-a/blue", "ClusterRole", "reader"))
	// Output:
	// Widget.example.com/blue owns Deployment/web
	// Widget.example.com/team-a/blue owns ClusterRole/reader
}
