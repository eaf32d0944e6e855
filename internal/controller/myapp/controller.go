// Package myapp runs the MyApp controller, and the AppClass controller that
// spreads a change of class over the apps in waves.
//
// A pass turns the app's spec and its class's settings into a release. If something is
// in that release's way, the last one that was applied stays, and is repaired. Otherwise
// the new one goes through its migration and its canary, and is applied beside what the pods of
// earlier releases still need. During a rollback, an earlier revision takes the place of the spec.
package myapp

import (
	"context"
	"errors"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/rollout"
)

type controller struct {
	client    client.Client
	reader    client.Reader // reads from the API server, not the cache
	recorder  events.EventRecorder
	started   func() time.Time // when this process ran its first pass
	revisions revisions
	key       *digestKey
	hosts     hostClaims
	verdicts  verdicts
	// countsDue has, by the UID of each app that is rolling out, the time from which its pod counts may be written again.
	countsDue *cache.Expiring
}

// run is one pass over one app.
type run struct {
	*controller
	pass *settle.Pass
	app  *v1.MyApp
	// storedStatus is the app's status at the start of the pass.
	storedStatus *v1.MyAppStatus
	// live is the Deployment at the start of the pass, or nil. jobs are the migrations and the commands of canaries.
	live *appsv1.Deployment
	jobs []*batchv1.Job
	// stored is the encoded record, and recorded decodes it. sources are the ConfigMaps and Secrets as its pods got them.
	stored   string
	recorded func() record
	sources  rollout.Sources
	// history decodes revisionObjects, and running is the revision that the Deployment has.
	revisionObjects []*appsv1.ControllerRevision
	history         func() rollout.History
	running         numbered
	// state is that of a canary or a rollback, and stateText its annotation. hadRollout says that the last status showed one.
	state      rollout.State
	stateText  string
	hadRollout bool
	queryValue *float64
	// otherBudgets lists them once for all releases.
	otherBudgets func() ([]policyv1.PodDisruptionBudget, error)
	// readyWith is the class revision with which this generation was ready before the pass, if it was.
	readyWith string
	// risks do no harm to the running pods, but will later. riskReason is that of the first.
	risks      []string
	riskReason string
}

func (c *controller) reconcile(ctx context.Context, pass *settle.Pass, app *v1.MyApp) error {
	r := &run{controller: c, pass: pass, app: app, storedStatus: app.Status.DeepCopy(), hadRollout: app.Status.Rollout.Phase != ""}
	defer r.exportRollout()
	defer r.reportRisks()
	if err := r.read(ctx); err != nil {
		return err
	}
	if r.state.Phase == v1.RolloutRolledBack {
		return r.rollBack(ctx)
	}
	if err := r.reportJobs(ctx); err != nil {
		return err
	}

	next, obstacle := r.prepare(ctx, nil)
	if obstacle == nil {
		obstacle = r.preflight(ctx, next)
	}
	if isTransient(obstacle) && r.state.Phase == v1.RolloutCanary {
		return obstacle // A hold would remove the canary.
	} else if obstacle != nil {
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
	return r.deploy(ctx, next)
}

// read finds out what runs, and what is under way.
func (r *run) read(ctx context.Context) (err error) {
	app := r.app
	r.started()
	if app.Status.ObservedGeneration == app.Generation && meta.IsStatusConditionTrue(app.Status.Conditions, settle.ConditionReady) {
		r.readyWith = app.Status.ClassRevision
	}
	r.otherBudgets = sync.OnceValues(func() ([]policyv1.PodDisruptionBudget, error) { return r.listOtherBudgets(ctx, app.Namespace) })
	if r.live, err = settle.Child[appsv1.Deployment](ctx, r.pass, app.Name); err != nil {
		return err
	}
	copyCounts(app, r.live)
	if r.jobs, err = settle.Children[batchv1.Job](ctx, r.pass); err != nil {
		return err
	}
	stored, err := r.storedRecord(ctx)
	if err != nil {
		return err
	}
	r.setRecord(stored)
	r.sources = sourcesOf(r.live)
	if err := r.readHistory(ctx); err != nil {
		return err
	}
	return r.readState(ctx)
}

func isTransient(err error) bool {
	return err != nil && !settle.IsWaiting(err) && !settle.IsStalled(err)
}
