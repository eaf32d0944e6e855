package sandbox

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// init turns any program that imports this package into the helper, so that test binaries need no code for it.
func init() {
	encoded, isHelper := os.LookupEnv(helperVariable)
	if !isHelper {
		return
	}
	cmd, err := startCommand(encoded)
	if err != nil {
		_, _ = unix.Write(replyFD, []byte(err.Error()))
		os.Exit(1)
	}
	_ = cmd.Wait() // The status says how it ended.
	status := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		fmt.Fprintf(os.Stderr, "%s ended with %s\n", cmd.Args[0], cmd.ProcessState)
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(status.ExitStatus())
}

// startCommand prepares the namespaces, starts the command, and sends the inner listener to the parent.
func startCommand(encoded string) (*exec.Cmd, error) {
	var t task
	if err := json.Unmarshal([]byte(encoded), &t); err != nil {
		return nil, err
	}
	os.Unsetenv(helperVariable)
	unix.CloseOnExec(replyFD)
	inherited := os.NewFile(outsideFD, "listener")
	outside, err := net.FileListener(inherited)
	inherited.Close()
	if err != nil {
		return nil, err
	}
	if err := enableLoopback(); err != nil {
		return nil, fmt.Errorf("enabling the loopback interface: %w", err)
	}
	inside, _, err := listen(t.ListenPort)
	if err != nil {
		return nil, err
	}
	defer inside.Close()
	if err := mountAll(t.Mounts); err != nil {
		return nil, err
	}
	if err := dropCapabilities(); err != nil {
		return nil, fmt.Errorf("dropping capabilities: %w", err)
	}
	// A signal to the group reaches the command too. The helper must stay until the command has shut down.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
	cmd := &exec.Cmd{Path: t.Path, Args: os.Args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go forward(outside, t.DialPort)
	return cmd, unix.Sendmsg(replyFD, []byte{0}, unix.UnixRights(int(inside.Fd())), nil, 0)
}

func enableLoopback() error {
	// Container runtimes also let a pod bind low ports. This fails where /proc/sys is read-only, and few commands need it.
	_ = os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0)
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// dropCapabilities affects only the current thread. That is enough, because init stays on one thread, and that
// thread starts the command.
func dropCapabilities() error {
	// Without this, root would get all capabilities back when the command is executed.
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}

// forward connects each client of the listener to a port in the sandbox.
func forward(listener net.Listener, port int) {
	defer listener.Close()
	for {
		client, err := listener.Accept()
		if err != nil {
			fmt.Fprintf(os.Stderr, "the sandbox stops forwarding to port %d: %v\n", port, err)
			return
		}
		go func() {
			defer client.Close()
			server, err := net.DialTCP("tcp4", nil, loopback(port))
			if err != nil {
				return
			}
			defer server.Close()
			go func() {
				_, _ = io.Copy(server, client)
				_ = server.CloseWrite()
			}()
			_, _ = io.Copy(client, server)
		}()
	}
}
