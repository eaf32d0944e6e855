package settle_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// startGuarded starts a guarded manager. It returns the manager, and a context with the values that its runnables get.
func startGuarded(t *testing.T, env *settletest.Env, options manager.Options) (manager.Manager, context.Context) {
	t.Helper()
	config := rest.CopyConfig(env.Config)
	options.Scheme, options.Metrics = env.Client.Scheme(), metricsserver.Options{BindAddress: "0"}
	settle.GuardLease(config, &options)
	mgr, err := manager.New(config, options)
	if err != nil {
		t.Fatal(err)
	}
	contexts := make(contextReporter, 1)
	if err := mgr.Add(contexts); err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = mgr.Start(t.Context()) // It returns an error when it loses the lease.
	}()
	t.Cleanup(func() { <-done })
	return mgr, context.WithoutCancel(<-contexts)
}

type contextReporter chan context.Context

func (contextReporter) NeedLeaderElection() bool { return false }

func (c contextReporter) Start(ctx context.Context) error {
	c <- ctx
	return nil
}

func TestAManagerStopsWritingWhenItsLeaseRunsOut(t *testing.T) {
	t.Parallel()
	for name, lockFor := range map[string]func(*settletest.Env) resourcelock.Interface{
		"the manager's lock": func(*settletest.Env) resourcelock.Interface { return nil },
		"the user's lock": func(env *settletest.Env) resourcelock.Interface {
			return &resourcelock.LeaseLock{
				LeaseMeta:  metav1.ObjectMeta{Namespace: env.Namespace, Name: "leader"},
				Client:     coordinationclient.NewForConfigOrDie(env.Config),
				LockConfig: resourcelock.ResourceLockConfig{Identity: "me"},
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			heldByAnother := coordinationv1.LeaseSpec{HolderIdentity: new("another"), LeaseDurationSeconds: new(int32(3600))}
			lease := &coordinationv1.Lease{ObjectMeta: named("leader"), Spec: heldByAnother}
			env.Create(lease)
			mgr, ctx := startGuarded(t, env, manager.Options{
				LeaderElection: true, LeaderElectionID: "leader", LeaderElectionNamespace: env.Namespace, LeaderElectionResourceLockInterface: lockFor(env),
				LeaseDuration: new(9 * time.Second), RenewDeadline: new(6 * time.Second), RetryPeriod: new(200 * time.Millisecond),
			})
			c := client.NewNamespacedClient(mgr.GetClient(), env.Namespace)
			// The writes have a context of their own, to show that the client itself is guarded.
			write := func(name string) error { return c.Create(t.Context(), &corev1.Secret{ObjectMeta: named(name)}) }

			if leaseErr, writeErr := settle.CheckLease(ctx), write("standby"); leaseErr == nil || writeErr != nil {
				t.Errorf("on a standby, CheckLease gives %v and a write gives %v; want only the first to fail", leaseErr, writeErr)
			}

			env.Edit(lease, func() { lease.Spec.HolderIdentity = nil })
			env.Eventually(func() error { return settle.CheckLease(ctx) })
			if err := write("leader"); err != nil {
				t.Errorf("the leader cannot write: %v", err)
			}

			env.Edit(lease, func() { lease.Spec = heldByAnother })
			env.Eventually(func() error {
				if settle.CheckLease(ctx) == nil {
					return errors.New("the lease has not run out")
				}
				return nil
			})
			contains(t, fmt.Sprint(write("late")), "has run out")
			contains(t, fmt.Sprint(c.Delete(t.Context(), &corev1.Secret{ObjectMeta: named("leader")})), "has run out")

			var secrets corev1.SecretList
			if err := errors.Join(
				mgr.GetAPIReader().List(t.Context(), &secrets, client.InNamespace(env.Namespace)),
				mgr.GetClient().Create(t.Context(), &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: "unknown"}}),
			); err != nil {
				t.Fatalf("reads and reviews need no lease: %v", err)
			}
			var names []string
			for _, secret := range secrets.Items {
				names = append(names, secret.Name)
			}
			equal(t, "the stored Secrets", []string{"leader", "standby"}, names)
		})
	}
}

func TestWithoutLeaderElectionNoLeaseIsNeeded(t *testing.T) {
	t.Parallel()
	_, ctx := startGuarded(t, cluster.Namespace(t), manager.Options{})
	if err := settle.CheckLease(ctx); err != nil {
		t.Error(err)
	}
}
