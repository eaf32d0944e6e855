package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// largeRun is the number of apps from which a size gets at most largeRounds rounds.
const largeRun, largeRounds = 10000, 3

var (
	appKind    = v1.SchemeGroupVersion.WithKind("MyApp")
	childKinds = []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ServiceAccount"), corev1.SchemeGroupVersion.WithKind("Service"),
		appsv1.SchemeGroupVersion.WithKind("Deployment"), policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"),
	}
)

// sample is what one side has needed for one task. cpu is its own CPU time, and total includes the control plane's.
type sample struct {
	seconds, cpu, total, memory float64
	planeAllocated, reads       float64
	requests                    requests
}

// measure runs a task that returns its own duration. p is nil if the task starts it.
// The counts go on until the side is at rest, so that none can put its work off.
func (r *rig) measure(p *process, task func() (*process, float64)) (s sample) {
	requests, own, reads := r.requests(requests{}), 0.0, 0.0
	planeBefore, allocatedBefore := r.planeUse()
	if p != nil {
		own, reads = p.cpuSeconds(), p.reads()
	}
	p, s.seconds = task()
	p.rest()
	s.cpu, s.memory, s.reads = p.cpuSeconds()-own, p.peakMiB(), p.reads()-reads
	plane, allocated := r.planeUse()
	s.total, s.planeAllocated, s.requests = s.cpu+plane-planeBefore, allocated-allocatedBefore, r.requests(requests)
	return s
}

// compare adds the figures of one round of a task.
func (r *results) compare(task string, apps int, us, plain sample) {
	r.add(us.seconds/plain.seconds, "%s: time, ours / plain", task)
	r.add(us.total/plain.total, "%s: CPU with the control plane's, ours / plain", task)
	r.add(us.planeAllocated/plain.planeAllocated, "%s: the control plane's allocations, ours / plain", task)
	r.add(us.memory/plain.memory, "%s: peak memory, ours / plain", task)
	for i, s := range []sample{us, plain} {
		name, n := task+": "+[]string{"ours", "plain"}[i], float64(apps)
		r.add(s.seconds, "%s, s", name)
		r.add(s.cpu, "%s, own CPU, s", name)
		r.add(s.total, "%s, CPU with the control plane's, s", name)
		r.add(s.cpu/(s.total-s.cpu), "%s, own CPU / the control plane's", name)
		r.add(s.reads/n, "%s, read system calls per app", name)
		r.add(s.memory, "%s, peak memory, MiB", name)
		r.add(s.requests.childWrites/n, "%s, child writes per app", name)
		r.add(s.requests.statusWrites/n, "%s, status writes per app", name)
		r.add(s.requests.events/n, "%s, events per app", name)
		r.add(s.requests.gets/n, "%s, gets per app", name)
		r.add(s.requests.conflicts/n, "%s, conflicts per app", name)
	}
}

// inTurn runs the sides of a round. Each round starts with another, so that none always has the same place.
func inTurn(round int, sides ...func()) {
	for i := range sides {
		sides[(round+i)%len(sides)]()
	}
}

// measureApps times new apps until each has its children and a status. No pods are made.
func measureApps(ctx context.Context, out *results) {
	var firstCPU [2][]float64
	for _, n := range sizes {
		task := fmt.Sprint(n, " new apps")
		for round := range *rounds {
			if n >= largeRun && round == largeRounds {
				break
			}
			var floor, other float64
			var us, plain sample
			sides := []func(){
				func() { us = runNewApps(ctx, n, ours()) }, func() { plain = runNewApps(ctx, n, plainSide()) }, func() { floor = runFloor(ctx, n) },
			}
			if *peer != "" {
				sides = append(sides, func() { other = runPeer(ctx, n) })
			}
			inTurn(round, sides...)
			out.add(floor, "%s: floor, s", task)
			out.add(us.seconds/floor, "%s: time, ours / floor", task)
			if *peer != "" {
				out.add(us.seconds/other, "%s: time, ours / peer", task)
			}
			out.compare(task, n, us, plain)
			for i, s := range []sample{us, plain} {
				if n == sizes[0] {
					firstCPU[i] = append(firstCPU[i], s.cpu)
				} else {
					out.add(s.cpu/quantile(firstCPU[i], 0.5), "%s: %s, own CPU / that for %d", task, []string{"ours", "plain"}[i], sizes[0])
				}
			}
		}
	}
}

