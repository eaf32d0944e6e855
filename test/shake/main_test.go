// Package shake_test runs settle shake on controllers with known bugs, on their mended twins, and on ours.
package shake_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/settle-k8s/settle/internal/controlplane"
	"github.com/settle-k8s/settle/internal/shake/report"
)

var (
	all     = flag.Bool("all", false, "run every controller and every fault, not the part that -seed picks")
	seed    = flag.Uint64("seed", 1, "picks the controllers and faults")
	repeats = flag.Int("repeats", 1, "how often a twin meets the fault that catches its sibling")
)

func TestMain(m *testing.M) {
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) error {
	bin, err := os.MkdirTemp("", "settle-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", bin, "./widgets", "../../cmd/settle", "../../cmd/settle-operator").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	cluster, err := controlplane.Find(context.Background(), os.Stderr)
	if err != nil {
		return err
	}
	for name, value := range map[string]string{
		"SETTLE_CLUSTER": cluster,
		"PATH":           bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"KUBECONFIG":     filepath.Join(bin, "no-kubeconfig"),
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	m.Run()
	return nil
}

// sample returns all items with -all, and else n that depend on the seed.
func sample[T any](items []T, n int) []T {
	if *all {
		return items
	}
	items = slices.Clone(items)
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:n]
}

// run runs a program and checks its exit status.
func run(t *testing.T, status int, argv ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%q: %v, want exit status %d:\n%s%s", argv, err, status, &errs, &out)
	}
	return out.String(), errs.String()
}

// report runs settle shake with the arguments.
func reportOf(t *testing.T, status int, args ...[]string) *report.Report {
	t.Helper()
	stdout, _ := run(t, status, append([]string{"settle", "shake", "-o", "json", fmt.Sprint("--seed=", *seed)}, slices.Concat(args...)...)...)
	var r report.Report
	if err := json.Unmarshal([]byte(stdout), &r); err != nil {
		t.Fatal(err)
	}
	t.Log(&r)
	return &r
}
