package settle_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

const volumeClaim = "settle.dev/claim-volume"

type volume struct{ id, name, size, account string }

// gatewayTimeout asks for a pause, which does not prove that the call has failed.
type gatewayTimeout struct{}

func (gatewayTimeout) Error() string             { return "the gateway has timed out" }
func (gatewayTimeout) RetryAfter() time.Duration { return time.Millisecond }

// storage is a service that assigns IDs, and takes any number of volumes of one name.
type storage struct {
	mu      sync.Mutex
	volumes map[string]volume
	made    int
	// hidden is how many reads miss a volume that exists, and lostReplies is how many creates fail after they have worked.
	hidden, lostReplies int
	canFind             bool
}

func newStorage(canFind bool) *storage {
	return &storage{volumes: map[string]volume{}, canFind: canFind}
}

func (s *storage) do(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

func (s *storage) list() (lines []string) {
	s.do(func() {
		for _, id := range slices.Sorted(maps.Keys(s.volumes)) {
			lines = append(lines, strings.Join([]string{id, s.volumes[id].name, s.volumes[id].size, s.volumes[id].account}, " "))
		}
	})
	return lines
}

func (s *storage) calls(account string) settle.Calls[volume] {
	find := func(matches func(volume) bool) (found *volume, _ error) {
		s.do(func() {
			for _, v := range s.volumes {
				if v.account != account || !matches(v) {
					continue
				}
				if s.hidden--; s.hidden < 0 {
					found = &v
				}
			}
		})
		return found, nil
	}
	calls := settle.Calls[volume]{
		Observe: func(_ context.Context, id string) (*volume, error) {
			return find(func(v volume) bool { return v.id == id })
		},
		Create: func(_ context.Context, want volume) (_ *volume, err error) {
			s.do(func() {
				s.made++
				want.id, want.account = fmt.Sprint("vol-", s.made), account
				if s.volumes[want.id], s.lostReplies = want, s.lostReplies-1; s.lostReplies >= 0 {
					err = gatewayTimeout{}
				}
			})
			return &want, err
		},
		Update: func(_ context.Context, have, want volume) (*volume, error) {
			have.size = want.size
			s.do(func() { s.volumes[have.id] = have })
			return &have, nil
		},
		Delete: func(_ context.Context, id string) error {
			s.do(func() {
				maps.DeleteFunc(s.volumes, func(_ string, v volume) bool { return v.id == id && v.account == account })
			})
			return nil
		},
	}
	if s.canFind {
		calls.Find = func(_ context.Context, name string) (*volume, error) {
			return find(func(v volume) bool { return v.name == name })
		}
	}
	return calls
}

// external reads the account from the Secret "account", and the policy from a label. A volume has the name of its Widget up to the first dot.
func (s *storage) external() *settle.External[*Widget, volume] {
	return &settle.External[*Widget, volume]{
		Name:       "volume",
		ID:         func(w *Widget) string { return strings.Split(w.Name, ".")[0] },
		AssignedID: func(have volume) string { return have.id },
		Same:       func(have, want volume) bool { return have.size == want.size },
		Policy:     func(w *Widget) settle.Policy { return settle.Policy(w.Labels["policy"]) },
		Connect: func(ctx context.Context, pass *settle.Pass, _ *Widget) (settle.Calls[volume], error) {
			secret, err := settle.Get[corev1.Secret](ctx, pass, "account")
			if err != nil {
				return settle.Calls[volume]{}, err
			}
			return s.calls(string(secret.Data["name"])), nil
		},
	}
}

func (s *storage) run(env *settletest.Env, opts ...settletest.RunOption) *settletest.Controller {
	volumes := s.external()
	return runWith(env, func(b *settle.Builder[*Widget]) {
		b.Manages(volumes).WithOptions(settle.Options{Interval: 200 * time.Millisecond})
	},
		func(ctx context.Context, pass *settle.Pass, w *Widget) error {
			have, err := volumes.Sync(ctx, pass, volume{name: volumes.ID(w), size: w.Spec.Value})
			if have != nil {
				w.Status.Note = have.id + " " + have.size
			}
			return err
		}, opts...)
}

func account(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named("account"), StringData: map[string]string{"name": name}}
}

