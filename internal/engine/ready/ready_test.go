package ready

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func object(t *testing.T, apiVersion, kind, fields string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(`{apiVersion: `+apiVersion+`, kind: `+kind+`, `+fields+`}`), obj); err != nil {
		t.Fatal(err)
	}
	obj.SetGeneration(2)
	return obj
}

func TestBuiltinKinds(t *testing.T) {
	const onDelete = `spec: {replicas: 2, updateStrategy: {type: OnDelete}}, `
	for _, c := range []struct {
		name, apiVersion, kind, fields string
		want                           State
	}{
		{"no status to have", "v1", "ConfigMap", ``, Ready},
		{"being deleted", "v1", "ConfigMap", `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`, Progressing},
		{"no address yet", "v1", "Service", `spec: {type: LoadBalancer}`, Ready},
		{"no metrics", "autoscaling/v2", "HorizontalPodAutoscaler", `status: {conditions: [{type: ScalingActive, status: "False"}]}`, Ready},
		{"no pods and no status", "apps/v1", "ReplicaSet", `spec: {replicas: 0}`, Progressing},
		{"no pods and a status", "apps/v1", "ReplicaSet", `spec: {replicas: 0}, status: {observedGeneration: 2}`, Ready},
		{"past its deadline", "apps/v1", "Deployment", `status: {observedGeneration: 2, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}`, Failed},
		{"past an old deadline", "apps/v1", "Deployment", `status: {observedGeneration: 1, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}`, Progressing},
		{"OnDelete, no pod ready", "apps/v1", "StatefulSet", onDelete + `status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2}`, Progressing},
		{"OnDelete, an old pod", "apps/v1", "StatefulSet", onDelete + `status: {observedGeneration: 2, replicas: 2, readyReplicas: 2, updatedReplicas: 1}`, Progressing},
		{"OnDelete, done", "apps/v1", "StatefulSet", onDelete + `status: {observedGeneration: 2, replicas: 2, readyReplicas: 2, updatedReplicas: 2}`, Ready},
		{"ready, but not for long enough", "apps/v1", "StatefulSet", `spec: {replicas: 1, minReadySeconds: 9}, status: {observedGeneration: 2, replicas: 1, readyReplicas: 1, currentReplicas: 1}`, Progressing},
		{"no pod available", "v1", "ReplicationController", `spec: {replicas: 1}, status: {observedGeneration: 2, replicas: 1}`, Progressing},
		{"running", "batch/v1", "Job", `status: {startTime: "2026-01-01T00:00:00Z", active: 1}`, Progressing},
		{"complete", "batch/v1", "Job", `status: {conditions: [{type: Complete, status: "True"}]}`, Ready},
		{"failed", "batch/v1", "Job", `status: {conditions: [{type: Failed, status: "True"}]}`, Failed},
		{"new", "v1", "Pod", ``, Progressing},
		{"ready", "v1", "Pod", `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`, Ready},
		{"succeeded", "v1", "Pod", `status: {phase: Succeeded}`, Ready},
		{"evicted", "v1", "Pod", `status: {phase: Failed, reason: Evicted}`, Failed},
		{"pending", "v1", "PersistentVolumeClaim", `status: {phase: Pending}`, Progressing},
		{"bound", "v1", "PersistentVolumeClaim", `status: {phase: Bound}`, Ready},
		{"lost", "v1", "PersistentVolumeClaim", `status: {phase: Lost}`, Failed},
	} {
		if got := Of(object(t, c.apiVersion, c.kind, c.fields), Kind{Builtin: true}); got.State != c.want {
			t.Errorf("%s, %s: got %v, want %s", c.kind, c.name, got, c.want)
		}
	}
}

