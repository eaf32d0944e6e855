package sim

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can choose another
	os.Exit(m.Run())
}

// run is a pod on a node whose clock the test moves. The only configuration is called "there", with key "k".
type run struct {
	pod *corev1.Pod
	world
	last outcome
}

func newRun(spec corev1.PodSpec) *run {
	spec.RestartPolicy = cmp.Or(spec.RestartPolicy, corev1.RestartPolicyAlways)
	return &run{
		pod: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", Namespace: "ns"}, Spec: spec},
		world: world{
			now: time.Unix(1e9, 0), hostIP: "192.0.2.1", podIP: "198.18.0.1", clocks: clocks{},
			keys: func(_ source, name string) ([]string, bool) { return []string{"k"}, name == "there" },
		},
	}
}

// pass lets time go by, waking only when the pod asks for it.
func (r *run) pass(d time.Duration) {
	for end := r.now.Add(d); ; r.now = r.now.Add(r.last.after) {
		r.last = advance(r.pod, r.world)
		r.pod.Status = r.last.status
		if r.last.after == 0 || r.now.Add(r.last.after).After(end) {
			r.now = end
			return
		}
	}
}

func (r *run) ready() bool {
	return (&step{outcome: r.last}).condition(corev1.PodReady).Status == corev1.ConditionTrue
}

func (r *run) String() string {
	words := []string{string(r.pod.Status.Phase), fmt.Sprint("ready=", r.ready())}
	for _, c := range append(r.pod.Status.InitContainerStatuses, r.pod.Status.ContainerStatuses...) {
		if w := c.State.Waiting; w != nil {
			words = append(words, w.Reason)
		}
		if exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated); exit != nil {
			words = append(words, fmt.Sprintf("%s(%d)", exit.Reason, exit.ExitCode))
		}
	}
	for _, w := range r.last.warnings {
		words = append(words, "| "+w.message)
	}
	return strings.Join(words, " ")
}

func start(t *testing.T, spec string) *run {
	t.Helper()
	var parsed corev1.PodSpec
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &parsed); err != nil {
		t.Fatal(err)
	}
	r := newRun(parsed)
	r.pass(2 * time.Second)
	return r
}

func (r *run) want(t *testing.T, prefix string) {
	t.Helper()
	if !strings.HasPrefix(r.String(), prefix) {
		t.Errorf("got  %s\nwant %s", r, prefix)
	}
}

func TestPodsEndUpAsAKubeletReportsThem(t *testing.T) {
	const never, plain = "restartPolicy: Never, ", "containers: [{image: x}]"
	for spec, want := range map[string]string{
		plain: "Running ready=true",
		"containers: [{image: 'sim-crash:5000/x'}]":              "Running ready=true",
		"containers: [{image: 'x:sim-fail'}]":                    "Running ready=true",
		"containers: [{image: 'x:sim-root'}]":                    "Running ready=true",
		"containers: [{image: 'x:sim-unready'}]":                 "Running ready=false | Readiness probe failed",
		"containers: [{image: 'x:sim-pull-error'}]":              "Pending ready=false ImagePullBackOff",
		"containers: [{image: 'r:5000/x:sim-crash-2@sha256:a'}]": "Running ready=false CrashLoopBackOff Error(1)",
		"containers: [{image: 'x:sim-oom'}]":                     "Running ready=false CrashLoopBackOff OOMKilled(137)",

		never + plain: "Succeeded ready=false Completed(0)",
		never + "containers: [{image: 'x:sim-fail'}]":                           "Failed ready=false Error(1)",
		never + "containers: [{image: 'x:sim-slow'}]":                           "Running ready=true",
		never + "activeDeadlineSeconds: 1, containers: [{image: 'x:sim-slow'}]": "Failed ready=false Error(143)",
		"restartPolicy: OnFailure, containers: [{image: 'x:sim-fail'}]":         "Running ready=false CrashLoopBackOff Error(1)",
		never + "initContainers: [{name: s, restartPolicy: Always}], " + plain:  "Succeeded ready=false Completed(0) Completed(0)",
		"initContainers: [{name: i, image: 'x:sim-crash'}], " + plain:           "Pending ready=false CrashLoopBackOff Error(1) PodInitializing",
		"readinessGates: [{conditionType: lb}], " + plain:                       "Running ready=false",

		"securityContext: {runAsNonRoot: true}, containers: [{image: 'x:sim-root'}]":               "Pending ready=false CreateContainerConfigError | Error: container has runAsNonRoot and image will run as root",
		"securityContext: {runAsNonRoot: true, runAsUser: 1}, containers: [{image: 'x:sim-root'}]": "Running ready=true",
		"containers: [{envFrom: [{secretRef: {name: s}}]}]":                                        `Pending ready=false CreateContainerConfigError | Error: secret "s" not found`,
		"containers: [{envFrom: [{secretRef: {name: s, optional: true}}]}]":                        "Running ready=true",
		"containers: [{env: [{valueFrom: {configMapKeyRef: {name: there, key: other}}}]}]":         "Pending ready=false CreateContainerConfigError | Error: couldn't find key other in ConfigMap ns/there",
		"volumes: [{name: v, configMap: {name: c}}], " + plain:                                     `Pending ready=false ContainerCreating | MountVolume.SetUp failed for volume "v" : configmap "c" not found`,
	} {
		t.Run(spec, func(t *testing.T) { start(t, spec).want(t, want) })
	}
}

