package controller

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	platformv1 "example.com/platform/api/v1"
	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/settletest"
)

// By default the cache holds only the test's namespace. This controller then sees every Tenant, so one test has them all.
var allNamespaces = settletest.WithManager(func(o *manager.Options) {
	o.Cache.DefaultNamespaces = map[string]cache.Config{cache.AllNamespaces: {}}
})

func TestATenantsNamespacesFollowItAndNoOtherTenant(t *testing.T) {
	t.Parallel()
	env, other := cluster.Namespace(t), cluster.Namespace(t)
	controller := env.Run(SetupTenants, allNamespaces, withRole)
	name := env.Namespace[len(env.Namespace)-5:]
	tenant := &platformv1.Tenant{ObjectMeta: named(name), Spec: platformv1.TenantSpec{
		Environments: []string{"dev"}, Quota: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("5")},
	}}
	namesake := tenant.DeepCopy()
	env.Create(tenant)
	env.WaitReady(tenant)
	env.Get("tenant", &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: name + "-dev"}})

	shared := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "proxy", Labels: map[string]string{TenantLabel: name}}}
	controller.ExpectWrites(func() { env.Create(shared) }, "apply configmaps "+name+"-dev/proxy")
	controller.ExpectWrites(func() { env.Edit(shared, func() { shared.Labels = nil }) }, "delete configmaps "+name+"-dev/proxy")
	controller.ExpectWrites(controller.Restart)

	other.Create(namesake)
	other.WaitCondition(namesake, settle.ConditionStalled, metav1.ConditionTrue, settle.ReasonNotOwned)
	controller.ExpectWrites(func() { other.Delete(namesake) }, "patch tenants "+other.Namespace+"/"+name)

	controller.Stop()
	env.Delete(tenant)
	controller.Restart()
	env.WaitGone(tenant)
	env.WaitGone(&corev1.Namespace{ObjectMeta: named(name + "-dev")})
}
