package oracle

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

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
func stateOf(t *testing.T, kind string, bodies ...string) (s State) {
	t.Helper()
	for _, body := range bodies {
		objects, err := manifest.Parse("test", []byte("apiVersion: v1\nkind: "+kind+"\n"+body))
		if err != nil {
			t.Fatal(err)
		}
		obj := objects[0].Unstructured
		s = append(s, NewObject(obj, true))
	}
	return s
}

func TestOnlyWhatTheReferenceRunsAgreeOnIsExpected(t *testing.T) {
	t.Parallel()
	fixed := func(data string) string { return "metadata: {name: fixed}\ndata: {" + data + "}" }
	random := func(suffix string) string { return "metadata: {name: r-" + suffix + "}" }
	var ref Reference
	var wanted []State
	for _, token := range []string{"a", "b"} {
		s := stateOf(t, "ConfigMap", fixed("text: hi, at: '2020-01-01T00:00:00Z', token: "+token), random(token))
		ref.Runs = append(ref.Runs, &Record{Tracked: map[scenario.ID]bool{s[0].ID: true, s[1].ID: true}})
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
		if p := compare(ref.Key, wanted, stateOf(t, "ConfigMap", bodies...), false, func(scenario.ID, Difference) bool { return false }); p != nil {
			got = p.Signature()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", bodies, got, want)
		}
	}
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestAValueThatIsPartOfAPublicNameIsNotRedacted(t *testing.T) {
	t.Parallel()
	var secrets Secrets
	secrets.Add(stateOf(t, "Secret", "metadata: {name: login}\nstringData: {type: rabbitmq, password: hunter2}")[0].Raw)
	secrets.Publish("rabbitmqcluster.rabbitmq.com/default/demo")
	if got := secrets.Redact("rabbitmqclusters hunter2"); got != "rabbitmqclusters (secret)" {
		t.Errorf("got %q", got)
	}
}
