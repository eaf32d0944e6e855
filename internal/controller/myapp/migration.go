package myapp

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

var exitCode = regexp.MustCompile(`exit code -?\d+`)

// migrate returns nil once the app's image may roll out. An image needs no
// migration if the Deployment already has it, so neither a lost status nor a
// deleted Job runs one again.
func (c *controller) migrate(ctx context.Context, pass *settle.Pass, a *render.App, children *render.Children, live *appsv1.Deployment, missing error) error {
	jobs, err := settle.Children[batchv1.Job](ctx, pass)
	if err != nil {
		return err
	}
	image := imageOf(a, &a.Pod.Spec)
	succeeded := func(job *batchv1.Job) bool {
		return imageOf(a, &job.Spec.Template.Spec) == image && jobCondition(job, batchv1.JobComplete) != nil
	}
	if children.Migration == nil {
		a.Status.MigratedImage = ""
	} else if a.Status.MigratedImage == image || live != nil && imageOf(a, &live.Spec.Template.Spec) == image || slices.ContainsFunc(jobs, succeeded) {
		a.Status.MigratedImage = image
	} else {
		if err := c.hold(ctx, pass, children, live); err != nil {
			return err
		}
		return c.runMigration(ctx, pass, a, children.Migration, jobs, missing)
	}
	// The Job of the present image stays, for its log.
	for _, job := range jobs {
		if hasFinished(job) && job.DeletionTimestamp == nil && (children.Migration == nil || !succeeded(job)) {
			if err := pass.Delete(ctx, job); err != nil {
				return err
			}
		}
	}
	return nil
}

// hold does what cannot wait for a migration, and leaves the old pods as they are.
func (c *controller) hold(ctx context.Context, pass *settle.Pass, children *render.Children, live *appsv1.Deployment) error {
	if err := apply(ctx, pass, children.Account); err != nil || live == nil {
		return err
	}
	if children.Service != nil {
		service, err := settle.Child[corev1.Service](ctx, pass, children.Service.Name)
		if err == nil && service == nil {
			err = apply(ctx, pass, children.Service)
		}
		if err != nil {
			return err
		}
	}
	if want := children.Deployment.Spec.Replicas; want != nil && *want != *live.Spec.Replicas {
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"replicas":%d}}`, live.UID, *want)
		if err := c.client.Patch(ctx, live, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(render.Controller)); err != nil {
			return fmt.Errorf("scaling Deployment %s: %w", live.Name, err)
		}
	}
	return nil
}

// runMigration starts the wanted Job when no other runs, and returns what the app is waiting for.
func (c *controller) runMigration(ctx context.Context, pass *settle.Pass, a *render.App, want *batchv1.Job, jobs []*batchv1.Job, missing error) error {
	pods, err := c.pods(ctx, a, render.RoleMigration)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		own := slices.DeleteFunc(slices.Clone(pods), func(p corev1.Pod) bool { return !metav1.IsControlledBy(&p, job) })
		failed, stuck := jobCondition(job, batchv1.JobFailed), firstProblem(pass, own)
		switch {
		case job.DeletionTimestamp != nil:
			return settle.Waiting("Migrating", "waiting for Job %s to go", job.Name)
		case job.Name == want.Name && failed != nil:
			why := cmp.Or(exitCode.FindString(failed.Message), failed.Message)
			return settle.Stalled("MigrationFailed", "the migration failed (%s), so the pods stay as they are: see \"kubectl logs job/%s\", then change the app, or delete the Job to try again", why, job.Name)
		case job.Name == want.Name && stuck != nil && !stuck.started:
			return stuck.because("the migration cannot start: ")
		case job.Name == want.Name:
			return cmp.Or(missing, settle.Waiting("Migrating", "waiting for the migration, Job %s", job.Name))
		case hasFinished(job):
		case stuck != nil && !stuck.started:
			// It has done nothing. In the foreground, it goes only after its pod.
			return cmp.Or(pass.Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationForeground)), settle.Waiting("Migrating", "waiting for Job %s to go", job.Name))
		default:
			return settle.Waiting("Migrating", "waiting for an earlier migration, Job %s, to end", job.Name)
		}
	}
	// Someone may have deleted a Job whose pod is still at work.
	if slices.ContainsFunc(pods, func(p corev1.Pod) bool { return !hasEnded(&p) }) {
		return settle.Waiting("Migrating", "waiting for the pod of an earlier migration to end")
	}
	if missing != nil {
		return missing
	}
	for _, job := range jobs {
		if err := pass.Delete(ctx, job); err != nil {
			return err
		}
	}
	return cmp.Or(pass.Create(ctx, want), settle.Waiting("Migrating", "waiting for the migration, Job %s", want.Name))
}

func imageOf(a *render.App, pod *corev1.PodSpec) string {
	if main := a.Main(pod); main != nil {
		return main.Image
	}
	return ""
}

func hasFinished(job *batchv1.Job) bool {
	return jobCondition(job, batchv1.JobComplete) != nil || jobCondition(job, batchv1.JobFailed) != nil
}

func jobCondition(job *batchv1.Job, conditionType batchv1.JobConditionType) *batchv1.JobCondition {
	for _, c := range job.Status.Conditions {
		if c.Type == conditionType && c.Status == corev1.ConditionTrue {
			return &c
		}
	}
	return nil
}
