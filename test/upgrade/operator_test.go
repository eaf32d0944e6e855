//go:build e2e

package upgrade

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/needs"
	"github.com/settle-k8s/settle/settletest"
)

func TestAnUpgradeOfTheOperatorRestartsNoPod(t *testing.T) {
	t.Parallel()
	log.SetLogger(logr.Discard())
	release := releaseTree(t)
	oldOperator, newOperator := buildOperator(t, release), buildOperator(t, needs.Root())
	cluster := settletest.New(settletest.Options{CRDPaths: []string{filepath.Join(release, "config/crd"), "testdata/podmonitors.yaml"}})
	t.Cleanup(func() { must(t, cluster.Stop()) })
	env := cluster.Namespace(t)

	stop := startOperator(t, env, oldOperator)
	paths := []string{"testdata/fixes.yaml"}
	for _, example := range []string{"shop", "company", "podset", "redis"} {
		paths = append(paths, filepath.Join(release, "examples", example))
	}
	parents := bringUp(t, env, paths...)

	// An upgrade applies the CRDs first, while the old operator still runs.
	must(t, apply.InstallCRDs(t.Context(), env.Config, config.CRDs()...))
	stop()
	before := workloads(t, env)
	for _, kind := range []string{"Pod", "Deployment", "StatefulSet", "CronJob", "Job", "Service"} {
		if !slices.ContainsFunc(before, func(w workload) bool { return w.Kind == kind }) {
			t.Fatalf("the release made no %s", kind)
		}
	}

	// The new operator has no reason to write to a parent, so a changed message has to show that it has reconciled each.
	const unseen = "the new operator has not seen this"
	for _, parent := range parents {
		setReadyMessage(t, env, parent, unseen)
	}
	startOperator(t, env, newOperator)
	for _, parent := range parents {
		env.WaitUntil(parent, "be reconciled by the new operator", func() bool { return !strings.Contains(fmt.Sprint(parent.Object["status"]), unseen) })
		awaitReady(env, parent)
	}
	if diff := cmp.Diff(before, workloads(t, env)); diff != "" {
		t.Errorf("the upgrade changed workloads (-before +after):\n%s", diff)
	}
	t.Logf("%d parents and %d objects were compared", len(parents), len(before))
	checkFixes(t, env)
}

// Helm upgrades no CRDs, so the API server may drop the newer fields of a status.
func TestTheOperatorWorksWithTheCRDsOfTheRelease(t *testing.T) {
	t.Parallel()
	release := releaseTree(t)
	cluster := settletest.New(settletest.Options{CRDPaths: []string{filepath.Join(release, "config/crd")}})
	t.Cleanup(func() { must(t, cluster.Stop()) })
	env := cluster.Namespace(t)
	startOperator(t, env, buildOperator(t, needs.Root()))
	bringUp(t, env, filepath.Join(release, "examples/company"))
}

// bringUp creates the objects in some files, and returns those of our kinds once they are ready.
func bringUp(t *testing.T, env *settletest.Env, paths ...string) (parents []*unstructured.Unstructured) {
	objects, err := manifest.Reader{}.Read(paths...)
	must(t, err)
	for _, o := range objects {
		obj := o.Desired()
		if env.Create(obj); obj.GetAPIVersion() != "v1" {
			parents = append(parents, obj)
		}
	}
	for _, parent := range parents {
		awaitReady(env, parent)
	}
	return parents
}

func buildOperator(t *testing.T, tree string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "settle-operator")
	run(t, tree, "go", "build", "-ldflags=-s -w", "-o", program, "./cmd/settle-operator")
	return program
}

// startOperator runs an operator until the test ends or stop is called. Its log is shown if the test fails.
func startOperator(t *testing.T, env *settletest.Env, program string) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cmd := exec.CommandContext(ctx, program, "--kubeconfig", env.Kubeconfig, "--operator-namespace", env.Namespace, "--controllers=myapp,podset,redisfailover")
	var output strings.Builder
	cmd.Stderr, cmd.WaitDelay = &output, time.Minute
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	stop = sync.OnceFunc(func() {
		cancel()
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 0 {
			t.Errorf("%s failed: %v", program, err)
		}
	})
	must(t, cmd.Start())
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Logf("the end of the log of %s:\n%s", program, output.String()[max(0, output.Len()-8000):])
		}
	})
	return stop
}

func awaitReady(env *settletest.Env, parent *unstructured.Unstructured) {
	if parent.GetKind() == "RedisFailover" {
		// On simulated nodes no Redis runs, and this is the condition once all pods are ready.
		env.WaitCondition(parent, "Ready", metav1.ConditionFalse, "Simulated")
	} else {
		env.WaitReady(parent)
	}
}

func setReadyMessage(t *testing.T, env *settletest.Env, parent *unstructured.Unstructured, message string) {
	t.Helper()
	env.Get(parent.GetName(), parent)
	conditions, _, err := unstructured.NestedSlice(parent.Object, "status", "conditions")
	must(t, err)
	ready := slices.IndexFunc(conditions, func(c any) bool { return c.(map[string]any)["type"] == "Ready" })
	patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/status/conditions/%d/message", "value": %q}]`, ready, message)
	must(t, env.Client.Status().Patch(t.Context(), parent, client.RawPatch(types.JSONPatchType, patch)))
}

// workload is what an upgrade must leave as it is. Labels and annotations outside a pod template may change.
type workload struct {
	Kind, Name string
	UID        types.UID
	Deleting   bool
	Template   *corev1.PodTemplateSpec
}

func workloads(t *testing.T, env *settletest.Env) (all []workload) {
	t.Helper()
	for _, list := range []client.ObjectList{
		&appsv1.DeploymentList{}, &appsv1.ReplicaSetList{}, &appsv1.StatefulSetList{}, &batchv1.CronJobList{}, &batchv1.JobList{},
		&corev1.PodList{}, &corev1.ServiceList{}, &corev1.PersistentVolumeClaimList{},
	} {
		must(t, env.Client.List(t.Context(), list, client.InNamespace(env.Namespace)))
		must(t, meta.EachListItem(list, func(item runtime.Object) error {
			obj := item.(client.Object)
			kind, err := env.Client.GroupVersionKindFor(obj)
			all = append(all, workload{kind.Kind, obj.GetName(), obj.GetUID(), obj.GetDeletionTimestamp() != nil, podTemplate(obj)})
			return err
		}))
	}
	return all
}

func podTemplate(obj client.Object) *corev1.PodTemplateSpec {
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		return &obj.Spec.Template
	case *appsv1.StatefulSet:
		return &obj.Spec.Template
	case *batchv1.CronJob:
		return &obj.Spec.JobTemplate.Spec.Template
	}
	return nil
}