func TestGuarantee8AnAssignedIDIsRecordedAndOutlivesARestore(t *testing.T) {
	t.Parallel()
	env, storage := cluster.Namespace(t), newStorage(false)
	storage.hidden = 1 // The service shows a new volume only after a while.
	ctl, w := storage.run(env), widget("w", "1")
	env.Create(account("ada"), w)
	env.WaitReady(w)
	equal(t, "claim", env.Namespace+"/w holds vol-1", w.Annotations[volumeClaim])
	set(env, w, "2")
	notes(env, w, "vol-1 2")

	ctl.Stop()
	backup := env.Backup()
	env.Wipe()
	env.Restore(backup)
	storage.run(env)
	notes(env, w, "vol-1 2")
	equal(t, "volumes", []string{"vol-1 w 2 ada"}, storage.list())

	// With another account's credentials, the volume cannot be told from one that was deleted.
	secret := account("")
	env.Edit(secret, func() { secret.Data["name"] = []byte("bob") })
	contains(t, env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonResourceNotFound).Message, "vol-1", "credentials", volumeClaim)
	env.Edit(secret, func() { secret.Data["name"] = []byte("ada") })
	env.WaitReady(w)
	equal(t, "volumes", []string{"vol-1 w 2 ada"}, storage.list())

	storage.do(func() { clear(storage.volumes) })
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonResourceNotFound)
	env.Edit(w, func() { delete(w.Annotations, volumeClaim) })
	notes(env, w, "vol-2 2")
	env.Delete(w)
	env.WaitGone(w)
	equal(t, "volumes", nil, storage.list())
}

func TestGuarantee8AnAssignedIDIsNeverMadeTwiceWhereverTheControllerCrashes(t *testing.T) {
	t.Parallel()
	// The writes are the finalizer, the claim on the name, the claim on the ID, and the status.
	for n := range int32(4) {
		for _, mode := range []string{"before", "after", "deleted"} {
			t.Run(fmt.Sprintf("write %d %s", n+1, mode), func(t *testing.T) {
				t.Parallel()
				env, storage := cluster.Namespace(t), newStorage(true)
				var crashed atomic.Bool
				ctl, w := storage.run(env, crashAt(n+1, mode == "after", &crashed)), widget("w", "1")
				env.Create(account("ada"), w)
				env.WaitUntil(w, "meet the crash", crashed.Load)
				ctl.Stop()
				if mode == "deleted" {
					env.Delete(w)
				}
				if storage.run(env); mode != "deleted" {
					env.WaitReady(w)
					equal(t, "volumes", []string{"vol-1 w 1 ada"}, storage.list())
					env.Delete(w)
				}
				env.WaitGone(w)
				equal(t, "volumes", nil, storage.list())
			})
		}
	}
}

func TestGuarantee8ALostReplyStallsIfNothingCanFindTheResource(t *testing.T) {
	t.Parallel()
	env, storage := cluster.Namespace(t), newStorage(false)
	storage.lostReplies = 1
	storage.run(env)
	w := widget("w", "1")
	env.Create(account("ada"), w)
	contains(t, env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonCreateUnconfirmed).Message, volumeClaim+`="`+env.Namespace+`/w holds ID"`)
	env.Delete(w)
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonCreateUnconfirmed)
	equal(t, "volumes", []string{"vol-1 w 1 ada"}, storage.list())
	env.Edit(w, func() { w.Annotations[volumeClaim] = env.Namespace + "/w holds vol-1" })
	env.WaitGone(w)
	equal(t, "volumes", nil, storage.list())
}

func TestGuarantee8ALostReplyMakesNoSecondResourceWhileFindLags(t *testing.T) {
	t.Parallel()
	env, storage := cluster.Namespace(t), newStorage(true)
	storage.lostReplies, storage.hidden = 1, 3
	storage.run(env)
	w := widget("w", "1")
	env.Create(account("ada"), w)
	env.WaitReady(w)
	equal(t, "volumes", []string{"vol-1 w 1 ada"}, storage.list())
	equal(t, "claim", env.Namespace+"/w holds vol-1", w.Annotations[volumeClaim])
}

func TestGuarantee8AClaimOnANameStaysDeletableOnceIDsAreAssigned(t *testing.T) {
	t.Parallel()
	env, storage, w := cluster.Namespace(t), newStorage(true), widget("w", "1")
	storage.volumes["old"] = volume{"old", "w", "1", "ada"}
	storage.run(env)
	w.Annotations = map[string]string{volumeClaim: env.Namespace + "/w holds w"}
	env.Create(account("ada"), w)
	notes(env, w, "old 1")
	env.Delete(w)
	env.WaitGone(w)
	equal(t, "volumes", nil, storage.list())
}

func TestGuarantee8AnAssignedIDHasOneHolder(t *testing.T) {
	t.Parallel()
	env, storage := cluster.Namespace(t), newStorage(true)
	storage.run(env)
	first, sameName, forged := widget("a.1", "1"), widget("a.2", "1"), widget("z", "2")
	env.Create(account("ada"), first)
	env.WaitReady(first)
	sameName.Labels = map[string]string{"policy": "Adopt"}
	forged.Annotations = map[string]string{volumeClaim: env.Namespace + "/z holds vol-1"}
	for _, w := range []*Widget{sameName, forged} {
		env.Create(w)
		contains(t, env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonIDTaken).Message, "a.1")
		env.Delete(w)
		env.WaitGone(w)
	}
	equal(t, "volumes", []string{"vol-1 a 1 ada"}, storage.list())
}

