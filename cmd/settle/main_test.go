package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/settle-k8s/settle/internal/controlplane"
	"github.com/settle-k8s/settle/internal/needs"
)

// patience bounds every wait. It is reached only when a test is going to fail.
const patience = 2 * time.Minute

// scratch holds the built binary and the shared cluster.
var scratch string

func TestMain(m *testing.M) {
	status, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func runTests(m *testing.M) (status int, err error) {
	if scratch, err = os.MkdirTemp("", "settle-test-"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", scratch, ".").CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, output)
	}
	cluster, err := controlplane.Find(context.Background(), os.Stderr)
	if err := errors.Join(err,
		os.Symlink("settle", filepath.Join(scratch, "kubectl-settle")),
		os.Symlink("settle", filepath.Join(scratch, "kubectl_complete-settle")),
		os.Setenv("SETTLE_CLUSTER", cluster),
		os.Setenv("PATH", scratch+string(os.PathListSeparator)+os.Getenv("PATH")),
		// No test may reach a cluster of the person who runs it.
		os.Setenv("KUBECONFIG", filepath.Join(scratch, "no-kubeconfig")),
		os.Setenv("KUBECACHEDIR", filepath.Join(scratch, "cache")),
		os.Setenv("KUBERC", "off"),
		os.Unsetenv("KUBERNETES_SERVICE_HOST"),
	); err != nil {
		return 0, err
	}
	defer func() { stopShared() }()
	return m.Run(), nil
}

// process is a running program, whose output can be read meanwhile.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

func launch(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.done)
		_ = cmd.Wait()
	}()
	return p, nil
}

func (p *process) String() string { return p.stderr.String() + p.stdout.String() }

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// shows waits until the output matches.
func (p *process) shows(pattern string) error {
	re := regexp.MustCompile(pattern)
	_ = poll(func() bool { return p.exited() || re.MatchString(p.String()) })
	if !re.MatchString(p.String()) {
		return fmt.Errorf("%v does not show %q:\n%s", p.cmd.Args, pattern, p)
	}
	return nil
}

// ends waits for the exit, and checks the status and that the output matches each pattern.
func (p *process) ends(status int, patterns ...string) error {
	if poll(p.exited) != nil {
		return fmt.Errorf("%v does not end:\n%s", p.cmd.Args, p)
	}
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		return fmt.Errorf("%v exits with %d, want %d:\n%s", p.cmd.Args, got, status, p)
	}
	var errs []error
	for _, pattern := range patterns {
		errs = append(errs, p.shows(pattern))
	}
	return errors.Join(errs...)
}

func (p *process) interrupt() {
	_ = p.cmd.Process.Signal(os.Interrupt)
	<-p.done
}

func poll(done func() bool) error {
	return wait.PollUntilContextTimeout(context.Background(), 10*time.Millisecond, patience, true, func(context.Context) (bool, error) { return done(), nil })
}

// shell runs commands as a user would. Without a kubeconfig it has no cluster.
type shell struct {
	testing.TB
	kubeconfig string
	namespace  string // if set, $NS in a command
	// stockKubectl runs the kubectl on the PATH, and not the one that is built from the library.
	stockKubectl bool
}

func (s shell) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// start runs a command line, which is split at spaces, with more arguments after it.
func (s shell) start(line string, more ...string) *process {
	s.Helper()
	args := append(strings.Fields(strings.ReplaceAll(line, "$NS", s.namespace)), more...)
	switch {
	case args[0] == "kubectl" && !s.stockKubectl:
		args[0] = needs.Kubectl(s)
	case args[0] == "kubectl", args[0] == "helm":
		args[0] = needs.Program(s, args[0])
	}
	cmd := exec.Command(args[0], args[1:]...)
	if s.kubeconfig != "" {
		cmd.Env = append(os.Environ(), "KUBECONFIG="+s.kubeconfig)
	}
	p, err := launch(cmd)
	s.must(err)
	s.Cleanup(p.interrupt)
	return p
}

// run expects an exit status and patterns in the output, and returns standard output.
func (s shell) run(line string, status int, patterns ...string) string {
	s.Helper()
	p := s.start(line)
	s.must(p.ends(status, patterns...))
	return p.stdout.String()
}

// eventually repeats run until it holds.
func (s shell) eventually(line string, status int, patterns ...string) {
	s.Helper()
	var err error
	_ = wait.PollUntilContextTimeout(context.Background(), 200*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		err = s.start(line).ends(status, patterns...)
		return err == nil, nil
	})
	s.must(err)
}

