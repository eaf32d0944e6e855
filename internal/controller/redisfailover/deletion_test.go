package redisfailover

import (
	"context"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/settletest"
)

const withClaim = `sentinel: {replicas: 1},
  redis: {replicas: 1, storage: {persistentVolumeClaim: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}`

func claimOf(name string, ordinal int) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: named(fmt.Sprintf("redis-data-rfr-%s-%d", name, ordinal))}
}

// checkKept waits until the group is gone, and checks that nothing is deleting the claims or is left to.
func checkKept(t *testing.T, env *settletest.Env, rf *v1.RedisFailover, claims ...*corev1.PersistentVolumeClaim) {
	t.Helper()
	env.WaitGone(rf)
	env.WaitGone(&corev1.Pod{ObjectMeta: named("rfr-" + rf.Name + "-0")})
	for _, claim := range claims {
		must(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: env.Namespace, Name: claim.Name}, claim))
		if claim.DeletionTimestamp != nil || len(claim.OwnerReferences) > 0 {
			t.Errorf("the claim is not kept: %v", claim.ObjectMeta)
		}
	}
}

func keepWithAnotherClass(rf *v1.RedisFailover) {
	rf.Spec.Redis.Storage.KeepAfterDeletion, rf.Spec.Redis.Storage.PersistentVolumeClaim.Spec.StorageClassName = true, new("other")
}

func TestTheNewestSpecDecidesWhetherClaimsAreKept(t *testing.T) {
	t.Parallel()
	keep := func(rf *v1.RedisFailover) { rf.Spec.Redis.Storage.KeepAfterDeletion = true }
	for name, tc := range map[string]struct {
		keptBefore, kept bool
		edit             func(*v1.RedisFailover)
		propagation      metav1.DeletionPropagation
	}{
		"keep with an invalid change":    {false, true, keepWithAnotherClass, metav1.DeletePropagationBackground},
		"the same in the foreground":     {false, true, keepWithAnotherClass, metav1.DeletePropagationForeground},
		"keep with a missing Secret":     {false, true, func(rf *v1.RedisFailover) { keep(rf); rf.Spec.Auth.SecretPath = "none" }, metav1.DeletePropagationBackground},
		"keep while paused":              {false, true, func(rf *v1.RedisFailover) { keep(rf); rf.Labels = map[string]string{"reconciler": "ignore"} }, metav1.DeletePropagationBackground},
		"a spec that has lost its claim": {true, true, func(rf *v1.RedisFailover) { rf.Spec.Redis.Storage = v1.RedisStorage{} }, metav1.DeletePropagationBackground},
		"delete in the foreground":       {false, false, func(*v1.RedisFailover) {}, metav1.DeletePropagationForeground},
		"delete with an invalid change": {true, false, func(rf *v1.RedisFailover) {
			keepWithAnotherClass(rf)
			rf.Spec.Redis.Storage.KeepAfterDeletion = false
		}, metav1.DeletePropagationBackground},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := cluster.Namespace(t)
			controller := start(env)
			rf, claims := failover(t, "db", withClaim), []*corev1.PersistentVolumeClaim{claimOf("db", 0), claimOf("db", 1)}
			rf.Spec.Redis.Replicas, rf.Spec.Redis.Storage.KeepAfterDeletion = 2, tc.keptBefore
			// An earlier object of this name has kept this one, and no pod of this object uses it.
			unused := claimOf("db", 5)
			unused.Spec = rf.Spec.Redis.Storage.PersistentVolumeClaim.Spec
			env.Create(rf, unused)
			awaitSimulated(env, rf)
			env.Edit(rf, func() { rf.Spec.Redis.Replicas = 1 })
			awaitSimulated(env, rf)

			// The operator sees the edit only together with the deletion.
			controller.Stop()
			env.Edit(rf, func() { tc.edit(rf) })
			env.Delete(rf, client.PropagationPolicy(tc.propagation))
			start(env)
			if checkKept(t, env, rf, unused); tc.kept {
				checkKept(t, env, rf, claims...)
			} else {
				env.WaitGone(claims[0])
				env.WaitGone(claims[1])
			}
		})
	}
}

// overtakenReader has someone else write after each list.
type overtakenReader struct {
	client.Reader
	write func()
}

func (r overtakenReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	defer r.write()
	return r.Reader.List(ctx, list, opts...)
}

// Kubernetes binds a new claim just as the operator marks it.
func TestAClaimIsMarkedWhileOthersWriteToIt(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	running := start(env)
	rf, claim, set := failover(t, "db", withClaim), claimOf("db", 0), &appsv1.StatefulSet{}
	env.Create(rf)
	awaitSimulated(env, rf)
	running.Stop()
	env.Get("rfr-db", set)
	env.Edit(claim, func() { delete(claim.Annotations, usedByAnnotation) })

	reader := overtakenReader{env.Client, func() { env.Edit(claim, func() { claim.Labels["written"] = "meanwhile" }) }}
	must(t, (&controller{client: env.Client}).secureClaims(t.Context(), reader, rf, set))
	if env.Get(claim.Name, claim); claim.Annotations[usedByAnnotation] != string(rf.UID) || claim.Labels["written"] == "" {
		t.Errorf("the claim lacks one of the two changes: %v", claim.ObjectMeta)
	}
}

func TestAnOrphanedGroupKeepsItsClaims(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start(env)
	rf, claim, set := failover(t, "db", withClaim), claimOf("db", 0), &appsv1.StatefulSet{}
	env.Create(rf)
	awaitSimulated(env, rf)
	env.Delete(rf, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	env.WaitGone(rf)
	env.Get("rfr-db", set)
	if env.Get(claim.Name, claim); claim.DeletionTimestamp != nil || set.DeletionTimestamp != nil {
		t.Errorf("the claim or the StatefulSet is being deleted: %v, %v", claim.DeletionTimestamp, set.DeletionTimestamp)
	}
}

func TestTheNewestSpecDecidesAboutAnotherOperatorsClaimsToo(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	rf, claim := failover(t, "db", withClaim), claimOf("db", 0)
	env.Create(rf)
	set := otherOperatorsSet(rf)
	template := corev1.PersistentVolumeClaim{ObjectMeta: named("redis-data"), Spec: rf.Spec.Redis.Storage.PersistentVolumeClaim.Spec}
	template.OwnerReferences = set.OwnerReferences
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{template}
	env.Create(set)
	env.WaitUntil(claim, "have an owner", func() bool { return len(claim.OwnerReferences) > 0 })
	start(env)
	env.Edit(rf, func() { rf.Spec.Redis.Storage.KeepAfterDeletion = true })
	env.WaitCondition(rf, "Stalled", metav1.ConditionTrue, "OtherOperator")
	env.Delete(rf)
	checkKept(t, env, rf, claim)
}
