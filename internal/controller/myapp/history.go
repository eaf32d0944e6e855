package myapp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/myapp/rollout"
)

const (
	// numberAnnotation, on the Deployment, is the number of its revision, once that is stored.
	numberAnnotation = "settle.dev/revision"

	maxRevisions = 100
	maxCause     = 1000
)

var errOutdatedView = settle.Waiting(settle.ReasonProgressing, "waiting to see the newest version of the app")

// numbered is the number of a revision. An app's first revision is stored only when a second one follows.
type numbered struct {
	number int64
	stored bool
}

// readHistory reads the app's revisions, and finds the one that the Deployment has.
func (r *run) readHistory(ctx context.Context) (err error) {
	if r.revisionObjects, err = settle.Children[appsv1.ControllerRevision](ctx, r.pass); err != nil {
		return err
	}
	r.history = sync.OnceValue(func() rollout.History { return rollout.HistoryOf(r.app, r.revisionObjects) })
	r.running = numbered{number: 1}
	if r.live != nil {
		if n, _ := strconv.ParseInt(r.live.Annotations[numberAnnotation], 10, 32); n > 0 {
			r.running = numbered{n, true}
		}
	}
	if !r.running.stored && len(r.revisionObjects) > 0 {
		r.running = r.lookUp(r.recorded().Current)
	}
	if r.live != nil && r.stored != "" {
		r.reportRevision(r.running, r.live)
	}
	return nil
}

// lookUp returns the newest revision that is this release, which may be nil, or else the number that it would get.
func (r *run) lookUp(v *release) numbered {
	if v != nil {
		identity := v.Identity()
		for _, revision := range slices.Backward(r.history()) {
			if revision.Identity() == identity {
				return numbered{revision.Number, true}
			}
		}
	}
	return numbered{number: r.newestNumber() + 1}
}

func (r *run) newestNumber() (newest int64) {
	for _, obj := range r.revisionObjects {
		newest = max(newest, obj.Revision)
	}
	return newest
}

// reportRevision puts into the status that a Deployment has this revision.
func (r *run) reportRevision(revision numbered, d *appsv1.Deployment) {
	if r.app.Status.Revision = revision.number; isRolledOut(d) {
		r.app.Status.StableRevision = revision.number
	}
	if isRolledOut(d) || r.app.Status.Failure.Revision != revision.number {
		r.app.Status.Failure = v1.Failure{}
	}
}

// lastGood returns the revision to fall back on if a new one fails, or 0.
func (r *run) lastGood() int64 {
	stable := r.app.Status.StableRevision
	if running := r.history().Find(r.running.number); stable == 0 && running != nil { // A restore has lost the status.
		return running.Stable
	}
	if revision := r.history().Find(stable); revision != nil && revision.Outcome == v1.RolloutRolledBack {
		return r.running.number // A rollback to it had yet to finish.
	}
	return stable
}

// enter returns the revision of a release that is about to be applied. If that is a change, it stores the revision first.
func (r *run) enter(ctx context.Context, next *rendered) (numbered, error) {
	if r.stored == next.record {
		return r.running, nil
	}
	current := r.recorded().Current
	if current == nil { // Nothing shows a change, and a restore may have yet to bring back the revisions.
		return r.lookUp(&next.release), nil
	}
	identity := next.Identity()
	if current.Identity() == identity {
		return r.running, nil
	}
	if newest := r.history().Newest(); newest.Number > r.running.number && newest.Outcome == "" && newest.Identity() == identity &&
		len(next.config.sources.ChangedSince(newest.Sources)) == 0 {
		return numbered{newest.Number, true}, nil
	}
	if outdated, err := r.isOutdatedView(ctx, next); err != nil {
		return numbered{}, err
	} else if outdated {
		r.pass.RequeueAfter(time.Second)
		return numbered{}, errOutdatedView
	}

	if r.history().Find(r.running.number) == nil {
		first := rollout.Revision{Number: r.running.number, Release: current.Release, Sources: r.sources}
		if first.Number == 1 {
			first.Time = r.app.CreationTimestamp
		}
		if err := r.store(ctx, first); err != nil {
			return numbered{}, err
		}
		r.running.stored = true
	}
	revision := rollout.Revision{
		Number: max(r.newestNumber(), r.running.number) + 1, Release: next.Release, Sources: next.config.sources,
		Time: metav1.Now(), Stable: r.lastGood(), Failure: r.app.Status.Failure, AppUID: r.app.UID, AppGeneration: r.app.Generation,
	}
	if err := r.explain(ctx, &revision, current); err != nil {
		return numbered{}, err
	}
	if err := r.makeRoom(ctx, revision.Stable); err != nil {
		return numbered{}, err
	}
	return numbered{revision.Number, true}, r.store(ctx, revision)
}

// isOutdatedView reports whether next only looks like a change, since the cache shows an old version of the app.
func (r *run) isOutdatedView(ctx context.Context, next *rendered) (bool, error) {
	newest := r.history().Newest()
	if newest.AppUID == r.app.UID && r.app.Generation < newest.AppGeneration {
		return true, nil
	}
	// A rollback changes no generation, so a version from before it looks like "settle rollout retry". A later generation is from after it.
	again := r.history().Find(r.lookUp(&next.release).number)
	if newest.Number <= r.running.number || again == nil || r.app.Generation > again.OutcomeGeneration {
		return false, nil
	}
	var live v1.MyApp
	if err := r.reader.Get(ctx, client.ObjectKeyFromObject(r.app), &live); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading the app: %w", err)
	}
	return live.ResourceVersion != r.app.ResourceVersion, nil
}

