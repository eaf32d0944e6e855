package shake

import (
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/proxy"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestFaultIDsReadBack(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		target := rapid.StringMatching(`[a-z][a-z0-9./:*-]{0,20}`).Draw(t, "target")
		nth := rapid.IntRange(1, 999).Draw(t, "nth")
		want := rapid.SampledFrom([]fault{
			{Class: crash, Mode: "abandon", Verb: "create", Target: target, Nth: nth},
			{Class: crash, Mode: "down"},
			{Class: lostReply, Verb: "apply", Target: target, Nth: nth},
			{Class: refusal, Mode: "429", Verb: "delete", Target: target, Nth: nth},
			{Class: stale, Target: target},
			{Class: missed, Target: target},
			{Class: rewind, Mode: "previous-applied"},
			{Class: drift, Mode: "edit", Target: target},
			{Class: restore},
		}).Draw(t, "fault")
		want.Phase = rapid.IntRange(1, 9).Draw(t, "phase")
		if got, err := parseFault(want.id(), 9); err != nil || got != want {
			t.Fatalf("%s reads as %+v, %v", want.id(), got, err)
		}
		for _, bad := range []string{want.id() + ":", "x" + want.id(), "rewind:0:previous", "restore:10"} {
			if got, err := parseFault(bad, 9); err == nil {
				t.Fatalf("%s reads as %+v", bad, got)
			}
		}
	})
}

func TestTheOrderOfAProbesOutputDoesNotCount(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom([]string{"record %d\n", `{"ID": %d}`, `[{"ID": %d}]`, "%d records\n"}).Draw(t, "format")
		output := func(ids []int) fields {
			var text []byte
			for _, id := range ids {
				text = fmt.Appendf(text, format, id)
			}
			return probeFields(text)
		}
		ids := rapid.SliceOf(rapid.Int()).Draw(t, "ids")
		if diff := cmp.Diff(output(ids), output(rapid.Permutation(ids).Draw(t, "order"))); diff != "" || len(output(ids)) != len(ids) {
			t.Fatal(diff, output(ids))
		}
	})
}

// stateOf takes the YAML of objects, from their metadata on.
func stateOf(t *testing.T, kind string, bodies ...string) (s state) {
	t.Helper()
	for _, body := range bodies {
		objects, err := manifest.Parse("test", []byte("apiVersion: v1\nkind: "+kind+"\n"+body))
		if err != nil {
			t.Fatal(err)
		}
		obj := objects[0].Unstructured
		s = append(s, object{id: idOf(obj), raw: obj, fields: fieldsOf(obj, true)})
	}
	return s
}

func TestOnlyWhatTheReferenceRunsAgreeOnIsExpected(t *testing.T) {
	t.Parallel()
	fixed := func(data string) string { return "metadata: {name: fixed}\ndata: {" + data + "}" }
	random := func(suffix string) string { return "metadata: {name: r-" + suffix + "}" }
	var ref reference
	var wanted []state
	for _, token := range []string{"a", "b"} {
		s := stateOf(t, "ConfigMap", fixed("text: hi, at: '2020-01-01T00:00:00Z', token: "+token), random(token))
		ref.add(&run{ours: map[objectID]bool{s[0].id: true, s[1].id: true}})
		wanted = append(wanted, s)
	}
	const same = "text: hi, at: '2030-01-01T00:00:00Z', token: c"
	for want, bodies := range map[string][]string{
		"":                             {fixed(same), random("c")},
		"differs configmap data.text":  {fixed(strings.Replace(same, "hi", "ho", 1)), random("c")},
		"differs configmap data.token": {fixed(strings.TrimSuffix(same, ", token: c")), random("c")},
		"differs configmap data.extra": {fixed(same + ", extra: x"), random("c")},
		"duplicate configmap":          {fixed(same), random("c"), random("d")},
		"missing configmap":            {fixed(same)},
	} {
		got := ""
		if p := compare(ref.key, wanted, stateOf(t, "ConfigMap", bodies...), false); p != nil {
			got = p.signature()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", bodies, got, want)
		}
	}
}

func TestReportsHoldNoSecretsAndStayText(t *testing.T) {
	t.Parallel()
	const hostile = "</failure>\x1b[2J"
	want := stateOf(t, "Secret", "metadata: {name: s}\ndata: {key: aHVudGVyMg==}")
	got := stateOf(t, "Secret", "metadata: {name: s, labels: {copy: hunter2}}\ndata: {key: b3RoZXI=}")
	s := &session{phases: []*phase{{title: "the start"}}}
	s.secrets.learn(want[0].raw)
	p := compare(func(id objectID) objectID { return id }, []state{want}, got, false)
	p.log, p.trace = "password hunter2 "+hostile, []proxy.Request{{Verb: "create", Code: 422, Message: "aHVudGVyMg== is invalid"}}
	report := &Report{Findings: []*Finding{s.finding(fault{}, p)}, Runs: []Result{{Fault: "restore:1", Outcome: Failed, Signature: p.signature()}}}

	var junit strings.Builder
	if err := report.WriteJUnit(&junit); err != nil {
		t.Fatal(err)
	}
	var suite struct {
		Failure string `xml:"testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(junit.String()), &suite); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{report.String(), suite.Failure} {
		for _, part := range []string{"hunter2", "aHVudGVyMg", "b3RoZXI", "\x1b"} {
			if strings.Contains(text, part) {
				t.Errorf("%q is in:\n%s", part, text)
			}
		}
		if !strings.Contains(text, "data.key: (secret), want (secret)") || !strings.Contains(text, "</failure>") {
			t.Errorf("the evidence is missing from:\n%s", text)
		}
	}
}
