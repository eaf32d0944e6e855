package children

import (
	"context"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/engine/ssa"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// notStartedAnnotation is on a Job that is suspended only until its parent has recorded it. This is a stored format.
const notStartedAnnotation = "settle.dev/not-started"

// podPoll is how often a pod is looked at that has a node and no status yet. No event of its Job reports the change.
const podPoll = 2 * time.Second

func isJob(key watch.Key) bool {
	return key.Kind.GVK.GroupKind() == schema.GroupKind{Group: batchv1.GroupName, Kind: "Job"}
}

// beforeItsStart returns the form in which a child that is made once is created. A Job is suspended and has no TTL,
// so that it can neither run before the parent records its start, nor be removed before the parent records its end.
func (d *desired) beforeItsStart() *desired {
	if !isJob(d.key) {
		return d
	}
	first := *d
	first.Object = runtime.DeepCopyJSON(d.Object)
	unstructured.RemoveNestedField(first.Object, "spec", "ttlSecondsAfterFinished")
	// A Job that the controller itself suspends is left to whoever resumes it, such as a queue.
	if ready.PausedBy(&first.Unstructured) == "" && unstructured.SetNestedField(first.Object, true, "spec", "suspend") == nil {
		first.SetAnnotations(with(first.GetAnnotations(), notStartedAnnotation, "true"))
	}
	return &first
}

// seenJob is what the decision about a Job that exists depends on.
type seenJob struct {
	state    ready.State
	hash     string
	deleting bool
}

// after returns the progress to record. It never goes back, since the Job may come from a stale cache.
func (p progress) after(job seenJob) progress {
	switch {
	case p == done || job.state == ready.Ready:
		return done
	case job.state == ready.Failed:
		return failed(job.hash)
	case job.deleting || p == failed(job.hash):
		return p
	}
	return started
}

// advanceJob records the progress of a Job, and then takes the step that this makes safe.
func (s *Set) advanceJob(ctx context.Context, d *desired) error {
	live, err := s.findOwn(ctx, d.key)
	if live == nil || err != nil {
		return err
	}
	if err := s.complete(d); err != nil {
		return err
	}
	fields, err := d.key.Kind.Fields(live)
	if err != nil {
		return fmt.Errorf("reading %s: %w", s.name(d.key), err)
	}
	job := seenJob{ready.Job(&unstructured.Unstructured{Object: fields}).State, live.GetAnnotations()[ssa.HashAnnotation], live.GetDeletionTimestamp() != nil}
	p := s.progressOf(d.key).after(job)
	if err := s.recordProgress(ctx, d.key, p); err != nil || job.deleting {
		return err
	}
	if p != done && job.hash != d.hash {
		if replaced, err := s.replaceJob(ctx, d, live, fields, p); replaced || err != nil {
			return err
		}
	}

	ttl := []string{"spec", "ttlSecondsAfterFinished"}
	switch {
	case p == started && live.GetAnnotations()[notStartedAnnotation] != "":
		return s.patchJob(ctx, d.key, fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:null}},"spec":{"suspend":false}}`, live.GetUID(), notStartedAnnotation))
	case p != started && ready.Field(fields, ttl...) == nil && ready.Field(d.Object, ttl...) != nil:
		return s.patchJob(ctx, d.key, fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"ttlSecondsAfterFinished":%d}}`, live.GetUID(), ready.Number(d.Object, ttl...)))
	}
	return nil
}

func (s *Set) patchJob(ctx context.Context, key watch.Key, patch []byte) error {
	if _, err := s.rawPatch(ctx, key, types.MergePatchType, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("patching %s: %w", s.name(key), err)
	}
	return nil
}

// replaceJob deletes a Job of an earlier spec if it has failed, or if none of its containers has ever started.
// The event of its removal starts the reconcile that makes the new one.
func (s *Set) replaceJob(ctx context.Context, d *desired, live client.Object, fields map[string]any, p progress) (replaced bool, err error) {
	if !p.hasFailed() {
		if ran, err := s.hasRun(ctx, live, fields); ran || err != nil {
			d.remark = fmt.Sprintf("it has started with an earlier spec; to run the new one in its place, delete the Job and then the annotation %s", s.onceAnnotation(d.key))
			return false, err
		}
	}
	if err := s.checkPrerequisites(ctx, d); err != nil || d.waitsFor != "" {
		return false, err
	}
	old := ssa.Child{Want: d.request("", ""), Live: &unstructured.Unstructured{Object: fields}, Resource: d.key.Kind.Resource().Resource}
	if plan, err := ssa.DecideReplacement(old, &ssa.DryRunner{Context: ctx, Client: s.Client, Manager: s.Controller.Name}); err != nil {
		return false, s.explainApply(d.key, err)
	} else if plan.Action == ssa.Refuse {
		return false, s.explainPlan(d.key, plan)
	}
	if err := s.view.ConfirmParent(ctx); err != nil {
		return false, err
	}
	if !p.hasFailed() {
		if err := s.recordProgress(ctx, d.key, notMade); err != nil {
			return false, err
		}
	}
	// In the foreground, the Job goes only after its pods, so the two Jobs never run side by side.
	return true, s.delete(ctx, "Deleted", d.key, live, new(live.GetResourceVersion()), client.PropagationPolicy(metav1.DeletePropagationForeground))
}

// hasRun reports whether a container of an unfinished Job may have started.
func (s *Set) hasRun(ctx context.Context, job client.Object, fields map[string]any) (bool, error) {
	if slices.ContainsFunc([]string{"ready", "succeeded", "failed"}, func(count string) bool { return ready.Number(fields, "status", count) > 0 }) {
		return true, nil
	}
	var pods corev1.PodList
	if err := s.Live.List(ctx, &pods, client.InNamespace(job.GetNamespace()), client.MatchingLabels{batchv1.ControllerUidLabel: string(job.GetUID())}); err != nil {
		return false, fmt.Errorf("listing the pods of Job %s, to see whether its new spec can still take its place: %w", job.GetName(), err)
	}
	return slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		containers := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
		if pod.Spec.NodeName != "" && len(containers) == 0 {
			s.journal.RequeueAfter(podPoll)
			return true
		}
		return slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool {
			return c.State.Waiting == nil || c.LastTerminationState.Terminated != nil
		})
	}), nil
}
