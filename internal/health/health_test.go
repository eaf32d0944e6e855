package health

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle-k8s/settle/internal/manifest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can choose another
	os.Exit(m.Run())
}

func judge(t *testing.T, ruleFiles ...string) Judge {
	t.Helper()
	rules, err := LoadRules(ruleFiles...)
	if err != nil {
		t.Fatal(err)
	}
	return Judge{Rules: rules, BindsLate: func(class string) bool { return class == "late" }}
}

// object takes the fields of a flow map, and by default is a Thing.
func object(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	objects, err := manifest.Parse("test", []byte("--- {<<: {apiVersion: example.com/v1, kind: Thing}, "+fields+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0].Unstructured
}

func TestConditionsOfAnyKind(t *testing.T) {
	const ready = `{type: Ready, status: "True"}, `
	for conditions, want := range map[string]State{
		ready: Ready,
		`{type: Ready, status: "False", reason: Whatever}`:                                       Failed,
		`{type: Ready, status: "False", reason: WaitingForInfrastructure}`:                       Progressing,
		`{type: Ready, status: "False", reason: X}, {type: Reconciling, status: "True"}`:         Progressing,
		`{type: Ready, status: "False", reason: X, severity: Info}`:                              Progressing,
		`{type: Ready, status: Unknown}`:                                                         Unknown,
		`{type: Ready, status: Unknown}, {type: Paused, status: "True"}`:                         Paused,
		`{type: Ready, status: "False", reason: Simulated}, {type: Reconciling, status: "True"}`: Ready,

		ready + `{type: Synced, status: "False", reason: ReconcileError}`:    Failed,
		ready + `{type: MemoryPressure, status: "True"}`:                     Failed,
		ready + `{type: MemoryPressure, status: "False"}`:                    Ready,
		ready + `{type: Degraded, status: "True"}`:                           Failed,
		ready + `{type: Installed, status: "True"}`:                          Ready, // holds "stalled"
		ready + `{type: Tuned, status: "False", reason: Overridden}`:         Ready, // holds "err"
		ready + `{type: Tuned, status: "False", reason: ErrBadValue}`:        Failed,
		ready + `{type: Active, status: "False", reason: NoTraffic}`:         Ready,
		ready + `{type: BackupReady, status: "False", reason: Disabled}`:     Ready,
		ready + `{type: NoErrors, status: "True"}`:                           Ready,
		ready + `{type: Progressing, status: "True"}`:                        Ready,
		`{type: Progressing, status: "True"}`:                                Progressing,
		`{type: example.com/app-ready, status: "False"}`:                     Failed,
		`{type: Ready, status: "False"}, ` + ready:                           Ready,
		`{type: Ready, status: false}`:                                       Failed,
		`{type: ComparisonError, message: listed only while it holds}`:       Failed,
		`{status: "False", reason: CreateFailed}`:                            Failed,
		`null, 7, [], {}, {type: [], status: {}}, {type: Ready, status: []}`: Ready,
	} {
		if got := judge(t).Assess(object(t, "status: {conditions: ["+conditions+"]}")); got.State != want {
			t.Errorf("%s\ngot %+v, want %s", conditions, got, want)
		}
	}
}

func TestObjects(t *testing.T) {
	const (
		pod     = "apiVersion: v1, kind: Pod, "
		job     = "apiVersion: batch/v1, kind: Job, "
		claim   = "apiVersion: v1, kind: PersistentVolumeClaim, "
		stalled = `{type: Stalled, status: "True", reason: Bad}`
	)
	for name, test := range map[string]struct {
		fields, want string
		stalled      bool
	}{
		"no status":         {"spec: {}", "ready ", false},
		"default status":    {"metadata: {generation: 1}, status: {observedGeneration: 0}", "progressing NoStatus", false},
		"Flux's default":    {"metadata: {generation: 1}, status: {observedGeneration: -1}", "progressing NoStatus", false},
		"new and paused":    {"metadata: {generation: 1}, status: {observedGeneration: 0, conditions: [{type: Paused, status: 'True'}]}", "paused Paused", false},
		"conditions as map": {"status: {conditions: {ready: {status: 'False', reason: Down}}}", "failed Down", false},
		"route parent":      {"status: {parents: [{parentRef: {name: gw}, conditions: [{type: Accepted, status: 'False', reason: NotAllowed, message: m}]}]}", "failed NotAllowed: parents gw: m", false},
		"history":           {"status: {history: [{conditions: [" + stalled + "]}]}", "ready ", false},
		"phase":             {"status: {phase: CREATE_FAILED, message: m}", "failed CREATE_FAILED: m", false},
		"stalled":           {"metadata: {generation: 2}, status: {observedGeneration: 2, conditions: [" + stalled + "]}", "failed Bad", true},
		"stalled earlier":   {"metadata: {generation: 3}, status: {observedGeneration: 2, conditions: [" + stalled + "]}", "progressing StatusLags", false},
		"ready earlier":     {"metadata: {generation: 3}, status: {conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}", "progressing StatusLags", false},
		"paused and behind": {"metadata: {generation: 3}, status: {observedGeneration: 2, conditions: [{type: Paused, status: 'True'}]}", "paused Paused", true},
		"finalizer":         {"metadata: {deletionTimestamp: '2020-01-01T00:00:00Z', finalizers: [a/b]}", "terminating Finalizer: deletion waits for the finalizer a/b", false},
		"pod in its grace":  {pod + "metadata: {deletionTimestamp: '2999-01-01T00:00:00Z'}", "running ShuttingDown", false},
		"completed pod":     {pod + "status: {phase: Succeeded, conditions: [{type: Ready, status: 'False'}]}", "ready Completed", false},
		"startup probe":     {pod + "status: {phase: Running, conditions: [{type: Ready, status: 'False'}], containerStatuses: [{name: c, started: false, state: {running: {}}}]}", "progressing ContainersNotStarted: container c runs, but does not pass its startup probe", false},
		"suspended":         {"metadata: {generation: 2}, spec: {suspend: true}, status: {observedGeneration: 1}", "paused Paused", true},
		"born suspended":    {"metadata: {generation: 1}, spec: {suspend: true}, status: {observedGeneration: -1}", "paused Paused", true},
		"evicted pod":       {pod + "status: {phase: Failed, reason: Evicted, message: m}", "failed Evicted: m", true},
		"running job":       {job + "status: {active: 1}", "running ", false},
		"job that retried":  {job + "status: {failed: 2, conditions: [{type: Complete, status: 'True'}]}", "ready Complete", false},
		"unbound claim":     {claim + "spec: {storageClassName: fast}, status: {phase: Pending}", "progressing Unbound", false},
		"unused claim":      {claim + "spec: {storageClassName: late}, status: {phase: Pending}", "ready WaitForFirstConsumer", false},
		"budget at its end": {"apiVersion: policy/v1, kind: PodDisruptionBudget, status: {conditions: [{type: DisruptionAllowed, status: 'False', reason: InsufficientPods}]}", "ready ", false},
	} {
		got := judge(t).Assess(object(t, test.fields))
		if line := string(got.State) + " " + got.Detail(); !strings.HasPrefix(line, test.want) || got.Stalled != test.stalled {
			t.Errorf("%s: got %q (stalled: %t), want %q (%t)", name, line, got.Stalled, test.want, test.stalled)
		}
	}
}

func TestUserRules(t *testing.T) {
	write := func(content string) string {
		path := filepath.Join(t.TempDir(), "rules.yaml")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	j := judge(t, write("rules:\n- {kind: Thing.example.com, type: Ready, message: .*expected.*, means: fine}\n- {type: Wobbly, status: true, means: failed}"))
	for condition, want := range map[string]State{
		`{type: Ready, status: "False", message: as expected}`: Ready,
		`{type: Ready, status: "False", message: a surprise}`:  Failed,
		`{type: Wobbly, status: "True"}`:                       Failed,
	} {
		if got := j.Assess(object(t, "status: {conditions: ["+condition+"]}")); got.State != want {
			t.Errorf("%s: got %s, want %s", condition, got.State, want)
		}
	}
	if got := judge(t, write("optionalStatus: [Ingress.*]")).Confirm(object(t, "apiVersion: networking.k8s.io/v1, kind: Ingress"), ExpectNothing); got.State != Ready {
		t.Errorf("a kind whose status is optional: got %+v", got)
	}
	for content, want := range map[string]string{
		"rules:\n- {typ: A, means: fine}":    `line 2: unknown field "typ"`,
		"rules:\n- {type: A, means: good}":   "line 2: means must be one of",
		"rules:\n- {type: '(', means: fine}": "line 2: error parsing regexp",
		"rules:\n- {type: A}":                "rule 1 lacks means",
	} {
		if _, err := LoadRules(write(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestOddStatusesCrashNothingAndPrintSafely(t *testing.T) {
	keys := rapid.SampledFrom(strings.Fields("conditions type status reason message phase observedGeneration replicas containerStatuses state waiting parents"))
	var values func(depth int) *rapid.Generator[any]
	values = func(depth int) *rapid.Generator[any] {
		scalar := rapid.SampledFrom([]any{nil, true, int64(-1), 1.5, "", "Ready", "False", "Failed", "é", "\x1b[2J\u009b\r\u202eError"})
		if depth == 0 {
			return scalar
		}
		return rapid.OneOf(scalar, rapid.SliceOfN(values(depth-1), 0, 3).AsAny(), rapid.MapOfN(keys, values(depth-1), 0, 5).AsAny())
	}
	kinds := rapid.SampledFrom([][2]string{{"v1", "Pod"}, {"v1", "Service"}, {"apps/v1", "Deployment"}, {"apps/v1", "StatefulSet"}, {"apps/v1", "DaemonSet"}, {"batch/v1", "Job"}, {"x/v1", "Thing"}})
	j, fields := judge(t), rapid.MapOfN(keys, values(3), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		kind := kinds.Draw(t, "kind")
		v := j.Assess(&unstructured.Unstructured{Object: map[string]any{
			"apiVersion": kind[0], "kind": kind[1], "spec": fields.Draw(t, "spec"), "status": fields.Draw(t, "status"),
		}})
		if v.State == "" || strings.ContainsFunc(v.Detail(), func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("got %q %q", v.State, v.Detail())
		}
	})
}
