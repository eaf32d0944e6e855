// Package dev runs files on a private control plane, with the operator and the CFP server.
package dev

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle-k8s/settle/internal/cli/wait"
	"github.com/settle-k8s/settle/internal/controlplane"
	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/terminal"
)

// Options are the flags of `settle dev`.
type Options struct {
	Paths          []string
	Kustomizations []string
	Namespace      string
	Dir            string
	Nodes          int
	Timeout        time.Duration
	Once           bool
	NoOperator     bool
	SkipUnknown    bool
	CFPURL         string
	Command        []string
	Judge          health.Judge

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// session is one run.
type session struct {
	Options
	files   *files
	cluster *controlplane.Cluster
	client  *kube.Client

	services sync.WaitGroup
	fail     context.CancelCauseFunc // ends the run when a service dies
	said     map[string]bool
	applied  map[string]bool // names of the objects from the last apply
	lacking  []string        // what SkipUnknown would have made up in the last apply
}

// Run returns the status of the command, if there is one. Files that do not become ready give a
// [*wait.Failure]. Without Once or a command, Run goes on until ctx ends.
func Run(ctx context.Context, o Options) (status int, err error) {
	if len(o.Command) > 0 {
		if _, err := exec.LookPath(o.Command[0]); err != nil {
			return 0, err
		}
	}
	s := &session{Options: o, said: map[string]bool{}}
	if len(o.Paths)+len(o.Kustomizations) > 0 {
		s.say("Reading the files.")
	}
	if s.files, err = newFiles(o, s.sayOnce); err != nil {
		return 0, err
	}
	// A typo is reported before anything has started.
	input, err := s.files.load()
	if err != nil {
		return 0, err
	}

	s.say("Starting a local control plane, which takes a few seconds.")
	start := time.Now()
	if s.cluster, err = controlplane.Start(ctx, controlplane.Options{Dir: o.Dir, Nodes: o.Nodes, Progress: o.Stderr}); err != nil {
		return 0, err
	}
	running, fail := context.WithCancelCause(ctx)
	s.fail = fail
	go func() {
		<-s.cluster.Done()
		fail(errors.New("the cluster has stopped"))
	}()
	// The services outlast a Ctrl-C, so that the command can shut down against them.
	servicesCtx, stopServices := context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if cause := context.Cause(running); cause != nil && ctx.Err() == nil {
			err = cause
		}
		stopServices()
		s.services.Wait()
		err = errors.Join(err, s.cluster.Stop())
	}()
	if err := s.startServices(running, servicesCtx, input); err != nil {
		return 0, err
	}
	if err := s.enterNamespace(running); err != nil {
		return 0, err
	}
	s.say("Cluster is up after %.1fs. Its nodes are simulated: no container runs.", time.Since(start).Seconds())

	targets, err := s.apply(running, input)
	if err != nil {
		return 0, errors.Join(err, s.suggestion())
	}
	if !o.Once && len(o.Command) == 0 {
		return 0, s.stayUp(running, targets)
	}
	if err := s.waiter(running).Until(running, targets, o.Timeout); err != nil {
		return 0, errors.Join(err, s.suggestion())
	}
	s.sayReady(running, targets)
	if len(o.Command) > 0 {
		return s.runCommand(running)
	}
	return 0, nil
}

func (s *session) waiter(ctx context.Context) *wait.Waiter {
	judge := s.Judge
	judge.BindsLate = s.client.BindsLate(ctx)
	return &wait.Waiter{Client: s.client, Judge: judge, Progress: s.Stderr, Report: s.Stderr, AcceptPaused: true, Applied: true}
}

// stayUp follows the targets, and applies the files again whenever they change.
func (s *session) stayUp(ctx context.Context, targets []wait.Target) error {
	s.say("To point kubectl at it:")
	fmt.Fprintf(s.Stdout, "export KUBECONFIG=%s\n", terminal.Word(s.cluster.Kubeconfig))
	s.say("The CFP is at %s, and logs are in %s. Ctrl-C stops everything.", s.CFPURL, s.cluster.Dir)
	for {
		if suggestion := s.suggestion(); suggestion != nil {
			s.sayOnce("warning: %v", suggestion)
		}
		following, stop := context.WithCancel(ctx)
		var follower sync.WaitGroup
		follower.Go(func() {
			if len(targets) == 0 {
				return
			}
			if err := s.waiter(following).Follow(following, targets, func() { s.sayReady(following, targets) }); following.Err() == nil {
				s.fail(err)
			}
		})
		s.files.awaitChange(ctx)
		stop()
		follower.Wait()
		if ctx.Err() != nil {
			return nil
		}

		s.say("The files have changed.")
		input, err := s.files.load()
		if targets = nil; err == nil {
			targets, err = s.apply(ctx, input)
		}
		if err != nil && ctx.Err() == nil {
			s.say("error: %v\nWaiting for the next change.", err)
		}
	}
}

// awaitAutoscalers waits for each HorizontalPodAutoscaler's next sync. One that synced before its pods
// ran reports a failure until then, which would fail a `settle check` that comes straight after.
func (s *session) awaitAutoscalers(ctx context.Context) {
	kind, _ := s.client.Kinds.Preferred(schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"})
	var targets []wait.Target
	_ = s.client.Each(ctx, kube.Query{Kind: kind}, func(u *unstructured.Unstructured) {
		targets = append(targets, wait.Target{Kind: kind, Namespace: u.GetNamespace(), Name: u.GetName(), Expect: health.ExpectStatus})
	})
	quiet := wait.Waiter{Client: s.client, Judge: s.Judge, Progress: io.Discard, Report: io.Discard}
	_ = quiet.Until(ctx, targets, 15*time.Second) // A timeout is ignored, because readiness does not depend on autoscalers.
}

func (s *session) sayReady(ctx context.Context, targets []wait.Target) {
	s.awaitAutoscalers(ctx)
	switch len(targets) {
	case 0:
	case 1:
		s.say("The one object is ready.")
	default:
		s.say("All %d objects are ready.", len(targets))
	}
}

func (s *session) say(format string, args ...any) {
	fmt.Fprintln(s.Stderr, terminal.Text(fmt.Sprintf(format, args...)))
}

// sayOnce is for what would be the same after every change to the files.
func (s *session) sayOnce(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !s.said[message] {
		s.said[message] = true
		s.say("%s", message)
	}
}
