// Package sandbox gives a command its own loopback network and its own view of some paths, as a pod has. Copies of a
// controller can then run side by side, although they use the same ports and files. It is not a security boundary.
//
// A sandbox is a set of Linux user, network and mount namespaces. The current program is started again in them, as a
// helper that prepares them and runs the command as its child.
package sandbox

import (
	"net"
	"os"
	"os/exec"
	"sync"
)

// Options says what a sandbox shares with this machine.
type Options struct {
	// Mounts maps an absolute path inside the sandbox to a file or folder of this machine. All other paths are as
	// outside, with one exception. If a mount point does not exist, the nearest folder above it that does exist keeps
	// the entries that it had at the start, and what the command adds to that folder stays in the sandbox. The root
	// folder is always treated in this way if there is a mount.
	Mounts map[string]string
	// ListenPort is the port on the sandbox's 127.0.0.1 whose connections arrive at Box.Listener.
	ListenPort int
	// DialPort is the port on the sandbox's 127.0.0.1 to which connections to Box.Addr are passed on.
	DialPort int
}

// Box connects this machine to a running sandbox.
type Box struct {
	// Listener accepts the connections that the command makes to ListenPort. The caller must close it.
	Listener net.Listener
	// Addr is an address on this machine's 127.0.0.1 that leads to DialPort. It is freed when the command exits.
	Addr string
}

// Start is used in place of cmd.Start, and the caller later calls cmd.Wait. It replaces cmd.Path and cmd.ExtraFiles.
// cmd.Process is the helper, so send signals to the process group. The helper exits with the command's exit code, or
// with 128+n if signal n ended the command.
func Start(cmd *exec.Cmd, o Options) (*Box, error) { return start(cmd, o) }

// Check returns why sandboxes cannot be made on this machine, or nil. The first call tries to make one.
func Check() error { return check() }

var check = sync.OnceValue(func() error {
	cmd := exec.Command("/bin/sh", "-c", ":")
	box, err := Start(cmd, Options{Mounts: map[string]string{"/settle-check": os.DevNull}})
	if err != nil {
		return err
	}
	defer box.Listener.Close()
	return cmd.Wait()
})
