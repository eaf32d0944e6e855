package main

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/cfp/cfptest"
	"github.com/settle-k8s/settle/settletest"
)

const acting = "Starting workers"

func podSet(name string) *demov1alpha1.PodSet {
	return &demov1alpha1.PodSet{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: demov1alpha1.PodSetSpec{Replicas: new(int32(1))}}
}

func newSpeaker() *talksv1.Speaker {
	return &talksv1.Speaker{ObjectMeta: metav1.ObjectMeta{Name: "s"}, Spec: talksv1.SpeakerSpec{Name: "Example Speaker", Email: "speaker@example.com"}}
}

func leases(t *testing.T, env *settletest.Env) []coordinationv1.Lease {
	var list coordinationv1.LeaseList
	must(t, env.Client.List(t.Context(), &list, client.InNamespace(env.Namespace)))
	return list.Items
}

func TestOfTwoOperatorsOneActsAndTheOtherTakesOver(t *testing.T) {
	t.Parallel()
	for signal, lease := range map[syscall.Signal]string{syscall.SIGTERM: "15s", syscall.SIGKILL: "10s"} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			args := append(namespaced(t, env, "podset"), "--lease-duration", lease)
			leader := launch(t, env, args...)
			leader.awaitLog(acting)
			standby := launch(t, env, args...)
			standby.awaitProbe("/readyz", http.StatusOK)
			before, after := podSet("before"), podSet("after")
			env.Create(before)
			env.WaitReady(before)
			if log := standby.log(); strings.Contains(log, acting) || !strings.Contains(log, "Starting EventSource") {
				t.Error("the standby acts, or is not warm")
			}

			holder := *leases(t, env)[0].Spec.HolderIdentity
			stopped := time.Now()
			must(t, leader.Process.Signal(signal))
			if code := leader.exitCode(); signal == syscall.SIGTERM && (code != 0 || *leases(t, env)[0].Spec.HolderIdentity == holder) {
				t.Errorf("the leader exited with %d, or kept its lease", code)
			}
			standby.awaitLog(acting)
			t.Logf("the handover took %s", time.Since(stopped).Round(10*time.Millisecond))
			env.Create(after)
			env.WaitReady(after)
			var pods corev1.PodList
			if must(t, env.Client.List(t.Context(), &pods, client.InNamespace(env.Namespace))); len(pods.Items) != 2 {
				t.Errorf("%d pods, want one for each PodSet", len(pods.Items))
			}
			for line := range strings.Lines(leader.log()) {
				if !json.Valid([]byte(line)) {
					t.Errorf("the log has a line that is not JSON: %s", line)
				}
			}
		})
	}
}

func TestALeaderThatLosesItsLeaseExits(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	leader := launch(t, env, append(namespaced(t, env, "podset"), "--lease-duration=6s")...)
	leader.awaitLog(acting)
	lease := &leases(t, env)[0]
	env.Edit(lease, func() { lease.Spec.HolderIdentity, lease.Spec.LeaseDurationSeconds = new("another"), new(int32(3600)) })
	if code := leader.exitCode(); code == 0 || !strings.Contains(leader.log(), "leader election lost") {
		t.Errorf("exit code %d", code)
	}
}

func TestALeaderThatWasFrozenPastItsLeaseWritesNothing(t *testing.T) {
	t.Parallel()
	env, cfp := cluster.Namespace(t), cfptest.NewProxy(t, cfptest.Server(t))
	token := account(t, env, "operator", config.Rules("podset", "talks", "operator-lease"))
	args := []string{
		"--kubeconfig", kubeconfig(t, env, env.Config.Host, token), "--namespaces", env.Namespace,
		"--controllers=podset,talks", "--cfp-url", cfp.URL, "--lease-duration=12s",
	}
	leader := launch(t, env, args...)
	grows, shrinks, speaker := podSet("grows"), podSet("shrinks"), newSpeaker()
	env.Create(grows, shrinks, speaker)
	env.WaitReady(grows)
	env.WaitReady(shrinks)
	env.WaitReady(speaker)

	must(t, leader.Process.Signal(syscall.SIGSTOP))
	// The successor proves that the lease has run out. It dies holding the lease, so any later write is the old leader's.
	successor := launch(t, env, args...)
	successor.awaitLog(acting)
	must(t, successor.Process.Kill())
	successor.exitCode()
	lease := &leases(t, env)[0]
	env.Edit(lease, func() { lease.Spec.LeaseDurationSeconds = new(int32(3600)) })

	env.Edit(grows, func() { grows.Spec.Replicas = new(int32(5)) })
	env.Edit(shrinks, func() { shrinks.Spec.Replicas = new(int32(0)) })
	env.Edit(speaker, func() { speaker.Spec.Name = "Another Name" })
	state := func() map[string]string {
		versions := map[string]string{"writes to the CFP": fmt.Sprint(cfp.Count(http.MethodPost, http.MethodPut, http.MethodDelete))}
		for _, list := range []client.ObjectList{&corev1.PodList{}, &demov1alpha1.PodSetList{}, &talksv1.SpeakerList{}, &coordinationv1.LeaseList{}} {
			must(t, env.Client.List(t.Context(), list, client.InNamespace(env.Namespace)))
			must(t, meta.EachListItem(list, func(item runtime.Object) error {
				obj := item.(client.Object)
				versions[fmt.Sprintf("%T %s", obj, obj.GetName())] = obj.GetResourceVersion()
				return nil
			}))
		}
		return versions
	}
	before := state()

	must(t, leader.Process.Signal(syscall.SIGCONT))
	if code := leader.exitCode(); code == 0 {
		t.Error("the old leader exited with 0")
	}
	if diff := cmp.Diff(before, state()); diff != "" {
		t.Errorf("the old leader wrote (-before +after):\n%s", diff)
	}
}

