package proxy_test

import (
	"fmt"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/rest"
)

func (f *fixture) wantUsed(want ...string) {
	f.t.Helper()
	var got []string
	for _, r := range f.Used() {
		got = append(got, r.Verb+" "+r.Target()+r.Namespace+r.Name)
	}
	equal(f.t, "Used", got, want)
}

// startAs starts a proxy whose upstream is a user with no rights.
func startAs(t *testing.T, user string) *fixture {
	t.Helper()
	upstream := rest.CopyConfig(cluster.Config)
	upstream.Impersonate.UserName = user
	return start(t, upstream, passOn)
}

func (f *fixture) grant(user, verb, resource string) {
	f.t.Helper()
	meta := metav1.ObjectMeta{Name: verb}
	must(f.t, errorOf(admin.RbacV1().Roles(f.namespace).Create(f.ctx, &rbacv1.Role{
		ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{Verbs: []string{verb}, APIGroups: []string{""}, Resources: []string{resource}}},
	}, metav1.CreateOptions{})))
	must(f.t, errorOf(admin.RbacV1().RoleBindings(f.namespace).Create(f.ctx, &rbacv1.RoleBinding{
		ObjectMeta: meta, Subjects: []rbacv1.Subject{{Kind: "User", Name: user}}, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: verb},
	}, metav1.CreateOptions{})))
}

func TestAnApplyIsACreateOnlyIfItMakesTheObject(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config, passOn)
	f.add("old")
	options := metav1.ApplyOptions{FieldManager: "test"}
	must(t, errorOf(f.maps.Apply(f.ctx, applycorev1.ConfigMap("old", f.namespace), options)))
	f.wantUsed("patch configmaps")
	must(t, errorOf(f.maps.Apply(f.ctx, applycorev1.ConfigMap("new", f.namespace), options)))
	f.wantUsed("create configmaps", "patch configmaps")
}

func TestWhatTheServerForbidsIsListedOnce(t *testing.T) {
	t.Parallel()
	f := startAs(t, "nobody")
	for range 2 {
		must(t, errorOf(f.client.ServerVersion()))
		_, _ = f.maps.Get(f.ctx, "a", metav1.GetOptions{})
		_, _ = f.maps.Watch(f.ctx, metav1.ListOptions{})
		_ = f.maps.Delete(f.ctx, "a", metav1.DeleteOptions{})
		_, _ = f.client.CoordinationV1().Leases(f.namespace).Create(f.ctx, &coordinationv1.Lease{}, metav1.CreateOptions{})
	}
	f.wantUsed("delete configmaps", "get configmaps", "watch configmaps", "create leases.coordination.k8s.io")
	var got []string
	for _, r := range f.Forbidden() {
		got = append(got, fmt.Sprintf("%s %s %s: %d %.31s", r.Verb, r.Target(), r.Name, r.Code, r.Message))
	}
	equal(t, "Forbidden", got, []string{
		`get configmaps a: 403 configmaps "a" is forbidden: Us`,
		`watch configmaps : 403 configmaps is forbidden: User "`,
		`delete configmaps a: 403 configmaps "a" is forbidden: Us`,
		`create leases.coordination.k8s.io : 403 leases.coordination.k8s.io is f`,
	})
}
