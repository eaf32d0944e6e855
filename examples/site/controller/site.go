// Package controller keeps a web server running for each Site.
package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	appsac "k8s.io/client-go/applyconfigurations/apps/v1"
	coreac "k8s.io/client-go/applyconfigurations/core/v1"
	metaac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	webv1 "example.com/site/api/v1"
	"github.com/settle-k8s/settle"
)

// +kubebuilder:rbac:groups=web.example.com,resources=sites,verbs=get;list;watch
// +kubebuilder:rbac:groups=web.example.com,resources=sites/status,verbs=patch
// +kubebuilder:rbac:groups=web.example.com,resources=sites/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager) error {
	return settle.For(mgr, &webv1.Site{}).
		Owns(&appsv1.Deployment{}, &corev1.Service{}).
		Run(func(ctx context.Context, pass *settle.Pass, site *webv1.Site) error {
			content, err := settle.Get[corev1.ConfigMap](ctx, pass, site.Spec.Content) // watched from now on
			if err != nil {
				return err // missing: the Site says what it waits for, and wakes when that appears
			}
			site.Status.Pages = int32(len(content.Data))
			return pass.Apply(ctx, deployment(site), service(site))
		})
}

func labels(site *webv1.Site) map[string]string { return map[string]string{"site": site.Name} }

func deployment(site *webv1.Site) *appsac.DeploymentApplyConfiguration {
	return appsac.Deployment(site.Name, site.Namespace).WithSpec(appsac.DeploymentSpec().
		WithSelector(metaac.LabelSelector().WithMatchLabels(labels(site))).
		WithTemplate(coreac.PodTemplateSpec().WithLabels(labels(site)).WithSpec(coreac.PodSpec().
			WithVolumes(coreac.Volume().WithName("content").WithConfigMap(coreac.ConfigMapVolumeSource().WithName(site.Spec.Content))).
			WithContainers(coreac.Container().WithName("nginx").WithImage("nginx:1.29").
				WithVolumeMounts(coreac.VolumeMount().WithName("content").WithMountPath("/usr/share/nginx/html"))))))
}

func service(site *webv1.Site) *coreac.ServiceApplyConfiguration {
	return coreac.Service(site.Name, site.Namespace).WithSpec(coreac.ServiceSpec().
		WithSelector(labels(site)).WithPorts(coreac.ServicePort().WithPort(80)))
}
