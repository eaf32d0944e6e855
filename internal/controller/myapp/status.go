package myapp

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

const deploymentRevision = "deployment.kubernetes.io/revision"

func copyCounts(app *v1.MyApp, d *appsv1.Deployment) {
	var s appsv1.DeploymentStatus
	if d != nil {
		s = d.Status
		app.Status.Selector = metav1.FormatLabelSelector(d.Spec.Selector)
	}
	app.Status.Replicas, app.Status.ReadyReplicas, app.Status.UpdatedReplicas = &s.Replicas, &s.ReadyReplicas, &s.UpdatedReplicas
}

// reportRollout fills in the status, and says why the rollout is not done if that is more than time.
func (c *controller) reportRollout(ctx context.Context, pass *settle.Pass, a *render.App, missing error) error {
	d, err := settle.Child[appsv1.Deployment](ctx, pass, a.Name)
	if d == nil || err != nil {
		return err
	}
	copyCounts(a.MyApp, d)
	a.Status.URL = a.URL()
	s, want := d.Status, *d.Spec.Replicas
	observed := s.ObservedGeneration >= d.Generation
	if observed && s.Replicas == want && s.UpdatedReplicas == want && s.AvailableReplicas == want {
		a.Status.Image = imageOf(a, &d.Spec.Template.Spec)
		return nil
	}
	if !observed { // Its conditions and pods are about an earlier spec.
		pass.Report(missing)
		return nil
	}

	cause := refusal(d)
	if cause == nil && missing == nil {
		if cause, err = c.podProblem(ctx, pass, a, d); err != nil {
			return err
		}
	}
	switch progress := deploymentCondition(d, appsv1.DeploymentProgressing); {
	case progress.Reason == "ProgressDeadlineExceeded" && missing != nil:
		pass.Report(settle.Stalled(progress.Reason, "%w", missing))
	case progress.Reason == "ProgressDeadlineExceeded":
		if cause == nil {
			cause = &problem{reason: progress.Reason, message: "the rollout has made no progress within its deadline"}
		}
		cause.hopeless = true
		pass.Report(cause.because(""))
	case cause != nil:
		pass.Report(cause.because(""))
	default:
		pass.Report(missing)
	}
	return nil
}

var generatedPod = regexp.MustCompile(`^pods "[^"]*" is forbidden: `)

// refusal says why the API server refuses the pods, if it does.
func refusal(d *appsv1.Deployment) *problem {
	failure := deploymentCondition(d, appsv1.DeploymentReplicaFailure)
	if failure.Status != corev1.ConditionTrue {
		return nil
	}
	switch message := generatedPod.ReplaceAllString(failure.Message, ""); {
	case strings.Contains(message, "quota"):
		return &problem{reason: "QuotaExceeded", message: "pods are over quota: " + message}
	case strings.Contains(message, "PodSecurity"):
		return &problem{reason: "PodSecurityViolation", message: "pods are refused by Pod Security: " + message}
	default:
		return &problem{reason: "PodsRefused", message: "pods cannot be created: " + message}
	}
}

// podProblem says what is wrong with the newest pods. Older ones are on their way out.
func (c *controller) podProblem(ctx context.Context, pass *settle.Pass, a *render.App, d *appsv1.Deployment) (*problem, error) {
	pods, err := c.pods(ctx, a, render.RoleApp)
	if err != nil || firstProblem(pass, pods) == nil {
		return nil, err
	}
	// Only a failing app gets here, which costs less than caching every app's ReplicaSets.
	sets := metav1.PartialObjectMetadataList{}
	sets.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("ReplicaSetList"))
	if err := c.live.List(ctx, &sets, client.InNamespace(a.Namespace), client.MatchingLabels{render.AppLabel: a.Name}); err != nil {
		return nil, fmt.Errorf("listing ReplicaSets: %w", err)
	}
	for _, set := range sets.Items {
		if metav1.IsControlledBy(&set, d) && set.Annotations[deploymentRevision] == d.Annotations[deploymentRevision] {
			return firstProblem(pass, slices.DeleteFunc(pods, func(p corev1.Pod) bool { return !metav1.IsControlledBy(&p, &set) })), nil
		}
	}
	pass.RequeueAfter(5 * time.Second) // The Deployment has yet to make or adopt it.
	return nil, nil
}

func deploymentCondition(d *appsv1.Deployment, conditionType appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	for _, c := range d.Status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return appsv1.DeploymentCondition{}
}
