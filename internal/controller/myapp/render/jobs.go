package render

import (
	"cmp"
	"encoding/json"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (a *App) cronJobs(oneNode bool) []client.Object {
	var jobs []client.Object
	for _, job := range a.Spec.Jobs {
		jobs = append(jobs, &batchv1.CronJob{ObjectMeta: a.meta(a.Name + "-" + job.Name), Spec: batchv1.CronJobSpec{
			Schedule: job.Schedule, TimeZone: optional(job.TimeZone), ConcurrencyPolicy: batchv1.ForbidConcurrent,
			JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{
				BackoffLimit: new(int32(2)),
				Template:     a.jobPod(RoleJob, job.Command, job.Args, oneNode),
			}},
		}})
	}
	return jobs
}

// migration is named after its content, so that a mended one is a new Job.
func (a *App) migration(oneNode bool) *batchv1.Job {
	m := a.Spec.BeforeRollout
	if m == nil {
		return nil
	}
	spec := batchv1.JobSpec{
		Template:              a.jobPod(RoleMigration, m.Command, m.Args, oneNode),
		ActiveDeadlineSeconds: new(cmp.Or(m.TimeoutSeconds, 600)),
		BackoffLimit:          new(int32(0)),
		// An eviction is no failure. The second rule puts the exit code in the Job's
		// condition, where it outlasts the pod.
		PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
			{Action: batchv1.PodFailurePolicyActionIgnore, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{
				{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue},
			}},
			{Action: batchv1.PodFailurePolicyActionFailJob, OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
				ContainerName: new(a.containerName()), Operator: batchv1.PodFailurePolicyOnExitCodesOpNotIn, Values: []int32{0},
			}},
		}},
	}
	content, err := json.Marshal(spec)
	utilruntime.Must(err)
	return &batchv1.Job{ObjectMeta: a.meta(withHash(a.Name+"-migrate", string(content))), Spec: spec}
}

// jobPod is the app's pod, made to run to its end and to get no traffic.
func (a *App) jobPod(role string, command, args []string, oneNode bool) corev1.PodTemplateSpec {
	template := *a.Pod.DeepCopy()
	if value(a.Spec.Existing).Selector != nil {
		for key := range a.Selector.MatchLabels {
			delete(template.Labels, key)
		}
		for _, expression := range a.Selector.MatchExpressions {
			delete(template.Labels, expression.Key)
		}
	}
	template.Labels[RoleLabel], template.Labels[AppLabel] = role, a.Name
	for key := range a.scrapeAnnotations() {
		delete(template.Annotations, key)
	}

	pod := &template.Spec
	main := *a.Main(pod)
	if len(command) > 0 {
		main.Command, main.Args = command, args
	} else if len(args) > 0 {
		main.Args = args
	}
	main.Ports, main.Lifecycle = nil, nil
	main.ReadinessProbe, main.LivenessProbe, main.StartupProbe = nil, nil, nil
	// As ordinary containers, sidecars would keep the Job from ever ending.
	for _, c := range pod.Containers {
		if c.Name != main.Name {
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			pod.InitContainers = append(pod.InitContainers, c)
		}
	}
	pod.Containers, pod.RestartPolicy, pod.ReadinessGates = []corev1.Container{main}, corev1.RestartPolicyNever, nil
	if oneNode {
		// The pod must match the selector too, or it could not start while the app has no pods.
		keepTogether(pod, &metav1.LabelSelector{MatchLabels: map[string]string{AppLabel: a.Name}})
	}
	return template
}
