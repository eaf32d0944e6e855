package health

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/internal/engine/ready"
)

// builtin judges the kinds of Kubernetes whose conditions alone do not say whether they are ready.
var builtin = map[string]func(Judge, *unstructured.Unstructured) Verdict{
	"Deployment.apps":       workload,
	"StatefulSet.apps":      workload,
	"DaemonSet.apps":        workload,
	"ReplicaSet.apps":       workload,
	"ReplicationController": workload,
	"Job.batch":             job,
	"PersistentVolumeClaim": volumeClaim,
	"Service":               service,
}

// ReadsSpec reports whether a verdict on the kind depends on its spec.
func ReadsSpec(kind schema.GroupKind) bool {
	return builtin[kind.String()] != nil || kind == schema.GroupKind{Kind: "Namespace"}
}

// isCustom reports whether the object's kind is not one of Kubernetes' own.
func isCustom(u *unstructured.Unstructured) bool {
	return !scheme.Scheme.IsGroupRegistered(u.GroupVersionKind().Group)
}

// pausedBySpec returns the verdict on a paused object, and whether its spec pauses it.
func pausedBySpec(u *unstructured.Unstructured) (Verdict, bool) {
	name := ready.PausedBy(u)
	return Verdict{State: Paused, Reason: "Paused", Message: "spec." + name + " is true"}, name != ""
}

func workload(_ Judge, u *unstructured.Unstructured) Verdict {
	strict := ready.Of(u, ready.Kind{Builtin: true})
	switch {
	case strict.State == ready.Unknown:
		return Verdict{State: Unknown, Reason: "UnreadableStatus", Message: strict.Message}
	case strict.State == ready.Ready, u.GetDeletionTimestamp() != nil:
		return Verdict{State: Ready}
	case ready.Text(u.Object, "spec", "paused") == "true":
		return Verdict{State: Paused, Reason: "Paused", Message: "its rollout is paused", Stalled: true}
	}
	count := func(names ...string) (n int64) {
		for _, name := range names {
			n = max(n, ready.Number(u.Object, "status", name))
		}
		return n
	}
	wanted := max(ready.Number(u.Object, "spec", "replicas"), count("desiredNumberScheduled"))
	if have := count("readyReplicas", "numberReady"); have < wanted {
		return Verdict{State: Progressing, Reason: "PodsNotReady", Message: fmt.Sprintf("%d of %d pods are ready", have, wanted)}
	}
	if old := wanted - count("updatedReplicas", "updatedNumberScheduled"); old > 0 && ready.Text(u.Object, "spec", "updateStrategy", "type") == "OnDelete" {
		return Verdict{State: Progressing, Reason: "OldRevision", Message: fmt.Sprintf("%d of %d pods have an old revision, and with the strategy OnDelete they keep it until you delete them", old, wanted)}
	}
	return Verdict{State: Progressing, Reason: "RollingOut", Message: strict.Message}
}

func job(_ Judge, u *unstructured.Unstructured) Verdict {
	if v, paused := pausedBySpec(u); paused {
		return v
	}
	if failed := ready.Number(u.Object, "status", "failed"); failed > 0 {
		return Verdict{State: Progressing, Reason: "Retrying", Message: fmt.Sprint("failed pods so far: ", failed)}
	}
	if ready.Number(u.Object, "status", "active")+ready.Number(u.Object, "status", "succeeded") > 0 {
		return Verdict{State: Running}
	}
	return Verdict{State: Progressing, Reason: "NoPods", Message: "it has no pod yet"}
}

func volumeClaim(j Judge, u *unstructured.Unstructured) Verdict {
	class := ready.Text(u.Object, "spec", "storageClassName")
	switch ready.Text(u.Object, "status", "phase") {
	case "Bound":
		has, wants := ready.Text(u.Object, "status", "capacity", "storage"), ready.Text(u.Object, "spec", "resources", "requests", "storage")
		if has != "" && compareQuantities(has, wants) < 0 {
			return Verdict{State: Progressing, Reason: "Resizing", Message: fmt.Sprintf("its volume has %s of the %s that it asks for", has, wants)}
		}
		return Verdict{State: Ready}
	case "Lost":
		return Verdict{State: Failed, Reason: "Lost", Message: "its volume no longer exists", Stalled: true}
	}
	if class == "" {
		return Verdict{State: Progressing, Reason: "Unbound", Message: "no volume is bound to it, and it has no storage class"}
	}
	if u.GetAnnotations()["volume.kubernetes.io/selected-node"] == "" && j.BindsLate != nil && j.BindsLate(class) {
		return Verdict{State: Ready, Reason: "WaitForFirstConsumer", Message: "it gets a volume when a pod uses it"}
	}
	return Verdict{State: Progressing, Reason: "Unbound", Message: fmt.Sprintf("no volume of storage class %q is bound to it", class)}
}

func service(_ Judge, u *unstructured.Unstructured) Verdict {
	if ready.Text(u.Object, "spec", "type") == "LoadBalancer" && len(ready.Items(u.Object, "status", "loadBalancer", "ingress")) == 0 {
		return Verdict{State: Progressing, Reason: "NoAddress", Message: "its load balancer has no address yet"}
	}
	return Verdict{State: Ready}
}