func runNewApps(ctx context.Context, n int, args []string) sample {
	r := newRig(ctx, false, true)
	defer r.stop()
	r.applyApps(n, "web:0")
	var p *process
	defer func() { p.stop() }()
	return r.measure(nil, func() (*process, float64) {
		seconds := r.timeNewApps(n, func() { p = r.start(args) })
		return p, seconds
	})
}

// measureReady times new apps until they are ready, with the workload controllers and the nodes at work. It then gives all a new image.
func measureReady(ctx context.Context, out *results) {
	run := func(args []string) (created, changed sample) {
		r := newRig(ctx, true, true)
		defer r.stop()
		p := r.start(args)
		defer p.stop()
		<-p.synced
		p.rest()
		deploy := func(generation int64) sample {
			return r.measure(p, func() (*process, float64) {
				start := time.Now()
				r.awaitApps(*readyApps, func() { r.applyApps(*readyApps, fmt.Sprint("web:", generation)) }, func(app *v1.MyApp) bool {
					return app.Status.ObservedGeneration == generation && meta.IsStatusConditionTrue(app.Status.Conditions, "Ready")
				})
				return p, time.Since(start).Seconds()
			})
		}
		return deploy(1), deploy(2)
	}
	for round := range *rounds {
		var created, changed [2]sample
		inTurn(round, func() { created[0], changed[0] = run(ours()) }, func() { created[1], changed[1] = run(plainSide()) })
		out.compare(fmt.Sprint(*readyApps, " apps until ready"), *readyApps, created[0], created[1])
		out.compare(fmt.Sprint(*readyApps, " new images"), *readyApps, changed[0], changed[1])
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

func (r *rig) applyApps(n int, image string) {
	each(n, func(i int) error { return r.applyApp(appName(i), image) })
}

// watch returns the changes from now on to the objects of a list's kind.
func watch[T client.Object](r *rig, list client.ObjectList) (next func() T, stop func()) {
	must(r.client.List(r.ctx, list, client.InNamespace(namespace), client.Limit(1)))
	from := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}}
	changes := get(r.client.Watch(r.ctx, list, client.InNamespace(namespace), from))
	return func() T {
		event := <-changes.ResultChan()
		obj, ok := event.Object.(T)
		if !ok {
			must(fmt.Errorf("the watch has ended with %v", event))
		}
		return obj
	}, changes.Stop
}

// awaitApps runs work, and returns when that has ended and n apps are done. It returns the time at which the first one was.
func (r *rig) awaitApps(n int, work func(), isDone func(*v1.MyApp) bool) (first time.Time) {
	next, stop := watch[*v1.MyApp](r, &v1.MyAppList{})
	defer stop()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		work()
	}()
	for done := map[string]bool{}; len(done) < n; {
		if app := next(); isDone(app) {
			if done[app.Name] = true; first.IsZero() {
				first = time.Now()
			}
		}
	}
	<-ended
	return first
}

// timeNewApps runs work, and times from the first app's status until all have one, and their children.
func (r *rig) timeNewApps(n int, work func()) float64 {
	start := r.awaitApps(n, work, func(app *v1.MyApp) bool { return app.Status.ObservedGeneration > 0 })
	for _, kind := range childKinds {
		for r.count(kind) < n {
			time.Sleep(250 * time.Millisecond)
		}
	}
	return time.Since(start).Seconds()
}

func runPeer(ctx context.Context, n int) float64 {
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
	r.applyApps(n, "web:0")
	var p *process
	defer func() { p.stop() }()
	return r.timeNewApps(n, func() { p = r.start(args) })
}
