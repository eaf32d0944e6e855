package myapp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
)

// These conditions are there only while they are true. Like conditionJobs, they have no effect on Ready.
const (
	conditionAtRisk   = "AtRisk"
	conditionDeferred = "ChangesDeferred"

	// maxListed bounds the lists in their messages.
	maxListed = 5
)

func (r *run) risk(reason, format string, args ...any) {
	r.riskReason, r.risks = cmp.Or(r.riskReason, reason), append(r.risks, fmt.Sprintf(format, args...))
}

func (r *run) reportRisks() {
	if len(r.risks) > 0 {
		r.pass.SetCondition(conditionAtRisk, metav1.ConditionTrue, r.riskReason, listed(r.risks, "; "))
	}
}

// findRisks notes what would keep the next pod from starting.
func (r *run) findRisks(ctx context.Context, v *rendered) error {
	if *r.app.Status.ReadyReplicas == 0 && r.app.Status.Image == "" { // Nothing runs yet, and Ready says why.
		return nil
	}
	const gone = "%s %s does not exist, so no new pod can start"
	if source := v.config.absent; v.config.missing != nil {
		r.risk(source.Kind+"NotFound", gone, source.Kind, source.Name)
	}
	if account := v.app.Pod.Spec.ServiceAccountName; v.children.Account == nil && account != "default" {
		if _, err := settle.GetMetadata[corev1.ServiceAccount](ctx, r.pass, account); apierrors.IsNotFound(err) {
			r.risk("ServiceAccountNotFound", gone, "ServiceAccount", account)
		} else if err != nil {
			return err
		}
	}
	for _, claim := range v.claims {
		if claim.DeletionTimestamp != nil {
			r.risk("PersistentVolumeClaimNotFound", "PersistentVolumeClaim %s is being deleted, so no new pod can start", claim.Name)
		}
	}
	if claim, want := exclusiveClaim(v), v.children.Deployment.Spec.Replicas; claim != "" && len(v.Spec.Jobs) > 0 && (want == nil || *want > 0) {
		r.risk("ClaimInUse", "the jobs cannot start while the app has a pod, since PersistentVolumeClaim %s is ReadWriteOncePod", claim)
	}
	return nil
}

// reportDeferred names the children that are not as the spec says, for the sake of old pods.
func (r *run) reportDeferred(s *served) {
	if len(s.earlier) == 0 {
		return
	}
	byName := func(children []client.Object) map[string]client.Object {
		named := map[string]client.Object{}
		for _, child := range children {
			if kind, _ := r.client.GroupVersionKindFor(child); kind.Kind != "Deployment" { // Every child's kind is registered.
				named[kind.Kind+" "+child.GetName()] = child
			}
		}
		return named
	}
	wanted, applied := byName(s.children.All()), byName(s.applied.All())
	names := sets.List(sets.KeySet(wanted).Union(sets.KeySet(applied)))
	differing := slices.DeleteFunc(names, func(name string) bool { return equality.Semantic.DeepEqual(wanted[name], applied[name]) })
	if len(differing) > 0 {
		r.pass.SetCondition(conditionDeferred, metav1.ConditionTrue, "OldReleaseServing",
			"changes to these wait until the new release has taken over: "+listed(differing, ", "))
	}
}

func listed(items []string, separator string) string {
	if len(items) > maxListed {
		items = append(items[:maxListed:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
	}
	return strings.Join(items, separator)
}
