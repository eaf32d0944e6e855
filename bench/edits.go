package main

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// edits is one side's run. The times are in seconds, at the 99th percentile.
type edits struct {
	restarting                requests
	inRestart, atRest, direct float64
}

// measureEdits times single edits among many apps, at rest and just after a restart.
func measureEdits(ctx context.Context, out *results) {
	for round := range *rounds {
		var us, plain edits
		inTurn(round, func() { us = runEdits(ctx, sizes[0], ours()) }, func() { plain = runEdits(ctx, sizes[0], plainSide()) })
		for i, e := range []edits{us, plain} {
			side := []string{"ours", "plain"}[i]
			out.add(e.restarting.childWrites+e.restarting.statusWrites+e.restarting.events+e.restarting.gets, "restart: %s, writes and gets", side)
			out.add(e.inRestart*1000, "edit in a restart: %s, ms", side)
			out.add(e.atRest/e.direct, "edit at rest: %s / direct write", side)
		}
		out.add(us.inRestart/plain.inRestart, "edit in a restart: ours / plain")
	}
}

func runEdits(ctx context.Context, n int, args []string) (e edits) {
	r := newRig(ctx, false, true)
	defer r.stop()
	r.applyApps(n, "web:0")
	var p *process
	defer func() { p.stop() }()
	r.timeNewApps(n, func() { p = r.start(args) })
	p.rest()
	restart := func() {
		p.stop()
		p = r.start(args)
		<-p.synced
	}

	before := r.requests(requests{})
	restart()
	p.rest()
	e.restarting = r.requests(before)
	e.atRest = r.timeEdits(n, 100, "web:1", r.applyApp)
	e.direct = r.timeEdits(n, 100, "web:1", func(name, _ string) error {
		return r.client.Patch(ctx, &appsv1.Deployment{ObjectMeta: named(name)}, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"revisionHistoryLimit":3}}`)))
	})
	restart()
	e.inRestart = r.timeEdits(n, 10, "web:2", r.applyApp)
	return e
}

// timeEdits edits the last of n apps in turn, and returns the 99th percentile of the time until each one's Deployment has the image.
func (r *rig) timeEdits(n, count int, image string, edit func(name, image string) error) float64 {
	next, stop := watch[*appsv1.Deployment](r, &appsv1.DeploymentList{})
	defer stop()
	var times []float64
	for i := range min(count, n) {
		name, start := appName(n-1-i), time.Now()
		must(edit(name, image))
		for d := next(); d.Name != name || d.Spec.Template.Spec.Containers[0].Image != image; {
			d = next()
		}
		times = append(times, time.Since(start).Seconds())
		time.Sleep(50 * time.Millisecond) // Each edit is on its own.
	}
	return quantile(times, 0.989)
}
