package myapp

import (
	"context"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

const (
	// podPatience is how long a scheduled Job may have no pod before its pods count as refused.
	podPatience = 10 * time.Second
	// rescheduledLabel marks a pod that the scheduler has been made to look at again.
	rescheduledLabel = "settle.dev/rescheduled"
)

// endStuckRuns deletes the scheduled Jobs that cannot start and whose CronJob has a new template.
// Such a Job never ends, and would block every later run.
func (r *run) endStuckRuns(ctx context.Context, cronJobs []client.Object) error {
	for _, wanted := range cronJobs {
		cron, err := settle.Child[batchv1.CronJob](ctx, r.pass, wanted.GetName())
		if err != nil {
			return err
		}
		if cron == nil {
			continue
		}
		for _, active := range cron.Status.Active {
			if err := r.endStuckRun(ctx, cron, &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: cron.Namespace, Name: active.Name, UID: active.UID}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) endStuckRun(ctx context.Context, cron *batchv1.CronJob, job *batchv1.Job) error {
	pods, err := r.pods(ctx, render.RoleJob)
	if err != nil {
		return err
	}
	pods = podsOf(job, pods)
	if stuck := firstProblem(r.pass, pods); len(pods) > 0 && (stuck == nil || stuck.started) {
		return nil
	}
	// Scheduled Jobs are not in the cache.
	if err := r.reader.Get(ctx, client.ObjectKeyFromObject(job), job); err != nil {
		return client.IgnoreNotFound(err)
	}
	if !metav1.IsControlledBy(job, cron) || !isOutdated(job, cron) || hasFinished(job) || len(pods) == 0 && job.Status.Active+job.Status.Succeeded > 0 {
		return nil
	}
	if left := podPatience - time.Since(job.CreationTimestamp.Time); len(pods) == 0 && left > 0 {
		r.pass.RequeueAfter(left)
		return nil
	}
	if err := r.client.Delete(ctx, job, client.Preconditions{UID: &job.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting Job %s, which cannot start: %w", job.Name, err)
	}
	return nil
}

// isOutdated reports whether a Job was made from another template than its CronJob has now.
func isOutdated(job *batchv1.Job, cron *batchv1.CronJob) bool {
	if digest := job.Annotations[render.TemplateAnnotation]; digest != "" {
		return digest != cron.Spec.JobTemplate.Annotations[render.TemplateAnnotation]
	}
	// Jobs from the first release of Settle have no digest.
	return job.Spec.Template.Spec.Containers[0].Image != cron.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image
}

// rescheduleStuckPods makes the scheduler try again the pods that waited for the node of the app's other pods, once those have
// gone. It would otherwise do so only after five minutes, so a drain would stop an app with a ReadWriteOnce claim for that long.
func (r *run) rescheduleStuckPods(ctx context.Context) error {
	pods, err := r.pods(ctx, render.RoleApp)
	if err != nil || slices.ContainsFunc(pods, func(p corev1.Pod) bool { return p.Spec.NodeName != "" && !hasEnded(&p) }) {
		return err
	}
	for _, pod := range pods {
		if affinity := pod.Spec.Affinity; affinity == nil || affinity.PodAffinity == nil || pod.Labels[rescheduledLabel] != "" {
			continue
		}
		if p, _ := problemOf(&pod, time.Now()); p == nil || p.reason != "Unschedulable" {
			continue
		}
		patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:"true"}}}`, rescheduledLabel)
		if err := r.client.Patch(ctx, pod.DeepCopy(), client.RawPatch(types.MergePatchType, patch), client.FieldOwner(render.Controller)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("labelling pod %s: %w", pod.Name, err)
		}
	}
	return nil
}
