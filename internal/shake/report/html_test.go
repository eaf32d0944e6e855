package report

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/needs"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// traceOf reads lines such as "create pods web 201" and "-- a note". Each gets a time of its own.
func traceOf(lines ...string) (trace []proxy.Request) {
	for i, line := range lines {
		r := proxy.Request{At: time.Duration(i) * 37 * time.Millisecond}
		if note, isNote := strings.CutPrefix(line, "-- "); isNote {
			r.Note = note
		} else {
			words := append(strings.SplitN(line, " ", 5), "")
			r.Verb, r.Resource.Resource, r.Name, r.Message = words[0], words[1], words[2], words[4]
			r.Code, _ = strconv.Atoi(words[3])
		}
		trace = append(trace, r)
	}
	return trace
}

func numbered(format string, n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf(format, i))
	}
	return lines
}

func findingOf(p oracle.Problem, secrets *oracle.Secrets) *Finding {
	p.Verdict, p.Differences = oracle.Differs, append(p.Differences, oracle.Difference{Kind: "pod"})
	return NewFinding(faults.Fault{Sort: faults.Restore}, &p, []*scenario.Phase{{Title: "the start"}}, secrets)
}

func pageOf(t *testing.T, r *Report) string {
	t.Helper()
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// outline returns a line for each row that is visible at first, and for each collapsed block.
func outline(f *Finding) (lines []string) {
	for _, b := range f.comparison.Blocks {
		if b.Summary != "" {
			lines = append(lines, b.Summary)
			continue
		}
		for _, r := range b.Rows {
			e := cmp.Or(r.Run, r.Reference, &entry{Text: r.Text})
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s x%d", r.Mark, e.Text, max(1, e.Times)), " x1"))
		}
	}
	return lines
}

func TestTracesAreAligned(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ run, reference, want string }{
		"generated names": {
			"create pods a-hg6s2 201; -- FAULT: killed; create pods b-s6b47 201", "create pods a-x2x4z 201; create pods c 201; create pods b-qq7rt 201",
			"equal create pods a-hg6s2; fault FAULT: killed; absent create pods c; equal create pods b-s6b47",
		},
		"a name in both runs is not generated": {
			"create pods a-bbbbb 201; delete pods a-bbbbb 200", "create pods a-bbbbb 201; delete pods a-ccccc 200",
			"equal create pods a-bbbbb; extra delete pods a-bbbbb; absent delete pods a-ccccc",
		},
		"another name":   {"create pods primary 201", "create pods replica 201", "changed create pods primary"},
		"another status": {"create pods a 409", "create pods a 201", "changed create pods a"},
		"a retry":        {"create pods a 500; create pods a 201", "create pods a 201", "extra create pods a; equal create pods a"},
		"repeats":        {"patch pods a 200; patch pods a 200", "patch pods a 200", "changed patch pods a x2"},
		"steps stay apart": {
			"-- step 2; create pods a 201; create pods b 201", "create pods a 201; create pods b 201; -- step 2",
			"absent create pods a; absent create pods b; equal step 2; extra create pods a; extra create pods b",
		},
	} {
		p := oracle.Problem{Trace: traceOf(strings.Split(tc.run, "; ")...), ReferenceTrace: traceOf(strings.Split(tc.reference, "; ")...)}
		if diff := gocmp.Diff(strings.Split(tc.want, "; "), outline(findingOf(p, &oracle.Secrets{}))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAStepsTitleIsNeverCollapsed(t *testing.T) {
	t.Parallel()
	writes := numbered("create pods p%d 201", 20)
	trace := traceOf(slices.Concat(writes, []string{"-- step 2"}, writes)...)
	if got := outline(findingOf(oracle.Problem{Trace: trace, ReferenceTrace: trace}, &oracle.Secrets{})); !slices.Contains(got, "equal step 2") {
		t.Errorf("the title is not among %q", got)
	}
}

func TestWithoutAReferenceRepeatsAreFoldedAndNothingDiffers(t *testing.T) {
	t.Parallel()
	f := findingOf(oracle.Problem{Trace: traceOf("patch pods a 200", "patch pods a 200")}, &oracle.Secrets{})
	if diff := gocmp.Diff([]string{"equal patch pods a x2", "2 times: patch pods a: 200"}, append(outline(f), f.Timeline...)); diff != "" {
		t.Error(diff)
	}
}

func TestALongRunGivesASmallPageThatShowsWhatMatters(t *testing.T) {
	t.Parallel()
	writes := numbered("create pods p%d 201", 9000)
	f := findingOf(oracle.Problem{
		Trace:          traceOf(slices.Concat(writes[:3000], []string{"-- FAULT: killed"}, writes[3000:6000], writes[6001:])...),
		ReferenceTrace: traceOf(writes...),
		LogNearFault:   strings.Join(numbered("line %d of the controller's rather long log", 9000), "\n"),
	}, &oracle.Secrets{})
	got := outline(f)
	for _, want := range []string{"fault FAULT: killed", "absent create pods p6000", "equal create pods p8999", "44 more rows", "gap Rows left out: 2849, of which 0 differ"} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
	if page := pageOf(t, &Report{Findings: []*Finding{f}}); len(page) > 200<<10 || !strings.Contains(page, "line 4500 ") {
		t.Errorf("the page has %d bytes, or lacks the middle of the log", len(page))
	}
	if data, err := json.Marshal(f); err != nil || strings.Contains(string(data), "p6001") {
		t.Errorf("the rows are in the JSON report, or it failed: %v", err)
	}
}

func TestHundredsOfDifferencesDoNotSpoilTheAlignment(t *testing.T) {
	t.Parallel()
	reference := numbered("create pods p%d 201", 400)
	var run []string
	for _, line := range reference {
		run = append(run, line, "patch pods other 200")
	}
	for _, r := range align(entries(traceOf(run...), traceOf(reference...)), entries(traceOf(reference...), traceOf(run...)), 0) {
		if r.Run == nil {
			t.Fatalf("%s has no partner", r.Reference.Name)
		}
	}
}

// browse returns the document that Chromium builds from the page.
func browse(t *testing.T, page string) string {
	t.Helper()
	chromium, dir := needs.Program(t, "chromium"), t.TempDir()
	file := filepath.Join(dir, "report.html")
	if err := os.WriteFile(file, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var messages strings.Builder
	cmd := exec.CommandContext(ctx, chromium, append(args, "file://"+file)...)
	cmd.Stderr, cmd.WaitDelay = &messages, time.Minute
	dom, err := cmd.Output()
	if err != nil {
		t.Fatalf("running Chromium: %v\n%s", err, &messages)
	}
	return string(dom)
}

func TestInABrowserThePageIsOnlyTextAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	var secrets oracle.Secrets
	secrets.Add(&unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "stringData": map[string]any{"key": "hunter2"}}})
	const markup = `"><script>document.write(1)</script><img/src=x.png>`
	want := []string{"Findings: 1 new, 1 accepted. Seed 7. Time: 1m15s.", "1 failed", "drift (not chosen)", "3 of 4"}
	from := func(place string) string {
		want = append(want, place+markup+`(secret)\x1b\u202e`)
		return place + markup + "hunter2\x1b\u202e"
	}
	f := findingOf(oracle.Problem{
		Differences:    []oracle.Difference{{Kind: from("kind"), Object: from("object"), Field: from("field"), Got: from("got"), Want: from("want")}},
		Trace:          []proxy.Request{{Note: FaultMark + from("note")}, {Verb: "create", Name: from("name"), Code: 422, Message: from("message")}},
		ReferenceTrace: []proxy.Request{{Verb: "delete", Name: from("reference")}},
		Log:            from("log"), LogNearFault: from("near"),
	}, &secrets)
	f.Also, f.Replay = []string{from("also")}, from("replay")
	dom := browse(t, pageOf(t, &Report{
		Seed: 7, Seconds: 75, Findings: []*Finding{f, {Accepted: true, Summary: from("accepted")}},
		Unconfirmed: []*Finding{{Description: from("unconfirmed")}},
		Runs:        []Result{{Fault: from("run"), Outcome: Failed, Signature: f.Signature}},
		Coverage:    []Coverage{{Sort: "crash", Chosen: true, Faults: 4, FaultsRun: 3}, {Sort: "drift"}},
	}))

	// Chromium writes every attribute in double quotes, and escapes angle brackets in text.
	tags, values := regexp.MustCompile(`<(?:[^>"]|"[^"]*")*>`), regexp.MustCompile(`"[^"]*"`)
	text := html.UnescapeString(tags.ReplaceAllString(dom, ""))
	for _, part := range want {
		if !strings.Contains(text, part) {
			t.Errorf("the page does not show %s", part)
		}
	}
	for _, part := range []string{"hunter2", "\x1b", "\u202e", "url(", "@import"} {
		if strings.Contains(dom, part) {
			t.Errorf("the page holds %q", part)
		}
	}
	inert := regexp.MustCompile(`^<(!DOCTYPE html|/?(html|head|meta|title|style|body|h\d|p|div|span|b|ul|li|article|table|tbody|tr|th|td|code|pre|time|details|summary)` +
		`( (lang|charset|name|content|class|id|data-label)=)*|/a)>$`)
	const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none';`
	for _, tag := range tags.FindAllString(dom, -1) {
		if !inert.MatchString(values.ReplaceAllString(tag, "")) && !strings.HasPrefix(tag, `<a href="#`) && !strings.HasPrefix(tag, policy) {
			t.Errorf("%s may run a script or refer to another URL", tag)
		}
	}
	if !strings.Contains(dom, policy) {
		t.Error("the page has no Content-Security-Policy")
	}
}
