package dev

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// gracePeriod is how long the command may take to end after SIGTERM.
const gracePeriod = 10 * time.Second

// guardScript ends the command if this process dies without doing so. Its input is a line with what to
// signal, and another once the command has ended. If the pipe closes before that, this process has died.
const guardScript = `read -r target || exit
read -r ended && exit
kill -s TERM -- "$target" || exit
left=$1
while [ "$left" -gt 0 ]; do sleep 1; kill -s 0 -- "$target" || exit; left=$((left - 1)); done
kill -s KILL -- "$target"`

// runCommand returns the command's exit status. The command does not outlive this process, however that ends.
func (s *session) runCommand(ctx context.Context) (int, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript, "settle-guard", fmt.Sprint(gracePeriod.Seconds()))
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // It must survive a signal to our group.
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return 0, fmt.Errorf("starting the shell that watches over the command: %w", err)
	}
	defer func() { _, _ = lifeline.Close(), guard.Wait() }()

	cmd := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Stdin, s.Stdout, s.Stderr
	cmd.Env = append(os.Environ(), "KUBECONFIG="+s.cluster.Kubeconfig, "CFP_URL="+s.CFPURL)
	// A group of its own lets a signal reach what the command starts, but would cut it off from a terminal.
	ownGroup := !hasTerminal()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: ownGroup}
	target := func() int {
		if ownGroup {
			return -cmd.Process.Pid
		}
		return cmd.Process.Pid
	}
	cmd.Cancel = func() error { return syscall.Kill(target(), syscall.SIGTERM) }
	cmd.WaitDelay = gracePeriod
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	if !ownGroup && syscall.Getpgrp() == os.Getpid() {
		fmt.Fprintln(lifeline, -os.Getpid()) // The shell has made a group for this job alone.
	} else {
		fmt.Fprintln(lifeline, target())
	}
	err = cmd.Wait()
	fmt.Fprintln(lifeline)

	if cmd.ProcessState == nil {
		return 0, err
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil // as a shell reports it
	}
	return cmd.ProcessState.ExitCode(), nil
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}
