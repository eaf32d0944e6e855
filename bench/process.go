package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// process is a running controller.
type process struct {
	cmd *exec.Cmd
	// synced is closed when it logs that the workers of its main controller have started.
	synced chan struct{}
}

func ours(flags ...string) []string {
	return append([]string{*operatorPath, "--leader-elect=false", "--operator-namespace=settle-system", fmt.Sprint("--workers=", workers)}, flags...)
}

func plainSide() []string { return []string{get(os.Executable()), "plain"} }

func (r *rig) start(args []string) *process {
	p := &process{cmd: exec.CommandContext(r.ctx, args[0], args[1:]...), synced: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), "KUBECONFIG="+r.kubeconfig)
	logs := get(p.cmd.StderrPipe())
	must(p.cmd.Start())
	go func() {
		for lines := bufio.NewScanner(logs); lines.Scan(); {
			if strings.Contains(lines.Text(), "Starting workers") && !strings.Contains(lines.Text(), "appclass") {
				break
			}
		}
		close(p.synced)
		_, _ = io.Copy(io.Discard, logs)
	}()
	return p
}

func (p *process) stop() {
	if p.cmd.ProcessState == nil {
		_ = p.cmd.Process.Signal(syscall.SIGTERM)
		_ = p.cmd.Wait()
	}
}

func (p *process) read(file, pattern string) (sum float64) {
	text := get(os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file)))
	for _, number := range regexp.MustCompile(pattern).FindStringSubmatch(string(text))[1:] {
		sum += get(strconv.ParseFloat(number, 64))
	}
	return sum
}

func (p *process) cpuSeconds() float64 { return p.read("stat", `\) (?:\S+ ){11}(\d+) (\d+)`) / 100 }
func (p *process) peakMiB() float64    { return p.read("status", `VmHWM:\s+(\d+)`) / 1024 }

// reads counts its read system calls, nearly all of which are for replies and watch events.
func (p *process) reads() float64 { return p.read("io", `syscr: (\d+)`) }

// rest returns once the process has used next to no CPU for two seconds.
func (p *process) rest() {
	for before := -1.0; p.cpuSeconds()-before > 0.03; time.Sleep(2 * time.Second) {
		before = p.cpuSeconds()
	}
}
