package report

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

func TestReportsHoldNoSecretsAndStayText(t *testing.T) {
	t.Parallel()
	const hostile = "</failure>\x1b[2J"
	phase := &scenario.Phase{Title: "the start"}
	runWith := func(secret string) *oracle.Record {
		objects, err := manifest.Parse("test", []byte("apiVersion: v1\nkind: Secret\n"+secret))
		if err != nil {
			t.Fatal(err)
		}
		o, r := oracle.NewObject(objects[0].Unstructured, true), oracle.NewRecord()
		r.Tracked[o.ID], r.Seen = true, []oracle.Observation{{Phase: phase, State: oracle.State{o}}}
		return r
	}
	want := runWith("metadata: {name: s}\ndata: {key: aHVudGVyMg==}")
	got := runWith("metadata: {name: s, labels: {copy: hunter2}}\ndata: {key: b3RoZXI=}")
	var secrets oracle.Secrets
	secrets.Add(want.Seen[0].State[0].Raw)
	_, p := (&oracle.Reference{Runs: []*oracle.Record{want}}).Judge(got, oracle.Allowance{})
	p.Log, p.Trace = "password hunter2 "+hostile, []proxy.Request{{Verb: "create", Code: 422, Message: "aHVudGVyMg== is invalid"}}
	report := &Report{Findings: []*Finding{NewFinding(faults.Fault{}, p, []*scenario.Phase{phase}, &secrets)}, Runs: []Result{{Fault: "restore:1", Outcome: Failed, Signature: p.Signature()}}}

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

func TestABaselineIsReadAsEditorsSaveIt(t *testing.T) {
	t.Parallel()
	for _, e := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		data, _ := e.NewEncoder().Bytes([]byte("duplicate  pod # on purpose\r\n\r\nmissing secret"))
		path := filepath.Join(t.TempDir(), "accepted")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadBaseline(path); err != nil || !slices.Equal(got, []string{"duplicate pod", "missing secret"}) {
			t.Errorf("%v: got %q and %v", e, got, err)
		}
	}
}
