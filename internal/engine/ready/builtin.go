package ready

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// rules judge the kinds of Kubernetes that have something to wait for. Its other kinds are ready once
// they exist. An autoscaler's metrics and a load balancer's address depend on other teams.
var rules = map[string]func(*unstructured.Unstructured) Verdict{
	"Deployment.apps":       workload,
	"DaemonSet.apps":        workload,
	"ReplicaSet.apps":       workload,
	"ReplicationController": replicationController,
	"StatefulSet.apps":      statefulSet,
	"Job.batch":             Job,
	"Pod":                   pod,
	"PersistentVolumeClaim": phases("Lost", "Bound"),
	"PersistentVolume":      phases("Failed", "Available", "Bound"),

	"CustomResourceDefinition.apiextensions.k8s.io": byKstatus,
}

// optionalStatus holds custom kinds that have the status subresource, and are ready once they
// exist. Prometheus' operator writes no status by default, and a Gateway is another team's.
var optionalStatus = sets.New(
	"PodMonitor.monitoring.coreos.com", "ServiceMonitor.monitoring.coreos.com", "Probe.monitoring.coreos.com",
	"ScrapeConfig.monitoring.coreos.com", "PrometheusRule.monitoring.coreos.com", "AlertmanagerConfig.monitoring.coreos.com",
	"HTTPRoute.gateway.networking.k8s.io", "GRPCRoute.gateway.networking.k8s.io", "TLSRoute.gateway.networking.k8s.io",
	"TCPRoute.gateway.networking.k8s.io", "UDPRoute.gateway.networking.k8s.io", "BackendTLSPolicy.gateway.networking.k8s.io",
)

func byKstatus(obj *unstructured.Unstructured) Verdict {
	result, err := kstatus.Compute(obj)
	switch {
	case err != nil:
		return Verdict{Unknown, "its status cannot be read: " + err.Error()}
	case result.Status == kstatus.CurrentStatus:
		return Verdict{State: Ready}
	case result.Status == kstatus.FailedStatus:
		return Verdict{Failed, result.Message}
	}
	return Verdict{Progressing, result.Message}
}

// workload adds to kstatus that the status must exist: without one, a workload of no pods would pass.
func workload(obj *unstructured.Unstructured) Verdict {
	if v := Observed(obj); v.State != Ready {
		return v
	}
	return byKstatus(obj)
}

// statefulSet counts the pods of an OnDelete StatefulSet, which kstatus always calls current,
// and honours minReadySeconds, which kstatus does not.
func statefulSet(obj *unstructured.Unstructured) Verdict {
	if v := workload(obj); v.State != Ready {
		return v
	}
	var names []string
	if Text(obj.Object, "spec", "updateStrategy", "type") == "OnDelete" {
		names = []string{"replicas", "readyReplicas", "updatedReplicas"}
	}
	if Number(obj.Object, "spec", "minReadySeconds") > 0 {
		names = append(names, "availableReplicas")
	}
	return counts(obj, names...)
}

func replicationController(obj *unstructured.Unstructured) Verdict {
	if v := workload(obj); v.State != Ready {
		return v
	}
	return counts(obj, "replicas", "availableReplicas")
}

// counts requires each of these numbers in the status to equal spec.replicas.
func counts(obj *unstructured.Unstructured, names ...string) Verdict {
	want := Number(obj.Object, "spec", "replicas")
	for _, name := range names {
		if have := Number(obj.Object, "status", name); have != want {
			return Verdict{Progressing, fmt.Sprintf("status.%s is %d, and should be %d", name, have, want)}
		}
	}
	return Verdict{State: Ready}
}

// Job waits for the end, whereas kstatus calls a Job current as soon as it starts. Unlike [Of],
// it also gives the outcome of a Job that is being deleted.
func Job(obj *unstructured.Unstructured) Verdict {
	if obj.GetDeletionTimestamp() != nil {
		obj = obj.DeepCopy()
		obj.SetDeletionTimestamp(nil)
	}
	v := byKstatus(obj)
	if v.State == Ready && conditionOf(obj, "Complete").Status != "True" && Text(obj.Object, "status", "completionTime") == "" {
		return Verdict{Progressing, "it has not completed"}
	}
	return v
}

// pod reports a failure that kstatus calls current, since the pod will not change any more.
func pod(obj *unstructured.Unstructured) Verdict {
	if Text(obj.Object, "status", "phase") != "Failed" {
		return byKstatus(obj)
	}
	if reason := Text(obj.Object, "status", "reason"); reason != "" {
		return Verdict{Failed, "it has ended with the reason " + reason}
	}
	return Verdict{Failed, "one of its containers has ended with an error"}
}

func phases(failed string, ready ...string) func(*unstructured.Unstructured) Verdict {
	good := sets.New(ready...)
	return func(obj *unstructured.Unstructured) Verdict {
		switch phase := Text(obj.Object, "status", "phase"); {
		case good.Has(phase):
			return Verdict{State: Ready}
		case phase == failed:
			return Verdict{Failed, "its phase is " + phase}
		default:
			return Verdict{Progressing, fmt.Sprintf("its phase is %q", phase)}
		}
	}
}
