package settle_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

var fastCreate = withOptions(settle.Options{FastCreate: true})

// podFromValue applies a Deployment whose pod's spec is the Widget's value.
func podFromValue(ctx context.Context, pass *settle.Pass, w *Widget) error {
	return pass.Apply(ctx, settle.Object(deploymentOf(w.Spec.Value)))
}

func requestsTo(resource string, requests settletest.Requests) (verbs []string) {
	for _, r := range requests {
		if r.Resource == resource && r.Verb != "list" && r.Verb != "watch" {
			verbs = append(verbs, r.Verb)
		}
	}
	return verbs
}

func TestFastCreateConvertsTheOwnershipWhenAChangeFirstRemovesAField(t *testing.T) {
	t.Parallel()
	const (
		first   = `{containers: [{name: app, image: "app:1", env: [{name: A, value: "1"}, {name: B, value: "1"}]}]}`
		larger  = `{containers: [{name: app, image: "app:2", env: [{name: A, value: "2"}, {name: B, value: "1"}, {name: C, value: "1"}]}]}`
		smaller = `{containers: [{name: app, image: "app:2", env: [{name: B, value: "1"}, {name: C, value: "1"}]}]}`
		least   = `{containers: [{name: app, image: "app:2"}]}`
	)
	exact := []string{"get", "patch", "apply"}
	for name, c := range map[string]struct {
		restart, editWhileDown, staysOn bool
		want                            []string
	}{
		"in the same process":        {want: exact},
		"after a restart":            {restart: true, staysOn: true, want: exact},
		"with the option turned off": {restart: true, want: exact},
		"while the process is down":  {restart: true, staysOn: true, editWhileDown: true, want: []string{"get", "patch", "patch", "apply"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			ctl, w, d := runWith(env, fastCreate, podFromValue), widget("w", first), &appsv1.Deployment{ObjectMeta: named("d")}
			step := func(what string, want ...string) {
				t.Helper()
				env.WaitReady(w)
				equal(t, "the requests for "+what, want, requestsTo("deployments", ctl.Settle()))
			}
			env.Create(w)
			step("a new child", "get", "create")
			set(env, w, larger)
			step("a change that removes nothing", "apply")
			patchAs(t, env, "injector", d, types.StrategicMergePatchType, addSidecar)
			step("an addition")

			if c.restart {
				if ctl.Stop(); c.editWhileDown {
					set(env, w, smaller)
				}
				if ctl = runWith(env, withOptions(settle.Options{FastCreate: c.staysOn}), podFromValue); !c.editWhileDown {
					step("a restart")
				}
			}
			set(env, w, smaller)
			step("the first removal", c.want...)
			equal(t, "the containers", map[string]string{"app": "B C", "sidecar": ""}, contents(env))
			set(env, w, least)
			step("the second removal", "apply")
			equal(t, "the containers in the end", map[string]string{"app": "", "sidecar": ""}, contents(env))
			for _, event := range env.Events(w) {
				equal(t, "the event "+event.Message+" is about the creation", false, event.Reason == "Created")
			}
		})
	}
}

func TestFastCreateMakesNoChildThatAnApplyWouldRefuse(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	ctl, w := runWith(env, fastCreate, podFromValue), widget("w", `{containers: [{name: app, image: "app:1", env: [{name: A}, {name: A}]}]}`)
	env.Create(w)
	contains(t, env.WaitCondition(w, "Stalled", "True", "InvalidChild").Message, "duplicate")
	set(env, w, `{containers: [{name: app, image: "app:1", colour: red}]}`)
	contains(t, env.WaitCondition(w, "Stalled", "True", "InvalidChild").Message, "colour")
	equal(t, "creates", 0, ctl.Requests().Count("create", "deployments"))
	set(env, w, `{containers: [{name: app}]}`)
	contains(t, env.WaitCondition(w, "Stalled", "True", "InvalidChild").Message, "image: Required")
	set(env, w, plainPod)
	env.WaitReady(w)
}

