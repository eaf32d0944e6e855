// Package myapp runs the MyApp controller, and the AppClass controller that
// spreads a change of class over the apps in waves.
//
// A pass turns the app's spec and its class's settings into a release. If something is
// in that release's way, the last one that was applied stays, and is repaired. Otherwise
// the new one is applied beside what the pods of earlier releases still need.
package myapp

import (
	"context"
	"errors"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

type controller struct {
	client    client.Client
	reader    client.Reader // reads from the API server, not the cache
	revisions revisions
	key       *digestKey
	hosts     hostClaims
	verdicts  verdicts
}

// run is one pass over one app.
type run struct {
	*controller
	pass *settle.Pass
	app  *v1.MyApp
	// live is the Deployment at the start of the pass, or nil.
	live *appsv1.Deployment
	// stored is the encoded record, and recorded decodes it.
	stored   string
	recorded func() record
	// otherBudgets lists them once for all releases.
	otherBudgets func() ([]policyv1.PodDisruptionBudget, error)
	// readyWith is the class revision with which this generation was ready before the pass, if it was.
	readyWith string
	// risks do no harm to the running pods, but will later. riskReason is that of the first.
	risks      []string
	riskReason string
}

func (c *controller) reconcile(ctx context.Context, pass *settle.Pass, app *v1.MyApp) (err error) {
	r := &run{controller: c, pass: pass, app: app}
	if app.Status.ObservedGeneration == app.Generation && meta.IsStatusConditionTrue(app.Status.Conditions, settle.ConditionReady) {
		r.readyWith = app.Status.ClassRevision
	}
	if r.live, err = settle.Child[appsv1.Deployment](ctx, pass, app.Name); err != nil {
		return err
	}
	copyCounts(app, r.live)
	if err := r.reportJobs(ctx); err != nil {
		return err
	}
	if r.stored, err = r.storedRecord(ctx); err != nil {
		return err
	}
	r.recorded = sync.OnceValue(func() record { return decodeRecord(r.stored, app) })
	r.otherBudgets = sync.OnceValues(func() ([]policyv1.PodDisruptionBudget, error) { return c.listOtherBudgets(ctx, app.Namespace) })
	defer r.reportRisks()

	next, obstacle := r.prepare(ctx)
	if obstacle == nil {
		obstacle = r.preflight(ctx, next)
	}
	if obstacle != nil {
		return errors.Join(obstacle, r.hold(ctx, next, false))
	}
	m, err := r.migration(ctx, next)
	if err != nil {
		return err
	}
	if m.due {
		// The hold comes first, since it gives the migration its account.
		held := r.hold(ctx, next, m.needsClaim())
		return errors.Join(m.advance(ctx), held)
	}
	if err := m.removeOldJobs(ctx); err != nil {
		return err
	}
	return r.release(ctx, next)
}
