package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/operator"
)

var (
	appKind    = v1.SchemeGroupVersion.WithKind("MyApp")
	childKinds = []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ServiceAccount"), corev1.SchemeGroupVersion.WithKind("Service"),
		appsv1.SchemeGroupVersion.WithKind("Deployment"), policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"),
	}
)

// sample is one side's run.
type sample struct {
	seconds, cpu, memory float64
	creating, restarting requests
	editInRestart        float64 // p99, in seconds
	editAtRest, direct   float64
}

func measureApps(ctx context.Context, out *results) {
	self := get(os.Executable())
	for range *rounds {
		floor := runFloor(ctx)
		us := runController(ctx, ours(), ours())
		plain := runController(ctx, []string{self, "plain"}, []string{self, "plain", "fifo"})
		n := float64(*apps)
		out.add(floor, "new apps: floor, s")
		out.add(us.seconds/floor, "new apps: ours / floor")
		out.add(us.seconds/plain.seconds, "new apps: ours / plain")
		if *peer != "" {
			out.add(us.seconds/runPeer(ctx), "new apps: ours / peer")
		}
		for i, s := range []sample{us, plain} {
			side := []string{"ours", "plain"}[i]
			out.add(s.creating.childWrites/n, "%s: child writes per new app", side)
			out.add(s.creating.statusWrites/n, "%s: status writes per new app", side)
			out.add(s.creating.events/n, "%s: events per new app", side)
			out.add(s.creating.gets/n, "%s: gets per new app", side)
			out.add(s.creating.conflicts, "%s: conflicts", side)
			out.add(s.restarting.childWrites+s.restarting.statusWrites+s.restarting.events+s.restarting.gets, "%s: writes and gets in a restart", side)
			out.add(s.cpu, "%s: CPU for new apps, s", side)
			out.add(s.memory, "%s: peak memory, MiB", side)
			out.add(s.editInRestart*1000, "%s: edit in a restart, p99, ms", side)
		}
		out.add(plain.editInRestart/us.editInRestart, "edit in a restart: plain with FIFO / ours")
		out.add(us.editAtRest/us.direct, "edit at rest: ours / direct write")
		out.add(us.memory/plain.memory, "peak memory: ours / plain")
	}
}

func appName(i int) string { return fmt.Sprintf("app%05d", i) }

func (r *rig) applyApp(name, image string) error {
	app := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"image": image, "port": int64(8080)}}}
	app.SetGroupVersionKind(appKind)
	app.SetNamespace(namespace)
	app.SetName(name)
	return r.client.Apply(r.ctx, client.ApplyConfigurationFromUnstructured(app))
}

func (r *rig) createApps() { each(*apps, func(i int) error { return r.applyApp(appName(i), "web:0") }) }

// timeNewApps calls begin, and times from the first app's status until all have one, and their children.
func (r *rig) timeNewApps(begin func()) float64 {
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(appKind)
	must(r.client.List(r.ctx, &list, client.InNamespace(namespace), client.Limit(1)))
	changes := get(r.client.Watch(r.ctx, &list, client.InNamespace(namespace), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}}))
	defer changes.Stop()
	begin()
	var start time.Time
	for done := map[string]bool{}; len(done) < *apps; {
		app, ok := (<-changes.ResultChan()).Object.(*unstructured.Unstructured)
		if !ok {
			must(fmt.Errorf("the watch ended after %d apps", len(done)))
		}
		if observed, _, _ := unstructured.NestedInt64(app.Object, "status", "observedGeneration"); observed > 0 {
			if done[app.GetName()] = true; start.IsZero() {
				start = time.Now()
			}
		}
	}
	for _, kind := range childKinds {
		for r.count(kind) < *apps {
			time.Sleep(250 * time.Millisecond)
		}
	}
	return time.Since(start).Seconds()
}

