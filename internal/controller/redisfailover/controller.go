// Package redisfailover runs Redis with Sentinel. Each pass observes the servers,
// takes the steps that package plan gives, and applies what package render gives.
package redisfailover

import (
	"cmp"
	"context"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

type controller struct {
	client     client.Client
	events     events.EventRecorder
	listener   *listener
	configured *configured
}

func (c *controller) reconcile(ctx context.Context, pass *settle.Pass, rf *v1.RedisFailover) error {
	live, err := settle.Child[appsv1.StatefulSet](ctx, pass, "rfr-"+rf.Name)
	if err != nil {
		return err
	}
	if live != nil && live.Spec.Template.Labels[settle.ControllerLabel] != render.Controller {
		return settle.Stalled("OtherOperator", "StatefulSet %s was made by another operator, and is left as it is: move the data as docs/redis.md describes", live.Name)
	}
	g, invalid := render.New(rf)
	if invalid = cmp.Or(invalid, checkStorage(g, live)); invalid != nil {
		invalid = settle.Stalled("InvalidSpec", "%w", invalid)
	}
	passwords, missing, err := storePasswords(ctx, pass, g)
	if err != nil {
		return err
	}

	// What runs is healed even while the spec cannot be applied.
	result, err := c.heal(ctx, pass, g, live, passwords)
	if err != nil {
		return err
	}
	result.record(pass, rf)
	if err := cmp.Or(invalid, missing); err != nil {
		return err
	}

	set := g.StatefulSet(result.replicas, passwords)
	if live != nil {
		set.Spec.VolumeClaimTemplates = live.Spec.VolumeClaimTemplates // They cannot change, so the claims themselves do.
	}
	var children []runtime.ApplyConfiguration
	for _, child := range append(g.Children(), set) {
		children = append(children, settle.Object(child))
	}
	if err := pass.Apply(ctx, children...); err != nil {
		return err
	}
	pass.Report(c.updateClaims(ctx, pass, g, result.replicas))
	pass.Report(result.problem)
	pass.Report(awaitPods(ctx, pass, g, live, result))
	return nil
}
