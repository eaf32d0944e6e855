// Package redisfailover runs Redis with Sentinel. Each pass observes the servers,
// takes the steps that package plan gives, and applies what package render gives.
package redisfailover

import (
	"cmp"
	"context"

	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

type controller struct {
	client     client.Client
	live       client.Reader
	events     events.EventRecorder
	listener   *listener
	configured *configured
}

func (c *controller) reconcile(ctx context.Context, pass *settle.Pass, rf *v1.RedisFailover) error {
	live, err := readChildren(ctx, pass, rf)
	if err != nil {
		return err
	}
	var claimsErr error
	if live.set != nil {
		claimsErr = c.secureClaims(ctx, c.client, rf, live.set)
		if foreignSet(live.set) {
			return cmp.Or(claimsErr, settle.Stalled("OtherOperator",
				"StatefulSet %s was made by another operator, and is left as it is: move the data as docs/redis.md describes", live.set.Name))
		}
	}
	g, invalid := render.New(rf, render.ReadRunning(live.config, live.set))
	if invalid = cmp.Or(invalid, checkStorage(g, live.set)); invalid != nil {
		invalid = settle.Stalled("InvalidSpec", "%w", invalid)
		if live.set != nil {
			g.Spec.Redis.Replicas = *live.set.Spec.Replicas
		}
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
	recordRisks(pass, g, result.risks)
	if err := cmp.Or(claimsErr, invalid, missing); err != nil {
		return err
	}

	if err := applyChildren(ctx, pass, g, live, result.replicas, passwords); err != nil {
		return err
	}
	pass.Report(c.updateClaims(ctx, pass, g, result.replicas))
	pass.Report(result.problem)
	pass.Report(awaitPods(ctx, pass, g, live.set, result))
	return nil
}