// runFloor makes only the writes that cannot be avoided, from objects that are ready beforehand.
func runFloor(ctx context.Context) float64 {
	r := newRig(ctx, false, true)
	defer r.stop()
	r.createApps()
	var list v1.MyAppList
	must(r.client.List(ctx, &list))
	children, bodies := make([][]client.Object, *apps), make([][][]byte, *apps)
	for i := range list.Items {
		children[i] = get(render.New(&list.Items[i], v1.Settings{})).Children(render.Surroundings{}).All()
		for _, child := range children[i] {
			child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(&list.Items[i], appKind)})
			bodies[i] = append(bodies[i], get(json.Marshal(get(offline.Plain(child)))))
		}
	}
	c := get(client.New(r.account, client.Options{Scheme: operator.NewScheme(), FieldOwner: "floor"}))
	done := make(chan struct{})
	defer func() { <-done }()
	return r.timeNewApps(func() {
		go func() {
			defer close(done)
			each(*apps, func(i int) error {
				for j, child := range children[i] {
					if err := c.Patch(ctx, child, client.RawPatch(types.ApplyPatchType, bodies[i][j]), client.FieldValidation(metav1.FieldValidationIgnore)); err != nil {
						return err
					}
				}
				setStatus(&list.Items[i], &appsv1.Deployment{})
				return c.Status().Update(ctx, &list.Items[i])
			})
		}()
	})
}

// runController measures new apps with one command line, and restarts with the other.
func runController(ctx context.Context, first, again []string) (s sample) {
	r := newRig(ctx, false, true)
	defer r.stop()
	r.createApps()
	var p *process
	defer func() { p.stop() }()
	before := r.requests(requests{})
	s.seconds = r.timeNewApps(func() { p = r.start(first) })
	p.rest()
	s.creating, s.cpu, s.memory = r.requests(before), p.cpuSeconds(), p.peakMiB()
	p.stop()

	before = r.requests(requests{})
	p = r.start(again)
	<-p.synced
	p.rest()
	s.restarting = r.requests(before)
	s.editAtRest = r.timeEdits(100, "web:1", r.applyApp)
	s.direct = r.timeEdits(100, "web:1", func(name, _ string) error {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"revisionHistoryLimit":3}}`))
		return r.client.Patch(ctx, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}, patch)
	})
	p.stop()

	p = r.start(again)
	<-p.synced
	s.editInRestart = r.timeEdits(10, "web:2", r.applyApp)
	return s
}

// timeEdits edits the last apps in turn, and returns the 99th percentile of the time until each one's Deployment has the image.
func (r *rig) timeEdits(n int, image string, edit func(name, image string) error) float64 {
	var list appsv1.DeploymentList
	must(r.client.List(r.ctx, &list, client.InNamespace(namespace), client.Limit(1)))
	changes := get(r.client.Watch(r.ctx, &list, client.InNamespace(namespace), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}}))
	defer changes.Stop()
	var times []float64
	for i := range min(n, *apps) {
		name, start := appName(*apps-1-i), time.Now()
		must(edit(name, image))
		for event := range changes.ResultChan() {
			if d := event.Object.(*appsv1.Deployment); d.Name == name && d.Spec.Template.Spec.Containers[0].Image == image {
				break
			}
		}
		times = append(times, time.Since(start).Seconds())
		time.Sleep(50 * time.Millisecond) // Each edit is on its own.
	}
	return quantile(times, 0.989)
}

func runPeer(ctx context.Context) float64 {
	r := newRig(ctx, false, *peerBefore == "")
	defer r.stop()
	if *peerBefore != "" {
		must(r.applyFiles(*peerBefore))
	}
	args := strings.Fields(*peer)
	if *peerAfter != "" {
		p := r.start(args)
		r.until(func() bool { return r.applyFiles(*peerAfter) == nil })
		r.until(func() bool { _, err := r.client.RESTMapper().RESTMapping(appKind.GroupKind()); return err == nil })
		p.stop()
	}
	r.createApps()
	var p *process
	defer func() { p.stop() }()
	return r.timeNewApps(func() { p = r.start(args) })
}
