package ready

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestTheTroublesOfAPod(t *testing.T) {
	type summary struct {
		Cause             Cause
		Container, Reason string
		HasExited         bool
	}
	container := func(fields string) string { return `containerStatuses: [{name: c, ` + fields + `}]` }
	const crashed = `, restartCount: 1, lastState: {terminated: {exitCode: 2}}`
	for _, c := range []struct {
		name, status string
		want         []summary
	}{
		{"new", ``, nil},
		{"scheduled", `conditions: [{type: PodScheduled, status: "True"}]`, nil},
		{"unschedulable", `conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]`, []summary{{Unscheduled, "", "Unschedulable", false}}},
		{"gated", `conditions: [{type: PodScheduled, status: "False", reason: SchedulingGated}]`, []summary{{Unscheduled, "", "SchedulingGated", false}}},
		{"being created", container(`state: {waiting: {reason: ContainerCreating}}`), []summary{{Creating, "c", "ContainerCreating", false}}},
		{"no image", container(`state: {waiting: {reason: ErrImagePull}}`), []summary{{CannotStart, "c", "ErrImagePull", false}}},
		{"backing off", container(`state: {waiting: {reason: CrashLoopBackOff}}` + crashed), []summary{{CannotStart, "c", "CrashLoopBackOff", true}}},
		{"killed", container(`state: {terminated: {exitCode: 137, reason: OOMKilled}}`), []summary{{Exited, "c", "OOMKilled", true}}},
		{"completed", container(`state: {terminated: {exitCode: 0}}`), nil},
		{"completed again", container(`restartCount: 1, state: {terminated: {exitCode: 0}}`), []summary{{Exited, "c", "", true}}},
		{"unready", container(`state: {running: {}}`), []summary{{Unready, "c", "", false}}},
		{"between crashes", container(`state: {running: {}}` + crashed), []summary{{Unready, "c", "", true}}},
		{"recovered", container(`ready: true, state: {running: {}}` + crashed), nil},
		{
			"init containers first", container(`state: {waiting: {reason: PodInitializing}}`) + `, initContainerStatuses: [{name: i, state: {running: {}}}]`,
			[]summary{{Unready, "i", "", false}, {Creating, "c", "PodInitializing", false}},
		},
	} {
		var status corev1.PodStatus
		if err := yaml.UnmarshalStrict([]byte("{"+c.status+"}"), &status); err != nil {
			t.Fatal(err)
		}
		var got []summary
		for _, trouble := range Troubles(&status) {
			s := summary{Cause: trouble.Cause, Reason: trouble.Reason, HasExited: trouble.Exit != nil}
			if trouble.Container != nil {
				s.Container = trouble.Container.Name
			}
			got = append(got, s)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
