package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	platformv1 "example.com/platform/api/v1"
	"github.com/settle-k8s/settle"
)

// +kubebuilder:rbac:groups="",resources=namespaces;resourcequotas;configmaps,verbs=get;list;watch;create;patch;delete

// TenantLabel, on a ConfigMap beside a Tenant, names the Tenant. Each of its namespaces then gets a copy.
const TenantLabel = "platform.example.com/tenant"

// SetupTenants adds the Tenant controller. All its children are outside the Tenant's own namespace.
func SetupTenants(mgr manager.Manager) error {
	return settle.For(mgr, &platformv1.Tenant{}).
		OwnsAnywhere(&corev1.Namespace{}, &corev1.ResourceQuota{}, &corev1.ConfigMap{}).
		Run(reconcileTenant)
}

func reconcileTenant(ctx context.Context, pass *settle.Pass, tenant *platformv1.Tenant) error {
	shared, err := settle.List[corev1.ConfigMap](ctx, pass, client.MatchingLabels{TenantLabel: tenant.Name})
	if err != nil {
		return err
	}
	var children []runtime.ApplyConfiguration
	for _, environment := range tenant.Spec.Environments {
		name := tenant.Name + "-" + environment
		ns := settle.Anywhere(namespace(name))
		// If an earlier namespace of this name is still being deleted, its content waits for the new one.
		children = append(children, ns,
			settle.After(settle.Anywhere(quota(tenant, name)), ns),
			settle.After(settle.Anywhere(settle.Objects(copies(shared, name)...)), ns))
	}
	return pass.Apply(ctx, children...)
}