func TestACrashingPodRestartsQuicklyAndThenBacksOff(t *testing.T) {
	r := start(t, "containers: [{image: 'x:sim-crash'}]")
	if n := r.pod.Status.ContainerStatuses[0].RestartCount; n < 3 {
		t.Errorf("%d restarts after 2s", n)
	}
	if r.pass(time.Hour); r.pod.Status.ContainerStatuses[0].RestartCount > 25 {
		t.Errorf("%d restarts after an hour", r.pod.Status.ContainerStatuses[0].RestartCount)
	}
	r.pod.Spec.Containers[0].Image = "x:mended"
	r.pass(0)
	r.want(t, "Running ready=true")
}

func TestASlowPodExitsWhenAnnotated(t *testing.T) {
	r := start(t, "restartPolicy: Never, containers: [{image: 'x:sim-slow'}]")
	r.pod.Annotations = map[string]string{exitAnnotation: "soon"}
	r.pass(time.Hour)
	r.want(t, "Running ready=true | settle.dev/sim-exit is")
	r.pod.Annotations[exitAnnotation] = "7"
	r.pass(0)
	r.want(t, "Failed ready=false Error(7)")
}

func TestARunningPodOutlivesItsConfiguration(t *testing.T) {
	r := start(t, "volumes: [{secret: {secretName: there}}], containers: [{envFrom: [{secretRef: {name: there}}]}]")
	r.keys = func(source, string) ([]string, bool) { return nil, false }
	r.pass(time.Minute)
	r.want(t, "Running ready=true")
}

func TestAnyPodFollowsTheLifecycle(t *testing.T) {
	containers := func(t *rapid.T, prefix string, least int) (all []corev1.Container) {
		for i := range rapid.IntRange(least, 2).Draw(t, prefix) {
			tag := rapid.SampledFrom([]behaviour{"1", "2", pullError, crash, oom, unready, fail, slow}).Draw(t, "tag")
			all = append(all, corev1.Container{Name: fmt.Sprint(prefix, i), Image: "x:" + string(tag)})
		}
		return all
	}
	order := map[corev1.PodPhase]int{corev1.PodPending: 1, corev1.PodRunning: 2, corev1.PodSucceeded: 3, corev1.PodFailed: 3}
	rapid.Check(t, func(t *rapid.T) {
		r := newRun(corev1.PodSpec{
			InitContainers: containers(t, "init", 0), Containers: containers(t, "main", 1),
			RestartPolicy: rapid.SampledFrom([]corev1.RestartPolicy{"Always", "OnFailure", "Never"}).Draw(t, "policy"),
		})
		for range 5 {
			before := r.pod.Status
			r.pass(time.Duration(rapid.IntRange(0, 3000).Draw(t, "ms")) * time.Millisecond)
			if rapid.IntRange(0, 3).Draw(t, "restart the cluster") == 0 {
				clear(r.clocks)
			}
			r.pass(0)
			switch now := r.pod.Status; {
			case order[now.Phase] < order[before.Phase], finished(before.Phase) && now.Phase != before.Phase:
				t.Fatalf("went from %s to %s", before.Phase, now.Phase)
			case r.ready() && now.Phase != corev1.PodRunning:
				t.Fatalf("ready while %s", now.Phase)
			case len(before.ContainerStatuses) > 0 && now.ContainerStatuses[0].RestartCount < before.ContainerStatuses[0].RestartCount:
				t.Fatal("the restart count fell")
			case !equality.Semantic.DeepEqual(now, advance(r.pod, r.world).status):
				t.Fatalf("a second look would write again: %s", r)
			}
		}
		r.pod.DeletionTimestamp = &metav1.Time{Time: r.now}
		if r.pass(0); !finished(r.pod.Status.Phase) || r.ready() {
			t.Fatalf("after deletion: %s", r)
		}
	})
}
