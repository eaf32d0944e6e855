package resp

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/redistest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, addr string, renames map[string]string, passwords ...string) *Redis {
	t.Helper()
	r, err := DialRedis(t.Context(), addr, passwords, renames)
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

func observe(t *testing.T, r *Redis) *plan.Redis {
	t.Helper()
	state, _, err := r.Observe(t.Context())
	must(t, err)
	return state
}

func TestAMasterHandsOverThroughRenamedCommands(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		const config = "repl-diskless-sync-delay 0\nrequirepass pw\nmasterauth pw\nrename-command config c2\nrename-command slaveof s2\nrename-command client c3"
		ctx, renames := t.Context(), map[string]string{"CONFIG": "c2", "SLAVEOF": "s2", "CLIENT": "c3"}
		master, replica := connect(t, redistest.Serve(t, program, config), renames, "wrong", "pw"), connect(t, redistest.Serve(t, program, config), renames, "pw")
		must(t, master.do(ctx, "SET", "key", "value").Err())
		must(t, replica.Follow(ctx, master.addr, false))
		redistest.Await(t, "the copy, at priority 0", func() bool {
			r, _, err := replica.Observe(ctx)
			return err == nil && r.Linked && r.Follows == master.addr && r.Keys == 1 && r.Priority == 0
		})
		must(t, replica.Prioritize(ctx, 100))

		sentinel := watch(t, program, master.addr, "pw")
		must(t, sentinel.SetRenames(ctx, renames))
		redistest.Await(t, "a candidate", func() bool { return slices.Equal(view(t, sentinel).Candidates, []string{replica.addr}) })
		pair{t, master, replica}.stepDown(WriteLimits{})
		if m := observe(t, master); master.do(ctx, "SET", "key", "lost").Err() == nil || m.Priority != 0 || !master.CanPause || !master.HasACLs {
			t.Fatalf("the master takes writes, or is %+v", m)
		}
		must(t, sentinel.FailOver(ctx))
		redistest.Await(t, "the new master", func() bool {
			v := view(t, sentinel)
			return v.Master == replica.addr && v.Epoch > 0 && !v.Busy
		})
		must(t, sentinel.Forget(ctx))
		if v := view(t, sentinel); v.Master != "" {
			t.Errorf("after Forget: %+v", v)
		}
	})
}

func TestAMasterListsAReplicaAtTheAddressThatItAnnounces(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		master := connect(t, redistest.Serve(t, program, "repl-diskless-sync-delay 0"), nil)
		replica := connect(t, redistest.Serve(t, program, "slaveof "+strings.Replace(master.addr, ":", " ", 1)), nil)
		listedAt := func(addr string) {
			t.Helper()
			redistest.Await(t, "the replica at "+addr, func() bool { return slices.Equal(observe(t, master).Followers, []string{addr}) })
		}
		listedAt(replica.addr)
		pair{t, master, replica}.awaitLink()

		// The operator knows it by another address than the one that the master sees.
		_, port, _ := net.SplitHostPort(replica.addr)
		replica.addr = "127.0.0.2:" + port
		for _, hidden := range []bool{false, true, false} {
			must(t, replica.Announce(t.Context(), hidden, true))
			listedAt(map[bool]string{false: replica.addr, true: "127.0.0.2:1"}[hidden])
			pair{t, master, replica}.awaitLink()
			if r := observe(t, replica); !r.Announced || r.Hidden != hidden {
				t.Errorf("with hidden %t, the replica is %+v", hidden, r)
			}
		}
	})
}

func TestNothingIsSentWithoutTheLease(t *testing.T) {
	t.Parallel()
	options := manager.Options{LeaderElection: true}
	settle.GuardLease(&rest.Config{}, &options)
	leaseless, r, s := options.BaseContext(), connect(t, serve(t, ""), nil), newSentinel(t, redistest.Recent)
	for name, err := range map[string]error{
		"Follow": r.Follow(leaseless, s.addr, false), "Announce": r.Announce(leaseless, true, true), "Set": r.Set(leaseless, "slave-priority", "1"),
		"StepDown": r.StepDown(leaseless, nil, WriteLimits{}), "Monitor": s.Monitor(leaseless, r.addr, 1, "pw"),
	} {
		if !strings.Contains(fmt.Sprint(err), "lease") || Refused(err) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	if state := observe(t, r); state.Follows != "" || state.Hidden || view(t, s).Master != "" {
		t.Errorf("a command has arrived: %+v", state)
	}
}

func serve(t *testing.T, config string) string { return redistest.Serve(t, redistest.Recent, config) }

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