func TestOperatorsWithDifferentControllersRunSideBySide(t *testing.T) {
	t.Parallel()
	env, elsewhere := cluster.Namespace(t), cluster.Namespace(t)
	launch(t, env, namespaced(t, env, "podset")...)
	launch(t, env, append(namespaced(t, env, "talks"), "--cfp-url", cfptest.Server(t))...)
	outside, set := podSet("outside"), podSet("set")
	speaker := newSpeaker()
	elsewhere.Create(outside)
	env.Create(set, speaker)
	env.WaitReady(set)
	env.WaitReady(speaker)
	if elsewhere.Get("outside", outside); len(outside.Status.Conditions) > 0 || len(leases(t, env)) != 2 {
		t.Errorf("%d leases; outside --namespaces: %+v", len(leases(t, env)), outside.Status)
	}
}

func TestMetricsAreServedOnlyToThoseWhomRBACAllows(t *testing.T) {
	t.Parallel()
	env, addr := cluster.Namespace(t), freeAddr(t)
	args := namespaced(t, env, "podset")
	reader, other := account(t, env, "reader", nil), account(t, env, "other", nil)
	grant(env, "podset", "operator-metrics")
	grant(env, "reader", "metrics-reader")
	launch(t, env, append(args, "--metrics-bind-address", addr)...)
	set := podSet("set")
	env.Create(set)
	env.WaitReady(set)

	selfSigned := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	for token, want := range map[string]string{"": "Unauthorized", other: "Authorization denied", reader: `settle_objects{controller="podset",state="ready"} 1`} {
		env.Eventually(func() error {
			req, _ := http.NewRequest(http.MethodGet, "https://"+addr+"/metrics", nil)
			if token != "" {
				req.Header.Set("Authorization", "Bearer "+token)
			}
			resp, err := selfSigned.Do(req)
			if err != nil {
				return err
			}
			defer resp.Body.Close()
			if body, _ := io.ReadAll(resp.Body); !strings.Contains(string(body), want) {
				return fmt.Errorf("got %s %.200s, want %s", resp.Status, body, want)
			}
			return nil
		})
	}
}

func TestAnOperatorWaitsAliveForAnAPIServerThatIsAway(t *testing.T) {
	t.Parallel()
	env, addr := cluster.Namespace(t), freeAddr(t)
	token := account(t, env, "podset", config.Rules("podset", "operator-lease"))
	p := launch(t, env, "--kubeconfig", kubeconfig(t, env, "https://"+addr, token), "--controllers=podset", "--namespaces", env.Namespace)
	p.awaitLog("Waiting for the API server")
	p.awaitProbe("/healthz", http.StatusOK)
	p.awaitProbe("/readyz", http.StatusServiceUnavailable)

	listener, err := net.Listen("tcp", addr)
	must(t, err)
	defer listener.Close()
	go forward(listener, strings.TrimPrefix(env.Config.Host, "https://"))
	p.awaitProbe("/readyz", http.StatusOK)
	p.awaitLog(acting)
}

func forward(listener net.Listener, to string) {
	pipe := func(dst, src net.Conn) { _, _ = io.Copy(dst, src); dst.Close() }
	for {
		in, err := listener.Accept()
		if err != nil {
			return
		}
		if out, err := net.Dial("tcp", to); err == nil {
			go pipe(in, out)
			go pipe(out, in)
		}
	}
}

func TestABadFlagIsNamed(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	for want, args := range map[string][]string{
		`--controllers has "pods": choose from`: {"--controllers=pods"},
		"needs --cfp-url":                       {"--controllers=talks", "--cfp-url="},
		`--namespaces has "A"`:                  {"--namespaces=A"},
		"at most --max-backoff":                 {"--min-backoff=1h"},
		"use json or text":                      {"--log-format=xml"},
	} {
		p := launch(t, env, slices.Concat(args, []string{"--kubeconfig", env.Kubeconfig})...)
		if code := p.exitCode(); code != 2 || !strings.Contains(p.log(), want) {
			t.Errorf("%v: exit code %d, want 2 and %q", args, code, want)
		}
	}
}
