// Package redistest runs real Redis servers on loopback for a test.
package redistest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/settle-k8s/settle/internal/needs"
)

// The programs that tests look for on the PATH. Old is the default of spotahome's operator, and lacks several later fixes.
const (
	Recent = "redis-server"
	Old    = "redis-server-6.2.6"
)

// OnEachVersion runs a parallel subtest for each program.
func OnEachVersion(t *testing.T, test func(t *testing.T, program string)) {
	t.Parallel()
	for _, program := range []string{Recent, Old} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			test(t, needs.Program(t, program))
		})
	}
}

// Await waits until done returns true. what completes the words "waiting for".
func Await(t *testing.T, what string, done func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		t.Fatalf("waiting for %s", what)
	}
}

var portsTaken atomic.Int32

// FreeAddr returns an address on loopback at which nothing listens. The port is below those that the system hands
// out, and this process never gives it twice, so it stays free until the server has started.
func FreeAddr(t *testing.T) *net.TCPAddr {
	t.Helper()
	for range 100 {
		addr := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 12000 + (os.Getpid()*197+int(portsTaken.Add(1)))%20000}
		if free, err := net.ListenTCP("tcp", addr); err == nil && free.Close() == nil {
			return addr
		}
	}
	t.Fatal("there is no free port")
	return nil
}

// Serve runs a server with these settings until the test ends, and returns its address.
func Serve(t *testing.T, program, config string, args ...string) string {
	t.Helper()
	dir, addr := t.TempDir(), FreeAddr(t)
	file := filepath.Join(dir, "redis.conf")
	if err := os.WriteFile(file, fmt.Appendf(nil, "bind 127.0.0.1\nport %d\nlogfile log\n%s\n", addr.Port, config), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), needs.Program(t, program), append([]string{file}, args...)...)
	cmd.Dir = dir
	Start(t, cmd, addr.String())
	return addr.String()
}

// Start starts a command that was made with the test's context, and waits until it listens.
func Start(t *testing.T, cmd *exec.Cmd, addr string) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	Await(t, "the server to listen", func() bool {
		c, err := net.Dial("tcp", addr)
		return err == nil && c.Close() == nil
	})
}