func TestCustomKinds(t *testing.T) {
	for _, c := range []struct {
		name, fields string
		// want is for a kind with the status subresource, and without is for one that lacks it.
		want, without State
	}{
		{"no status", ``, Unknown, Ready},
		{"an empty status", `status: {}`, Unknown, Ready},
		{"a status that says nothing", `status: {url: x}`, Unknown, Ready},
		{"a default status", `status: {observedGeneration: -1}`, Progressing, Progressing},
		{"Ready", `status: {conditions: [{type: Ready, status: "True"}]}`, Ready, Ready},
		{"not Ready", `status: {observedGeneration: 2, conditions: [{type: Ready, status: "False"}]}`, Progressing, Progressing},
		{"Ready before", `status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`, Progressing, Progressing},
		{"a generation in a string", `status: {observedGeneration: "1", phase: Healthy}`, Progressing, Progressing},
		{"this generation in a string", `status: {observedGeneration: "2", phase: Healthy}`, Ready, Ready},
		{"a Gateway's default", `status: {conditions: [{type: Programmed, status: Unknown}]}`, Progressing, Progressing},
		{"Ready beats Available", `status: {conditions: [{type: Available, status: "True"}, {type: Ready, status: "False"}]}`, Progressing, Progressing},
		{"reconciling", `status: {conditions: [{type: Ready, status: "True"}, {type: Reconciling, status: "True"}]}`, Progressing, Progressing},
		{"stalled", `status: {conditions: [{type: Stalled, status: "True"}]}`, Failed, Failed},
		{"stalled before", `status: {conditions: [{type: Stalled, status: "True", observedGeneration: 1}]}`, Progressing, Progressing},
		{"suspended", `spec: {suspend: true}, status: {observedGeneration: 2, conditions: [{type: Ready, status: "True"}]}`, Unknown, Ready},
		{"paused", `status: {conditions: [{type: Ready, status: "True"}, {type: Paused, status: "True"}]}`, Unknown, Ready},
		{"a flag", `status: {ready: true}`, Ready, Ready},
		{"a flag against the phase", `status: {ready: false, phase: Running}`, Progressing, Progressing},
		{"an unknown phase", `status: {observedGeneration: 2, phase: Provisioning}`, Unknown, Ready},
		{"only the generation", `status: {observedGeneration: 2}`, Ready, Ready},
		{"odd conditions", `status: {conditions: [1, null, {type: [Ready]}]}`, Unknown, Ready},
	} {
		obj := object(t, "example.com/v1", "Database", c.fields)
		if got, without := Of(obj, Kind{HasStatus: true}), Of(obj, Kind{}); got.State != c.want || without.State != c.without {
			t.Errorf("%s: got %v and %v, want %s and %s", c.name, got, without, c.want, c.without)
		}
	}
}

func TestKindsWhoseStatusIsOptionalAreReadyOnceTheyExist(t *testing.T) {
	for apiVersion, kind := range map[string]string{"monitoring.coreos.com/v1": "PodMonitor", "gateway.networking.k8s.io/v1": "HTTPRoute"} {
		if got := Of(object(t, apiVersion, kind, ``), Kind{HasStatus: true}); got.State != Ready {
			t.Errorf("%s: got %v", kind, got)
		}
	}
}

func TestWhatAStatusSaysOfWorkThatIsLeft(t *testing.T) {
	for _, c := range []struct {
		fields     string
		observed   State
		inProgress bool
	}{
		{``, Progressing, false},
		{`status: {observedGeneration: 1}`, Progressing, true},
		{`status: {observedGeneration: 2}`, Ready, false},
		{`status: {observedGeneration: "2"}`, Ready, false},
		{`status: {observedGeneration: 2, conditions: [{type: Ready, status: "False"}]}`, Ready, true},
		{`status: {observedGeneration: 2, conditions: [{type: Ready, status: Unknown}]}`, Ready, true},
		{`status: {observedGeneration: 2, conditions: [{type: Reconciling, status: "True"}]}`, Ready, true},
		{`status: {observedGeneration: 2, conditions: [{type: Available, status: "False"}]}`, Ready, false},
	} {
		obj := object(t, "example.com/v1", "Database", c.fields)
		if observed, inProgress := Observed(obj).State, InProgress(obj); observed != c.observed || inProgress != c.inProgress {
			t.Errorf("{%s}: got %s and %t, want %s and %t", c.fields, observed, inProgress, c.observed, c.inProgress)
		}
	}
}

func TestAPhaseThatIsNotAWordIsNoEvidence(t *testing.T) {
	obj := object(t, "example.com/v1", "Database", `status: {observedGeneration: 2, phase: {name: Failed}}`)
	if got := Of(obj, Kind{HasStatus: true}); got.State != Unknown {
		t.Errorf("got %v", got)
	}
}
