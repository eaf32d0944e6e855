package redisfailover

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

// usedByAnnotation is on each claim that a group's pod has used, with the UID of the RedisFailover.
// Only a claim that has it is ever deleted.
const usedByAnnotation = "settle.dev/used-by"

// finalize deletes the claims of a deleted RedisFailover, if its newest spec asks for that.
// It reads from the API server, since a cache may lack the last edit or the last claim.
func (c *controller) finalize(ctx context.Context, pass *settle.Pass, rf *v1.RedisFailover) error {
	newest, set := &v1.RedisFailover{}, &appsv1.StatefulSet{}
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(rf), newest); err != nil || newest.UID != rf.UID {
		return client.IgnoreNotFound(err)
	}
	if err := c.live.Get(ctx, client.ObjectKey{Namespace: rf.Namespace, Name: "rfr-" + rf.Name}, set); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the StatefulSet: %w", err)
	}
	exists := set.UID != ""
	if exists && !metav1.IsControlledBy(set, rf) || controllerutil.ContainsFinalizer(newest, metav1.FinalizerOrphanDependents) {
		return nil // The pods run on, as after "kubectl delete --cascade=orphan".
	}
	if exists {
		if err := c.secureClaims(ctx, c.live, newest, set); err != nil {
			return err
		}
		// Until Kubernetes has seen that the claims are to be retained, it may put their owner references back.
		if !foreignSet(set) && set.DeletionTimestamp == nil && (deletesClaims(set) || set.Status.ObservedGeneration != set.Generation) {
			pass.RequeueAfter(afterSteps)
			return settle.Waiting("Deleting", "waiting for Kubernetes to observe StatefulSet %s", set.Name)
		}
	}

	// A spec with no claim cannot say keepAfterDeletion, so it is no proof that the data can go.
	if storage := newest.Spec.Redis.Storage; storage.KeepAfterDeletion || storage.PersistentVolumeClaim == nil || exists && foreignSet(set) {
		return nil
	}
	// The StatefulSet goes first, or it could make a claim again.
	if exists && set.DeletionTimestamp == nil {
		if err := c.client.Delete(ctx, set, client.Preconditions{UID: &set.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting StatefulSet %s: %w", set.Name, err)
		}
	}
	claims, err := listClaims(ctx, c.live, rf, func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.Annotations[usedByAnnotation] == string(rf.UID) && len(claim.OwnerReferences) == 0
	})
	for _, claim := range claims {
		if err := c.client.Delete(ctx, claim, client.Preconditions{UID: &claim.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting PersistentVolumeClaim %s: %w", claim.Name, err)
		}
	}
	return err
}

// secureClaims leaves the deletion of the claims to finalize alone: it marks them, and removes the owner references by
// which Kubernetes would collect them. The first release of this operator left such references, and so does spotahome's.
func (c *controller) secureClaims(ctx context.Context, reader client.Reader, rf *v1.RedisFailover, set *appsv1.StatefulSet) error {
	ours := !foreignSet(set)
	if len(set.Spec.VolumeClaimTemplates) == 0 || !ours && !rf.Spec.Redis.Storage.KeepAfterDeletion {
		return nil
	}
	if ours && deletesClaims(set) {
		retaining := set.DeepCopy()
		retaining.Spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
		if err := c.client.Patch(ctx, retaining, client.MergeFrom(set), client.FieldOwner(render.Controller)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("having StatefulSet %s retain its claims: %w", set.Name, err)
		}
	}

	prefix := set.Spec.VolumeClaimTemplates[0].Name + "-" + set.Name + "-"
	ordinal := func(claim *corev1.PersistentVolumeClaim) (int32, bool) {
		suffix, found := strings.CutPrefix(claim.Name, prefix)
		n, err := strconv.ParseUint(suffix, 10, 16)
		return int32(n), found && err == nil
	}
	claims, err := listClaims(ctx, reader, rf, func(claim *corev1.PersistentVolumeClaim) bool { _, ok := ordinal(claim); return ok })
	for _, have := range claims {
		claim := have.DeepCopy()
		claim.OwnerReferences = slices.DeleteFunc(claim.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == set.UID || ref.UID == rf.UID })
		// A claim with a higher ordinal may be one that an earlier object of this name has kept.
		if n, _ := ordinal(claim); ours && (n < *set.Spec.Replicas || len(claim.OwnerReferences) < len(have.OwnerReferences)) {
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, usedByAnnotation, string(rf.UID))
		}
		if equality.Semantic.DeepEqual(claim, have) {
			continue
		}
		patch := client.MergeFrom(have)
		if len(claim.OwnerReferences) < len(have.OwnerReferences) { // The patch replaces the whole list.
			patch = client.MergeFromWithOptions(have, client.MergeFromWithOptimisticLock{})
		}
		if err := c.client.Patch(ctx, claim, patch); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("taking charge of PersistentVolumeClaim %s: %w", claim.Name, err)
		}
	}
	return err
}

func deletesClaims(set *appsv1.StatefulSet) bool {
	policy := set.Spec.PersistentVolumeClaimRetentionPolicy
	return len(set.Spec.VolumeClaimTemplates) > 0 && policy != nil && policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

// listClaims returns the claims that match in the object's namespace. They may be the cache's own, and must not be changed.
func listClaims(ctx context.Context, reader client.Reader, rf *v1.RedisFailover, match func(*corev1.PersistentVolumeClaim) bool) ([]*corev1.PersistentVolumeClaim, error) {
	var list corev1.PersistentVolumeClaimList
	if err := reader.List(ctx, &list, client.InNamespace(rf.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing the claims: %w", err)
	}
	var claims []*corev1.PersistentVolumeClaim
	for i := range list.Items {
		if match(&list.Items[i]) {
			claims = append(claims, &list.Items[i])
		}
	}
	return claims, nil
}