func TestFastCreateSendsProtobufOnlyForFieldsThatTheServerHasAccepted(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	var protobuf atomic.Int32
	// This stands for an older server. It does not know the field hostUsers, and would drop that from protobuf.
	older := settletest.WithTransport(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Body != nil && strings.Contains(r.URL.Path, "/deployments") {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("hostUsers"), []byte("hostUzers"))))
				if r.Header.Get("Content-Type") == runtime.ContentTypeProtobuf {
					protobuf.Add(1)
				}
			}
			return next.RoundTrip(r)
		})
	})
	runWith(env, fastCreate, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		d := deploymentOf(w.Spec.Value)
		d.SetName(w.Name)
		return pass.Apply(ctx, settle.Object(d))
	}, older)
	for i, name := range []string{"first", "second"} {
		w := widget(name, plainPod)
		env.Create(w)
		env.WaitReady(w)
		equal(t, "the creates as protobuf after the "+name, int32(i), protobuf.Load())
	}
	for _, name := range []string{"newer", "again"} {
		w := widget(name, `{containers: [{name: app, image: "app:1"}], hostUsers: false}`)
		env.Create(w)
		contains(t, env.WaitCondition(w, "Stalled", "True", "InvalidChild").Message, "hostUzers")
		err := env.Client.Get(t.Context(), client.ObjectKeyFromObject(w), &appsv1.Deployment{})
		equal(t, "the child of "+name+" is absent", true, apierrors.IsNotFound(err))
	}
}

func TestInABurstAWatchOfNamesReplacesTheReadsAndStillFindsEachTakenName(t *testing.T) {
	t.Parallel()
	const parents, middle = 200, "w100"
	env := cluster.Namespace(t)
	own := labels.Set{"burst": env.Namespace}
	create := func(name string, taken bool) *Widget {
		if taken {
			env.Create(&corev1.ServiceAccount{ObjectMeta: named(name)})
		}
		w := widget(name, "")
		w.Labels = own
		env.Create(w)
		return w
	}
	var widgets, blocked []*Widget
	for i := range parents {
		taken := i%40 == 30
		if widgets = append(widgets, create(fmt.Sprintf("w%03d", i), taken)); taken {
			blocked = append(blocked, widgets[i])
		}
	}

	pause := newGate()
	ctl := runWith(env, func(b *settle.Builder[*Widget]) {
		b.Owns(&corev1.ServiceAccount{}).WithOptions(settle.Options{Name: "burst", FastCreate: true, Workers: 1, Selector: own.AsSelector()})
	}, func(ctx context.Context, pass *settle.Pass, w *Widget) error {
		if w.Name == middle {
			pause.wait(ctx)
		}
		return pass.Apply(ctx, configMap(w.Name, ""), corev1ac.ServiceAccount(w.Name, ""))
	}, settletest.WithManager(func(o *manager.Options) { o.Cache.DefaultNamespaces = map[string]cache.Config{} }))
	atLeast(env, &pause.entered, 1)
	if gets := ctl.Requests().Count("get", ""); gets > parents/2 {
		t.Errorf("%d reads for %d children", gets, parents)
	}

	t.Log("a watch that is behind proves nothing about a newer parent")
	release := ctl.HoldWatches("serviceaccounts")
	defer release()
	blocked = append(blocked, create("late", true))
	close(pause.open)
	for _, w := range slices.Backward(blocked) {
		env.WaitCondition(w, "Stalled", "True", "NotOwned")
		release()
	}
	env.WaitReady(widgets[parents-1])
	var made corev1.ConfigMapList
	if err := env.Client.List(t.Context(), &made, client.InNamespace(env.Namespace), client.HasLabels{settle.ControllerLabel}); err != nil {
		t.Fatal(err)
	}
	for _, child := range made.Items {
		equal(t, "the parent of "+child.Name+" has a name that is taken", false, slices.ContainsFunc(blocked, func(w *Widget) bool { return w.Name == child.Name }))
	}
}
