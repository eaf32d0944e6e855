package myapp

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/renderer"
)

// served is what a pass applies: the children of one release, with what earlier releases still need.
type served struct {
	*rendered
	earlier []*rendered
	// applied takes the place of the release's own children.
	applied *render.Children
	url     string
	// waiting says what the app waits for besides its pods, if anything.
	waiting error
	// keepAll forbids pruning, since something still serves whose needs are not known.
	keepAll bool
	// stopped scales the Deployment to no pods.
	stopped bool
}

// release applies next, and reports how far it has come.
func (r *run) release(ctx context.Context, next *rendered) error {
	s, err := r.plan(ctx, next)
	if err != nil {
		return err
	}
	if err := r.serve(ctx, s, next.config.sources, next.tolerated); err != nil {
		return err
	}
	cause, err := r.judgeRollout(ctx, s, next.config.missing)
	if err != nil {
		return err
	}
	if err := r.findRisks(ctx, next); err != nil {
		return err
	}
	r.reportDeferred(s)
	if s.keepAll {
		return cmp.Or(cause, s.waiting, settle.Waiting(settle.ReasonProgressing, "waiting for Deployment %s", r.app.Name))
	}
	r.pass.Report(cause)
	r.pass.Report(s.waiting)
	// The Deployment may become ready before this pass ends, while the children are still as the old pods need them.
	if slices.ContainsFunc(s.earlier, func(e *rendered) bool { return !e.Replaced }) {
		r.pass.Report(settle.Waiting(settle.ReasonProgressing, "waiting for the new pods of Deployment %s to take over", r.app.Name))
	}
	return nil
}

// plan works out what to apply for a release. It writes nothing.
func (r *run) plan(ctx context.Context, v *rendered) (*served, error) {
	earlier, err := r.earlierReleases(ctx, v)
	if err != nil {
		return nil, err
	}
	var pods []corev1.Pod
	if len(earlier) > 0 {
		if pods, err = r.podsAtWork(ctx); err != nil {
			return nil, err
		}
	}
	list := forRendering(earlier)
	s := &served{rendered: v, applied: v.children.Serving(list, pods)}

	stable := v
	if i := render.Stable(list); i >= 0 {
		stable = earlier[i]
	}
	s.url = stable.app.URL()
	oldRoutes, err := r.moveRoutes(ctx, s, stable, earlier)
	if err != nil {
		return nil, err
	}
	s.earlier = stillNeeded(v, earlier, oldRoutes, pods)
	for _, e := range s.earlier {
		s.keepAll = s.keepAll || e.children == nil && !e.Replaced
		if e.Replaced && e != oldRoutes && s.waiting == nil && hasTakenOver(r.live) && slices.ContainsFunc(pods, render.IsStopping) {
			s.waiting = settle.Waiting(settle.ReasonProgressing, "waiting for the old pods to stop")
		}
	}
	return s, nil
}

// serve applies the children, and looks after the pods and Jobs that they have left stuck.
// sources is the value of sourcesAnnotation. keepCopy says that the spec alone would not bring a deleted Deployment back.
func (r *run) serve(ctx context.Context, s *served, sources string, keepCopy bool) error {
	d, record := s.applied.Deployment, encodeRecord(s.rendered, s.earlier)
	if r.carryOver(s.rendered, d); s.stopped {
		d.Spec.Replicas = new(int32(0))
	}
	metav1.SetMetaDataAnnotation(&d.ObjectMeta, recordAnnotation, record)
	if sources != "" {
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, sourcesAnnotation, sources)
	}
	if err := r.replaceService(ctx, s.applied.Service); err != nil {
		return err
	}
	renaming, err := r.renamePorts(ctx, s.applied)
	if err != nil {
		return err
	}
	s.waiting = cmp.Or(s.waiting, renaming)
	if err := r.pass.Apply(ctx, settle.Objects(s.applied.All()...)); err != nil {
		return err
	}
	r.app.Status.Hosts = render.RoutedHosts(s.applied.Routes)

	copies := map[string]string{recordAnnotation: "", renderer.Annotation + "-" + stampName: ""}
	if counter := d.Spec.Template.Annotations[render.CounterAnnotation]; counter != "" {
		copies[render.CounterAnnotation] = counter
	}
	if s.Renderer < render.Newest() {
		copies[renderer.Annotation+"-"+stampName] = s.stamp()
	}
	// The app may hold a second copy of its spec already, for kubectl apply.
	if keepCopy && len(record) <= maxRecord/2 {
		if copies[recordAnnotation], err = r.sign(ctx, record); err != nil {
			return err
		}
	}
	if err := r.annotate(ctx, copies); err != nil {
		return err
	}
	return cmp.Or(r.endStuckRuns(ctx, s.applied.CronJobs), r.rescheduleStuckPods(ctx))
}
