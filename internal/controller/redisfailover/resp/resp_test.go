package resp

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/settle-k8s/settle/internal/needs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		t.Fatalf("waiting for %s", what)
	}
}

// serve runs redis-server on loopback, and returns its address.
func serve(t *testing.T, config string, args ...string) string {
	program, dir := needs.Program(t, "redis-server"), t.TempDir()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	addr, file := free.Addr().(*net.TCPAddr), filepath.Join(dir, "redis.conf")
	must(t, os.WriteFile(file, fmt.Appendf(nil, "bind 127.0.0.1\nport %d\nlogfile log\n%s\n", addr.Port, config), 0o600))
	must(t, free.Close())
	cmd := exec.CommandContext(t.Context(), program, append([]string{file}, args...)...)
	cmd.Dir = dir
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	await(t, "the server to listen", func() bool {
		c, err := net.Dial("tcp", addr.String())
		return err == nil && c.Close() == nil
	})
	return addr.String()
}

func connect(t *testing.T, addr string, renames map[string]string, passwords ...string) *Redis {
	t.Helper()
	r, err := DialRedis(t.Context(), addr, passwords, renames)
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

func TestAFencedMasterHandsOverThroughRenamedCommands(t *testing.T) {
	t.Parallel()
	const config = "repl-diskless-sync-delay 0\nrequirepass pw\nmasterauth pw\nrename-command config c2\nrename-command slaveof s2"
	ctx, renames := t.Context(), map[string]string{"CONFIG": "c2", "SLAVEOF": "s2"}
	first, second, sentinelAddr := serve(t, config), serve(t, config), serve(t, "", "--sentinel")
	master, replica := connect(t, first, renames, "wrong", "pw"), connect(t, second, renames, "pw")
	must(t, master.do(ctx, "SET", "key", "value").Err())
	must(t, replica.Follow(ctx, first))
	await(t, "the copy, at priority 0", func() bool {
		r, _, err := replica.Observe(ctx)
		return err == nil && r.Linked && r.Follows == first && r.Keys == 1 && r.Priority == 0
	})
	must(t, replica.Prioritize(ctx, 100))

	sentinel, err := DialSentinel(ctx, sentinelAddr)
	must(t, err)
	defer sentinel.Close()
	must(t, sentinel.Monitor(ctx, first, 1))
	must(t, sentinel.SetPassword(ctx, "pw"))
	must(t, sentinel.SetRenames(ctx, renames))
	must(t, master.Fence(ctx))
	if m, _, err := master.Observe(ctx); err != nil || !m.Fenced || !slices.Equal(m.Followers, []string{second}) || master.do(ctx, "SET", "key", "lost").Err() == nil {
		t.Fatalf("the fenced master takes writes, or is %+v: %v", m, err)
	}
	await(t, "a failover to start", func() bool {
		view, _, err := sentinel.Observe(ctx)
		return err == nil && slices.Equal(view.Candidates, []string{second}) && sentinel.FailOver(ctx) == nil
	})
	await(t, "the new master", func() bool {
		view, _, err := sentinel.Observe(ctx)
		return err == nil && view.Master == second && view.Epoch > 0 && !view.Busy
	})
	must(t, sentinel.Forget(ctx))
	if view, _, err := sentinel.Observe(ctx); err != nil || view.Master != "" {
		t.Errorf("after Forget: %+v, %v", view, err)
	}
}

func TestPasswordsChangeWithAndWithoutACLs(t *testing.T) {
	t.Parallel()
	for config, formerWorks := range map[string]bool{"": true, `rename-command acl ""`: false} {
		addr := serve(t, config)
		r := connect(t, addr, nil)
		check := func(password string, want bool) {
			t.Helper()
			c, err := DialRedis(t.Context(), addr, []string{password}, nil)
			if err == nil {
				c.Close()
			}
			if (err == nil) != want || strings.Contains(fmt.Sprint(err), password) {
				t.Errorf("with %q, the password %q gives %v", config, password, err)
			}
		}
		must(t, r.SetPasswords(t.Context(), []string{"new \"one\"\n", "former"}))
		check("new \"one\"\n", true)
		check("former", formerWorks)
		check("wrong", false)
		must(t, r.SetPasswords(t.Context(), nil))
		check("wrong", true)
	}
}

func TestASettingThatIsFixedAtStartIsRefusedOnlyIfItDiffers(t *testing.T) {
	t.Parallel()
	r := connect(t, serve(t, "databases 4"), nil)
	must(t, r.Set(t.Context(), "databases", "4"))
	if err := r.Set(t.Context(), "databases", "5"); !Refused(err) {
		t.Errorf("got %v", err)
	}
}
