package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// helperVariable marks a process as the helper, and holds its task as JSON.
const helperVariable = "SETTLE_SANDBOX_HELPER"

// The helper inherits these descriptors.
const (
	replyFD = 3 + iota
	outsideFD
)

type task struct {
	Options
	Path string
}

func start(cmd *exec.Cmd, o Options) (*Box, error) {
	outside, addr, err := listen(0)
	if err != nil {
		return nil, err
	}
	defer outside.Close()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("connecting to the sandbox: %w", err)
	}
	defer unix.Close(pair[0])
	reply := os.NewFile(uintptr(pair[1]), "reply")

	encoded, _ := json.Marshal(task{o, cmd.Path}) // Strings and numbers can always be encoded.
	cmd.Env = append(cmd.Environ(), helperVariable+"="+string(encoded))
	cmd.Path, cmd.ExtraFiles = "/proc/self/exe", []*os.File{reply, outside}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	attr := cmd.SysProcAttr
	attr.Cloneflags |= unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWNS
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE}
	err = cmd.Start()
	reply.Close() // Otherwise receive would wait forever for a helper that has died.
	if cmd.Err != nil {
		return nil, cmd.Err
	} else if err != nil {
		return nil, fmt.Errorf("starting a process in a new user namespace: %w", err)
	}
	listener, err := receive(pair[0])
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("in the sandbox: %w", err)
	}
	return &Box{Listener: listener, Addr: addr}, nil
}

// listen opens a port on 127.0.0.1 as a file, which can be passed to another process.
func listen(port int) (file *os.File, addr string, err error) {
	listener, err := net.ListenTCP("tcp4", loopback(port))
	if err != nil {
		return nil, "", err
	}
	defer listener.Close()
	file, err = listener.File()
	return file, listener.Addr().String(), err
}

func loopback(port int) *net.TCPAddr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port} }

// receive waits for the helper's only message, which holds either a listener or the text of an error.
func receive(socket int) (net.Listener, error) {
	text, control := make([]byte, 4096), make([]byte, unix.CmsgSpace(4))
	n, controlLen, _, _, err := unix.Recvmsg(socket, text, control, unix.MSG_CMSG_CLOEXEC)
	switch {
	case errors.Is(err, unix.EINTR):
		return receive(socket)
	case err != nil:
		return nil, err
	case n == 0:
		return nil, errors.New("the helper process ended before the command started")
	case controlLen == 0:
		return nil, errors.New(string(text[:n]))
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlLen])
	if err != nil {
		return nil, err
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	return net.FileListener(file)
}
