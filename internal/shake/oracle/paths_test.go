package oracle

import (
	"net/http"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// runOf returns a run whose steps each apply a Thing, and end with these objects beside it.
func runOf(t *testing.T, status string, steps ...State) *Record {
	t.Helper()
	r := NewRecord()
	r.Seen = []Observation{{Phase: &scenario.Phase{}}}
	for _, children := range steps {
		parent := NewObject(stateOf(t, "Thing", "metadata: {name: thing, generation: 1}\nstatus: "+status)[0].Raw, false)
		seen := Observation{Phase: &scenario.Phase{Objects: []manifest.Object{{Unstructured: parent.Raw}}}, State: append(State{parent}, children...)}
		for _, o := range seen.State {
			r.Tracked[o.ID], seen.Events = true, append(seen.Events, Event{ID: o.ID, UID: o.Raw.GetUID()})
		}
		r.Seen = append(r.Seen, seen)
	}
	return r
}

func TestTheWayToASpecMayLeaveOnlyHistory(t *testing.T) {
	t.Parallel()
	settings := func(data string) State { return stateOf(t, "ConfigMap", "metadata: {name: a}\ndata: {"+data+"}") }
	beside := func(kind string) State {
		return slices.Concat(settings("token: c"), stateOf(t, kind, "metadata: {name: old}"))
	}
	ref := &Reference{Runs: []*Record{runOf(t, "{}", settings("token: a")), runOf(t, "{}", settings("token: b"))}}
	for name, c := range map[string]struct {
		got  State
		want string
	}{
		"another generated value": {settings("token: c"), ""},
		"a field that stays":      {settings("token: c, old: x"), "path-dependent configmap data"},
		"a child that stays":      {beside("Service"), "path-dependent service"},
		"a child that is gone":    {nil, "path-dependent configmap"},
		"an old revision":         {beside("PlanRevision"), ""},
		"a claim that stays":      {beside("PersistentVolumeClaim"), ""},
	} {
		if got := signature(ref.Departure(runOf(t, "{}", settings("token: c"), c.got), &Fresh{Runs: ref.Runs[:1]})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAClaimMayGoOnlyWithASpecThatWorksWithoutIt(t *testing.T) {
	t.Parallel()
	claim := func(uid string) State {
		return stateOf(t, "PersistentVolumeClaim", "metadata: {name: data, uid: "+uid+"}\nstatus: {phase: Bound}")
	}
	ref := &Reference{Runs: []*Record{runOf(t, "{}", claim("a"))}}
	for name, c := range map[string]struct {
		second *Record
		uid    string
		want   string
	}{
		"it is kept":                   {runOf(t, "{}", claim("b")), "first", ""},
		"it is made again":             {runOf(t, "{}", claim("b")), "second", "data-loss persistentvolumeclaim"},
		"the new spec has no claim":    {runOf(t, "{}", nil), "second", ""},
		"the new spec is not accepted": {runOf(t, "{phase: Invalid}", nil), "second", "data-loss persistentvolumeclaim"},
	} {
		r := runOf(t, "{}", claim("first"), claim(c.uid))
		if got := signature(ref.LostData(r, []*Fresh{{Runs: ref.Runs}, {Runs: []*Record{c.second}}})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestReadyIsFalseOnlyWhileANewRefusalLasts(t *testing.T) {
	t.Parallel()
	write := func(code int) proxy.Request {
		return proxy.Request{Resource: schema.GroupVersionResource{Resource: "services"}, Name: "a", Code: code}
	}
	const ready, notReady = "{conditions: [{type: Ready, status: 'True'}]}", "{conditions: [{type: Ready, status: 'False'}]}"
	refused, accepted := write(http.StatusUnprocessableEntity), write(http.StatusOK)
	report := proxy.Request{Resource: schema.GroupVersionResource{Resource: "things"}, Subresource: "status", Code: http.StatusOK}
	type writes = []proxy.Request
	for name, c := range map[string]struct {
		status             string
		usual, former, now writes
		want               string
	}{
		"Ready over a refusal":               {ready, nil, nil, writes{accepted, refused, report}, "false-ready thing"},
		"the refusal is reported":            {notReady, nil, nil, writes{refused}, ""},
		"a later try is accepted":            {ready, nil, nil, writes{refused, accepted}, ""},
		"the reference has that refusal":     {ready, writes{refused}, nil, writes{refused}, ""},
		"a conflict":                         {ready, nil, nil, writes{write(http.StatusConflict)}, ""},
		"a late retry for the former spec":   {ready, nil, writes{refused}, writes{refused, report}, ""},
		"the retries outlast the correction": {ready, nil, writes{refused}, writes{refused, report, refused}, "false-ready thing"},
	} {
		usual, r := runOf(t, ready, nil), runOf(t, c.status, nil, nil)
		usual.Seen[1].Writes, r.Seen[1].Writes, r.Seen[2].Writes = c.usual, c.former, c.now
		if got := signature((&Reference{Runs: []*Record{usual}}).ReadyInTrouble(r)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARefusalIsRememberedAfterAnAcceptedWrite(t *testing.T) {
	t.Parallel()
	accepted := proxy.Request{Resource: schema.GroupVersionResource{Resource: "services"}, Name: "a", Code: http.StatusOK}
	refused := accepted
	refused.Code, refused.Message = http.StatusUnprocessableEntity, `Service "a" is invalid: spec.ports[0].port: Invalid value`
	type writes = []proxy.Request
	for name, c := range map[string]struct {
		usual, now writes
		want       string
	}{
		"no refusal":                     {nil, writes{accepted}, ""},
		"another write is accepted":      {nil, writes{refused, accepted}, "services spec.ports.port"},
		"the reference has that refusal": {writes{refused, accepted}, writes{refused}, ""},
	} {
		usual, r := runOf(t, "{}", nil), runOf(t, "{}", nil, nil)
		usual.Seen[1].Writes, r.Seen[1].Writes = c.usual, c.now
		if got := (&Reference{Runs: []*Record{usual}}).FirstRefusal(r); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAStatusMayRememberPodsThatAreNotToBeReplaced(t *testing.T) {
	t.Parallel()
	for strategy, want := range map[string]string{
		"{type: OnDelete}":                "",
		"{rollingUpdate: {partition: 1}}": "",
		"{rollingUpdate: {partition: 0}}": "path-dependent thing status.updatedReplicas",
	} {
		set := stateOf(t, "StatefulSet", "metadata: {name: a}\nspec: {updateStrategy: "+strategy+"}")
		set[0].foreignStatus = true
		ref := &Reference{Runs: []*Record{runOf(t, "{updatedReplicas: 2}", set)}}
		if got := signature(ref.Departure(runOf(t, "{updatedReplicas: 0}", set, set), &Fresh{Runs: ref.Runs})); got != want {
			t.Errorf("%s: got %q, want %q", strategy, got, want)
		}
	}
}

func TestASpecIsInTroubleIfAnyFreshRunSaysSo(t *testing.T) {
	t.Parallel()
	run := func(reason string) *Record {
		return runOf(t, "{conditions: [{type: Reconciled, status: 'True', reason: "+reason+"}]}", nil)
	}
	ref := &Reference{Runs: []*Record{run("Done")}}
	for reason, want := range map[string]string{"Done": "", "Updated": "", "ConfigurationUnmanaged": "Reconciled=True ConfigurationUnmanaged"} {
		if got := ref.FreshTrouble(&Fresh{Runs: []*Record{run("Done"), run(reason)}}).String(); got != want {
			t.Errorf("%s: got %q, want %q", reason, got, want)
		}
	}
}