// explain says in a new revision who or what has caused it.
func (r *run) explain(ctx context.Context, revision *rollout.Revision, before *release) error {
	switch changed := revision.Sources.ChangedSince(r.sources); {
	case rollout.SpecDigest(r.app.Name, before.Spec) != rollout.SpecDigest(r.app.Name, revision.Spec):
		revision.Cause = fmt.Sprintf("%.*s", maxCause, r.app.Annotations[rollout.CauseAnnotation])
		// The pass's own copy of the app may come from a reply, which has no managedFields.
		var cached v1.MyApp
		if err := r.client.Get(ctx, client.ObjectKeyFromObject(r.app), &cached); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading the app from the cache: %w", err)
		}
		if editors := LastEditor(&cached); len(editors) > 0 && cached.Generation == r.app.Generation {
			revision.Manager = editors[0].Manager
		}
	case len(changed) > 0:
		revision.Cause = "a change to " + listed(changed, ", ")
	case revision.ClassRevision != before.ClassRevision:
		revision.Cause = "the class's settings, " + revision.ClassRevision
	}
	return nil
}

// LastEditor returns the entry of an app's managedFields that last set a field of its spec, without the fields. It may return none.
func LastEditor(app *v1.MyApp) (last []metav1.ManagedFieldsEntry) {
	for _, e := range app.ManagedFields {
		setsSpec := e.FieldsV1 == nil || bytes.Contains(e.FieldsV1.GetRawBytes(), []byte(`"f:spec"`))
		if setsSpec && e.Subresource == "" && (last == nil || !e.Time.Before(last[0].Time)) {
			last = []metav1.ManagedFieldsEntry{{Manager: e.Manager, Time: e.Time}}
		}
	}
	return last
}

// RevisionLabels returns the labels of an app's ControllerRevisions.
func RevisionLabels(app string) client.MatchingLabels {
	return client.MatchingLabels{settle.ControllerLabel: render.Controller, render.AppLabel: app}
}

// store and makeRoom go round the pass, whose checks and events would make six requests of these two. The checks guard against a
// parent that has gone or changed. The revisions of the first are collected with it, and isOutdatedView has caught the second.
func (r *run) store(ctx context.Context, revision rollout.Revision) error {
	obj := revision.Object(r.app)
	obj.Labels = RevisionLabels(r.app.Name)
	obj.Annotations = map[string]string{settle.OwnerAnnotation: Consent(r.app.Name, "ControllerRevision", obj.Name)}
	obj.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(r.app, v1.SchemeGroupVersion.WithKind("MyApp"))}
	switch err := r.client.Create(ctx, obj, client.FieldOwner(render.Controller)); {
	case apierrors.IsAlreadyExists(err): // Most likely it is ours, and the cache is behind.
		r.pass.RequeueAfter(time.Second)
		return settle.Waiting(settle.ReasonProgressing, "waiting to see ControllerRevision %s: if that is not this app's, delete it", obj.Name)
	case err != nil:
		return fmt.Errorf("storing revision %d: %w", revision.Number, err)
	}
	return nil
}

// makeRoom deletes the revisions that are too old to stay beside a new one.
func (r *run) makeRoom(ctx context.Context, stable int64) error {
	limit := min(ptr.Deref(ptr.Deref(r.app.Spec.Rollout, v1.Rollout{}).RevisionHistoryLimit, 10), maxRevisions)
	for _, number := range r.history().Surplus(int(limit), stable, r.running.number) {
		obj := r.revisionObject(number)
		if err := r.client.Delete(ctx, obj, client.Preconditions{UID: &obj.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting revision %d: %w", number, err)
		}
	}
	return nil
}

func (r *run) revisionObject(number int64) *appsv1.ControllerRevision {
	name := rollout.RevisionName(r.app.Name, number)
	if i := slices.IndexFunc(r.revisionObjects, func(obj *appsv1.ControllerRevision) bool { return obj.Name == name }); i >= 0 {
		return r.revisionObjects[i]
	}
	return nil
}

// markOutcome records how a canary or a rollback has ended a revision, if that is stored. Without new evidence, it keeps what is known.
func (r *run) markOutcome(ctx context.Context, number int64, outcome v1.RolloutPhase, evidence string) error {
	obj := r.revisionObject(number)
	if obj == nil || obj.Annotations[rollout.OutcomeAnnotation] == string(outcome) {
		return nil
	}
	if revision := r.history().Find(number); revision != nil {
		evidence = cmp.Or(evidence, revision.Evidence)
	}
	return settle.Patch(ctx, r.pass, obj, func(obj *appsv1.ControllerRevision) {
		metav1.SetMetaDataAnnotation(&obj.ObjectMeta, rollout.OutcomeAnnotation, string(outcome))
		obj.Annotations[rollout.OutcomeGenerationAnnotation] = strconv.FormatInt(r.app.Generation, 10)
		if evidence = strings.TrimSpace(evidence); evidence != "" {
			obj.Annotations[rollout.EvidenceAnnotation] = evidence
		}
	})
}
