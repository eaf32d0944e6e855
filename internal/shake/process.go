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
	"sync"
	"sync/atomic"
	"syscall"
	"time"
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

// process is one execution of the controller.
type process struct {
	pid    int
	cancel context.CancelFunc
	killed atomic.Bool
	done   chan struct{}
	status string // It is set before done is closed.
}

func startProcess(ctx context.Context, kubeconfig string, argv []string, log *output) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := command(ctx, kubeconfig, argv...)
	// The output goes through a pipe, so Wait returns only when the child processes have exited and freed their ports.
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, fmt.Errorf("starting the controller: %w", err)
	}
	p := &process{pid: cmd.Process.Pid, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); !p.killed.Load() || errors.Is(err, exec.ErrWaitDelay) {
			_ = cmd.Cancel() // A script may have left children behind.
		}
		p.status = cmd.ProcessState.String()
	}()
	return p, nil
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
func (s *session) shell(ctx context.Context, flag, script string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, ownWorkLimit)
	defer cancel()
	cmd := command(ctx, s.cluster.Kubeconfig, "sh", "-c", script)
	var stderr output
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s failed: %w\n%s", flag, err, stderr.tail())
	}
	return stdout, nil
}

// output keeps the end of what is written to it.
type output struct {
	mu   sync.Mutex
	data []byte
}

func (o *output) Write(p []byte) (int, error) {
	const keep = 64 << 10
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.data = append(o.data, p...); len(o.data) > 2*keep {
		o.data = bytes.Clone(o.data[len(o.data)-keep:])
	}
	return len(p), nil
}

// tail returns the last lines, or the start of a Go panic.
func (o *output) tail() string {
	const most = 12
	o.mu.Lock()
	defer o.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(o.data)), "\n")
	from := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "panic: ") })
	if from < 0 {
		from = max(0, len(lines)-most)
	}
	return strings.Join(lines[from:min(len(lines), from+most)], "\n")
}
