package shake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/sandbox"
)

// command prepares a process group that can reach only the cluster of this kubeconfig. The whole group is
// killed when ctx ends.
func command(ctx context.Context, kubeconfig string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "KUBERNETES_SERVICE_") || strings.HasPrefix(v, "KUBERNETES_MASTER=")
	}), "KUBECONFIG="+kubeconfig)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// launch is how the controller is started.
type launch struct {
	argv, env  []string
	kubeconfig string
	// sandbox is nil for a controller that shares the network and the files of this machine.
	sandbox *sandbox.Options
}

// process is one execution of the controller.
type process struct {
	pid    int
	box    *sandbox.Box
	cancel context.CancelFunc
	killed atomic.Bool
	done   chan struct{}
	state  *os.ProcessState // It is set before done is closed.
}

func startProcess(ctx context.Context, l launch, log *output) (_ *process, err error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := command(ctx, l.kubeconfig, l.argv...)
	// The output goes through a pipe, so Wait returns only when the child processes have exited and freed their ports.
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(cmd.Env, l.env, []string{"KUBECONFIG=" + l.kubeconfig}), log, log
	p := &process{cancel: cancel, done: make(chan struct{})}
	if l.sandbox == nil {
		err = cmd.Start()
	} else {
		p.box, err = sandbox.Start(cmd, *l.sandbox)
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("starting the controller: %w", err)
	}
	p.pid = cmd.Process.Pid
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); !p.killed.Load() || errors.Is(err, exec.ErrWaitDelay) {
			_ = cmd.Cancel() // A script may have left children behind.
		}
		if p.state = cmd.ProcessState; p.box != nil {
			_ = p.box.Listener.Close()
		}
	}()
	return p, nil
}

// signal sends a signal to the whole group, unless that has ended.
func (p *process) signal(signal syscall.Signal) {
	if !p.ended() {
		_ = syscall.Kill(-p.pid, signal)
	}
}

func (p *process) kill() {
	p.killed.Store(true)
	p.cancel()
	<-p.done
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// usesCPU reports whether the controller runs on a CPU or waits for one. It is always false on systems other
// than Linux.
func (p *process) usesCPU() bool { return p != nil && !p.ended() && runnable(strconv.Itoa(p.pid)) }

func runnable(pid string) bool {
	tasks := filepath.Join("/proc", pid, "task")
	threads, _ := os.ReadDir(tasks) // A process that cannot be read has exited.
	for _, thread := range threads {
		stat, _ := os.ReadFile(filepath.Join(tasks, thread.Name(), "stat"))
		if bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" R")) {
			return true
		}
		children, _ := os.ReadFile(filepath.Join(tasks, thread.Name(), "children"))
		if slices.ContainsFunc(strings.Fields(string(children)), runnable) {
			return true
		}
	}
	return false
}

// shell runs the value of a flag, with full rights to the cluster, and returns its output.
func (r *run) shell(ctx context.Context, flag, script string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, ownWorkLimit)
	defer cancel()
	cmd := command(ctx, r.cluster.Kubeconfig, "sh", "-c", script)
	var stderr output
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s failed: %w\n%s", flag, err, stderr.tail())
	}
	return stdout, nil
}

// answerExec runs --on-exec in place of the command that the controller wants to run in a container. That command
// is passed as arguments, and never as part of the script.
func (r *run) answerExec(ctx context.Context, e proxy.Exec) int {
	ctx, cancel := context.WithTimeout(ctx, ownWorkLimit)
	defer cancel()
	cmd := command(ctx, r.cluster.Kubeconfig, append([]string{"sh", "-c", r.OnExec, "sh"}, e.Command...)...)
	cmd.Env = append(cmd.Env, "POD_NAMESPACE="+e.Namespace, "POD_NAME="+e.Pod, "CONTAINER_NAME="+e.Container)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = e.Stdin, e.Stdout, e.Stderr
	if _ = cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		return 1
	}
	return cmd.ProcessState.ExitCode()
}