// file writes a file and returns its path.
func (s shell) file(content string) string {
	s.Helper()
	file, err := os.CreateTemp(scratch, "*.yaml")
	s.must(err)
	_, err = file.WriteString(strings.ReplaceAll(content, "$NS", s.namespace))
	s.must(errors.Join(err, file.Close()))
	return file.Name()
}

// apply applies documents, which are given one to an argument.
func (s shell) apply(documents ...string) {
	s.Helper()
	s.run("kubectl apply --server-side --force-conflicts --validate=false -n $NS -f "+s.file(join(documents...)), 0)
}

func join(documents ...string) string { return "---\n" + strings.Join(documents, "\n---\n") + "\n" }

func deployment(name, podSpec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {%s}}}}`, name, podSpec)
}

func runs(image string) string { return "containers: [{name: main, image: '" + image + "'}]" }

// sharedDev is one `settle dev` for the tests that keep to a namespace. Its CFP is down.
var (
	stopShared = func() {}
	sharedDev  = sync.OnceValues(func() (kubeconfig string, err error) {
		cfp := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
		dir := filepath.Join(scratch, "shared")
		p, err := launch(exec.Command("settle", "dev", "--dir", dir, "--cfp-url", cfp.URL))
		if err != nil {
			return "", err
		}
		stopShared = func() { p.interrupt(); cfp.Close() }
		return filepath.Join(dir, "kubeconfig"), p.shows("export KUBECONFIG=")
	})
)

// inNamespace returns a shell on the shared cluster, with a namespace for the test.
func inNamespace(t *testing.T) shell {
	t.Parallel()
	kubeconfig, err := sharedDev()
	s := shell{TB: t, kubeconfig: kubeconfig}
	s.must(err)
	return s.withNewNamespace()
}

// inOwnCluster is inNamespace for a test that needs something of which a cluster has only one.
func inOwnCluster(t *testing.T) shell {
	t.Parallel()
	s, dir := shell{TB: t}, filepath.Join(t.TempDir(), "state")
	s.must(s.start("settle dev --dir " + dir).shows("export KUBECONFIG="))
	s.kubeconfig = filepath.Join(dir, "kubeconfig")
	return s.withNewNamespace()
}

func (s shell) withNewNamespace() shell {
	s.namespace = strings.TrimSpace(s.run("kubectl create --validate=false -o jsonpath={.metadata.name} -f "+s.file("{apiVersion: v1, kind: Namespace, metadata: {generateName: test-}}"), 0))
	return s
}

func TestMistakesExitWith2AndNameTheFix(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	typo := s.file("apiVersion: demo.k8s.io/v1alpha1\nkind: PodSet\nmetadata: {name: a}\nspec:\n  replcas: 2\n")
	for line, want := range map[string]string{
		"settle chek":                  "Did you mean this\\?\\s+check",
		"settle check --bogus":         "see `settle check --help`",
		"settle check -o yaml":         "use one of text, json",
		"settle check -n [":            "malformed",
		"settle check":                 "no cluster is configured",
		"settle check -f absent.yaml":  "absent.yaml: no such file",
		"settle tree web":              "write KIND/NAME",
		"settle wait":                  "nothing to wait for",
		"settle dev app.yaml":          "put -f before a path",
		"settle dev -- no-such-thing":  "executable file not found",
		"settle dev --nodes 9999":      "use 1 to 250",
		"settle dev --once -f " + typo: `\.yaml:5: PodSet a: unknown field "spec.replcas": did you mean "replicas"\?`,
	} {
		if stdout := s.run(line, 2, want); stdout != "" {
			t.Errorf("%s wrote data: %s", line, stdout)
		}
	}
	s.run("settle version", 0, `^settle \S+ go1`)
}

func TestItIsAKubectlPluginThatCompletesKindsAndNames(t *testing.T) {
	s := inNamespace(t)
	s.apply(deployment("web", runs("x")))
	s.run("kubectl settle wait -n $NS deploy/web", 0)
	s.run("kubectl settle tree --help", 0, "kubectl settle tree KIND/NAME")
	s.run("settle __complete tree depl", 0, `(?m)^deployment\.apps/$`)
	s.run("settle __complete wait -n $NS deploy/w", 0, `(?m)^deploy/web$`)
	s.run("kubectl_complete-settle check -n test-", 0, s.namespace)
	s.run("settle completion zsh", 0, "#compdef settle")
}
