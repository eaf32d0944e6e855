// Package controlplane runs settle-cluster: a private Kubernetes control plane with simulated nodes.
package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Options says what cluster to start. The zero value gives a temporary one with three nodes.
type Options struct {
	// Dir keeps the cluster's state between runs. Without it, Stop removes the state.
	Dir string
	// Nodes is the number of simulated nodes; 0 means 3.
	Nodes int
	// NoWorkloads leaves out the workload controllers, the scheduler and the nodes. Garbage
	// collection, namespace deletion, quotas and service accounts remain.
	NoWorkloads bool
	// Env has variables for the process, as NAME=VALUE. Those of our own environment take precedence.
	Env []string
	// Progress is told when settle-cluster has to be built first. The default is standard error.
	Progress io.Writer
}

// Cluster is a running control plane. It ends with this process, however that ends.
type Cluster struct {
	// Config has full rights and no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same rights.
	Kubeconfig string
	// Dir is the state folder. It holds cluster.log, and callers may keep their own files there.
	Dir string

	cmd       *exec.Cmd
	lifeline  io.Closer // the child exits when this pipe closes
	stderr    bytes.Buffer
	temporary bool
	done      chan struct{}
	err       error
}

// Start returns a cluster that is ready for use. ctx bounds only the start-up.
func Start(ctx context.Context, o Options) (*Cluster, error) {
	if o.Progress == nil {
		o.Progress = os.Stderr
	}
	binary, err := Find(ctx, o.Progress)
	if err != nil {
		return nil, err
	}
	args := []string{"--exit-with-stdin", "--dir=" + o.Dir, "--no-workloads=" + strconv.FormatBool(o.NoWorkloads)}
	if o.Nodes != 0 {
		args = append(args, "--nodes="+strconv.Itoa(o.Nodes))
	}
	c := &Cluster{cmd: exec.Command(binary, args...), temporary: o.Dir == "", done: make(chan struct{})}
	// In a group of its own the cluster misses the terminal's Ctrl-C, and outlives its clients.
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	c.cmd.Env, c.cmd.Stderr = slices.Concat(o.Env, os.Environ()), &c.stderr
	if c.lifeline, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting settle-cluster: %w", err)
	}

	type announcement struct{ Dir, Kubeconfig string }
	ready := make(chan announcement, 1)
	go func() {
		defer close(c.done)
		var a announcement
		if json.NewDecoder(stdout).Decode(&a) == nil {
			ready <- a
		}
		if err := c.cmd.Wait(); err != nil {
			c.err = c.explain(err)
		}
	}()
	select {
	case a := <-ready:
		c.Dir, c.Kubeconfig = a.Dir, a.Kubeconfig
	case <-c.done:
		if c.err == nil {
			return nil, fmt.Errorf("%s exited before the cluster was ready", binary)
		}
		return nil, c.err
	case <-ctx.Done():
		return nil, errors.Join(fmt.Errorf("starting the cluster: %w", context.Cause(ctx)), c.Stop())
	}

	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	c.Config.QPS = -1
	return c, nil
}

// explain prefers the child's own last words to its exit status.
func (c *Cluster) explain(exit error) error {
	const limit = 4 << 10
	output := strings.TrimSpace(c.stderr.String())
	if _, reason, ok := strings.Cut(output, "settle-cluster: "); ok {
		return errors.New(reason)
	}
	if output != "" {
		return fmt.Errorf("settle-cluster: %w\n%s", exit, output[:min(len(output), limit)])
	}
	return fmt.Errorf("settle-cluster: %w", exit)
}

// Pid returns the ID of the one process that the cluster is.
func (c *Cluster) Pid() int { return c.cmd.Process.Pid }

// Done is closed when the cluster has ended, by Stop or otherwise.
func (c *Cluster) Done() <-chan struct{} { return c.done }

// Stop ends the cluster and waits for that. If it had already failed, Stop says why. It may be
// called more than once.
func (c *Cluster) Stop() error {
	_ = c.lifeline.Close()
	select {
	case <-c.done:
	case <-time.After(30 * time.Second):
		_ = c.cmd.Process.Kill()
		<-c.done
	}
	if c.temporary && c.Dir != "" {
		// The cluster does this itself, unless it was killed.
		return errors.Join(c.err, os.RemoveAll(c.Dir))
	}
	return c.err
}