func TestGuarantee8EachObjectsCredentialsAreUsedAtItsDeletionToo(t *testing.T) {
	t.Parallel()
	env, other, storage := cluster.Namespace(t), cluster.Namespace(t), newStorage(true)
	ctl, first, second, third := storage.run(env, watching(env, other)), widget("a", "1"), widget("b", "1"), widget("c", "1")
	env.Create(first)
	env.WaitCondition(first, settle.ConditionReady, "False", "SecretNotFound")
	env.Create(account("ada"))
	env.WaitReady(first)
	other.Create(account("bob"), second)
	other.WaitReady(second)
	other.Create(third)
	other.WaitReady(third)
	equal(t, "volumes", []string{"vol-1 a 1 ada", "vol-2 b 1 bob", "vol-3 c 1 bob"}, storage.list())

	// The credentials go first, as they may when a namespace is deleted.
	other.Delete(account("bob"))
	other.WaitCondition(second, settle.ConditionReady, "False", "SecretNotFound")
	other.Delete(second)
	other.WaitGone(second)
	ctl.Stop()
	env.Delete(first)
	other.Delete(third)
	storage.run(env, watching(env, other))
	env.WaitGone(first)
	other.WaitUntil(third, "be observed", func() bool { return third.Status.ObservedGeneration == third.Generation })
	contains(t, other.WaitCondition(third, settle.ConditionReady, "False", "SecretNotFound").Message, "Secret account", settle.KeepAnnotation)
	equal(t, "volumes", []string{"vol-3 c 1 bob"}, storage.list())
	other.Create(account("bob"))
	other.WaitGone(third)
	equal(t, "volumes", nil, storage.list())
}

func TestGuarantee8ThePolicyDecidesWhatIsWrittenAndDeleted(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		policy, policyAtDeletion string
		exists                   bool
		reason                   string
		left                     []string
	}{
		"manage":                     {"Manage", "Manage", false, settle.ReasonSucceeded, nil},
		"manage someone else's":      {"", "", true, settle.ReasonNotOwned, []string{"old w 0 ada"}},
		"adopt":                      {"Adopt", "Adopt", true, settle.ReasonSucceeded, nil},
		"adopt, and take that back":  {"Adopt", "", true, settle.ReasonSucceeded, []string{"old w 1 ada"}},
		"observe":                    {"Observe", "Observe", true, settle.ReasonSucceeded, []string{"old w 0 ada"}},
		"observe nothing":            {"Observe", "Observe", false, settle.ReasonResourceNotFound, nil},
		"observe, and then manage":   {"Observe", "Manage", true, settle.ReasonSucceeded, []string{"old w 0 ada"}},
		"manage, and then observe":   {"Manage", "Observe", false, settle.ReasonSucceeded, []string{"vol-1 w 1 ada"}},
		"orphan":                     {"Orphan", "Orphan", false, settle.ReasonSucceeded, []string{"vol-1 w 1 ada"}},
		"orphan, and take that back": {"Orphan", "", false, settle.ReasonSucceeded, nil},
		"unknown":                    {"orphan", "orphan", false, settle.ReasonInvalidPolicy, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, storage := cluster.Namespace(t), newStorage(true)
			if c.exists {
				storage.volumes["old"] = volume{"old", "w", "0", "ada"}
			}
			storage.run(env)
			w := widget("w", "1")
			w.Labels = map[string]string{"policy": c.policy}
			env.Create(account("ada"), w)
			env.WaitUntil(w, "have the reason "+c.reason, func() bool { return len(w.Status.Conditions) > 0 && w.Status.Conditions[0].Reason == c.reason })
			env.Edit(w, func() { w.Labels["policy"] = c.policyAtDeletion })
			env.Delete(w)
			env.WaitGone(w)
			equal(t, "volumes", c.left, storage.list())
		})
	}
}

func TestGuarantee8AnUnknownPolicyDeletesNothing(t *testing.T) {
	t.Parallel()
	env, storage := cluster.Namespace(t), newStorage(true)
	storage.run(env)
	w := widget("w", "1")
	env.Create(account("ada"), w)
	env.WaitReady(w)
	env.Edit(w, func() { w.Labels = map[string]string{"policy": "orphan"} })
	env.Delete(w)
	env.WaitUntil(w, "be observed", func() bool { return w.DeletionTimestamp != nil && w.Status.ObservedGeneration == w.Generation })
	env.WaitCondition(w, settle.ConditionStalled, "True", settle.ReasonInvalidPolicy)
	equal(t, "volumes", []string{"vol-1 w 1 ada"}, storage.list())
}

func TestAnExternalThatCannotWorkIsRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	cluster.Namespace(t).Run(func(mgr manager.Manager) error {
		sharded := settle.For(mgr, &Widget{}).Manages(newStorage(true).external()).WithOptions(settle.Options{Selector: labels.Everything()})
		contains(t, fmt.Sprint(sharded.Run(mirror)), "Selector and Manages")
		both := newStorage(true).external()
		both.Delete = func(context.Context, string) error { return nil }
		contains(t, fmt.Sprint(settle.For(mgr, &Widget{}).Manages(both).Run(mirror)), "return them from Connect")
		return nil
	})
}
