package shake_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/shake/sandbox"
	"github.com/settle-k8s/settle/internal/terminal"
)

func needSandbox(t *testing.T) {
	t.Helper()
	if err := sandbox.Check(); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("this test needs unprivileged user namespaces: %v", err)
	}
}

// artifact returns the first file in the folder of --artifacts that matches the pattern.
func artifact(t *testing.T, dir, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(paths) == 0 {
		t.Fatalf("%s has no %s", dir, pattern)
	}
	data, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestAKubebuilderProjectNeedsNoFlags(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	dir := t.TempDir()
	// The controller is built into the user's cache, which the test moves, while Go keeps its own.
	inProject := "cd widgets && GOCACHE=$(go env GOCACHE) XDG_CACHE_HOME=" + terminal.Word(t.TempDir()) + " exec settle shake "
	stdout, stderr := run(t, 1, "sh", "-c", inProject+"--jobs=2 --max-runs=2 --patience=2s --artifacts "+terminal.Word(dir))
	contains(t, stderr, "--kustomize=config/default", "--step=config/samples/widget.yaml", "--faults=all", "--budget=5m0s",
		"--service-account=widgets-system/manager", "Starting 2 private clusters", "Leaving out Certificate webhook")
	contains(t, stdout, "Finding: duplicate configmap", "--replay=lost-reply:1:create:configmaps:1", "Classes of fault tried: crash 1 of")
	// The webhook took the text from the environment that the Deployment gives.
	contains(t, artifact(t, dir, "runs/*reference/objects.yaml"), "text: widgets-system")
	contains(t, artifact(t, dir, "report.html"), "duplicate configmap")
}

func TestAProjectThatCannotStartSaysWhatWasTried(t *testing.T) {
	t.Parallel()
	_, stderr := run(t, 2, "settle", "shake")
	contains(t, stderr, "there is no kustomization in config/default")
	_, stderr = run(t, 2, "settle", "shake", "-k", "widgets/config/default")
	contains(t, stderr, "there is no main package in any of ./cmd, .")
	_, stderr = run(t, 2, slices.Concat([]string{"settle", "shake"}, scenario, []string{"--", "widgets", "no-such-bug"})...)
	contains(t, stderr, "Its last lines were", "widgets: name one of")
}

func TestTheLeastRoleIsEnoughAndNoSmallerOneIs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	controller := []string{"--replay=none", "--patience=1s", "--on-exec", `echo "$POD_NAME answers $*"`, "--", "widgets", "asks-a-pod"}
	reportOf(t, 0, scenario[:4], []string{"--artifacts", dir}, controller)
	contains(t, artifact(t, dir, "runs/*reference/objects.yaml"), "text: demo answers greet hello")
	contains(t, artifact(t, dir, "runs/*reference/trace.txt"), "create configmaps default/demo: 201")
	contains(t, artifact(t, dir, "runs/*reference/controller.log"), "Starting Controller")

	role := filepath.Join(dir, "role.yaml")
	limited := []string{"-f", role, "-f", "testdata/widget/account.yaml", "--service-account=default/widgets"}
	reportOf(t, 0, scenario[:4], limited, controller)

	smaller := strings.Replace(artifact(t, dir, "role.yaml"), "widgets/status", "widgets/scale", 1)
	if err := os.WriteFile(role, []byte(smaller), 0o600); err != nil {
		t.Fatal(err)
	}
	if r := reportOf(t, 1, scenario[:4], limited, controller); r.Find("forbidden widgets.example.com/status") == nil {
		t.Error("the missing permission is no finding")
	}
}

func TestAListHasTheFaultsOfItsShardAndOfTheDefaultSorts(t *testing.T) {
	t.Parallel()
	stdout, stderr := run(t, 0, slices.Concat([]string{"settle", "shake", "--list", "--shard=1/2"}, scenario, []string{"--", "widgets", "-mended", "no-readoption"})...)
	ids := strings.Fields(stdout)
	if strings.Contains(stderr, "passed") || len(ids) < 10 {
		t.Errorf("got the list %q and the progress:\n%s", ids, stderr)
	}
	for _, id := range ids {
		fault := parse(t, id)
		if !fault.InShard(1, 2) || !slices.Contains(strings.Fields("crash lost-reply errors stale missed rewind drift restore"), fault.Choice()) {
			t.Errorf("%s is listed", id)
		}
	}
}

func TestAnIgnoredFieldIsNoFindingAndTheOtherFaultsAreNamed(t *testing.T) {
	t.Parallel()
	r := reportOf(t, 0, scenario[:4], []string{"--faults=restore", "--ignore=configmap metadata.ownerReferences", "--", "widgets", "no-readoption"})
	if r.Count(report.Passed) != 1 {
		t.Errorf("the restore did not pass: %+v", r.Runs)
	}
	contains(t, r.String(), "outage, neighbour, refusal. To try them too, set --faults to all.")
}

func TestAStepMayHaveAKeyWithNoValue(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	reportOf(t, 0, scenario[:2], []string{"--step=testdata/widget/empty-key.yaml", "--replay=none", "--artifacts", dir, "--", "widgets", "-mended", "no-readoption"})
	contains(t, artifact(t, dir, "runs/*reference/trace.txt"), "create configmaps default/demo: 201")
}
