package health

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadyNeedsEvidenceAboutThisGeneration(t *testing.T) {
	is := func(conditionType string, generation int) string {
		return fmt.Sprintf("conditions: [{type: %s, status: 'True', observedGeneration: %d}]", conditionType, generation)
	}
	parent := func(name string, generation int) string {
		return "{parentRef: {name: " + name + ", namespace: shop}, " + is("Accepted", generation) + "}"
	}
	const gateway = "gateway.networking.k8s.io/v1 "
	for _, c := range []struct {
		kind, spec string
		expect     Expectation
		// ready is a status that must be ready, and each of notYet one that must not. Nor must an empty one.
		ready  string
		notYet []string
	}{
		{kind: "apps/v1 ReplicaSet", spec: "replicas: 0", ready: "observedGeneration: 2"},
		{kind: "apps/v1 StatefulSet", spec: "replicas: 1, updateStrategy: {type: OnDelete}", ready: "observedGeneration: 2, replicas: 1, readyReplicas: 1, updatedReplicas: 1",
			notYet: []string{"observedGeneration: 2, replicas: 1, updatedReplicas: 1", "observedGeneration: 2, replicas: 1, readyReplicas: 1"}},
		{kind: "v1 ReplicationController", spec: "replicas: 1", ready: "observedGeneration: 2, replicas: 1, availableReplicas: 1", notYet: []string{"observedGeneration: 2, replicas: 1"}},
		{kind: "batch/v1 Job", ready: is("Complete", 0), notYet: []string{is("Suspended", 0), "active: 1", "succeeded: 1, " + is("SuccessCriteriaMet", 0)}},
		{kind: "v1 Pod", ready: "observedGeneration: 2, phase: Running, " + is("Ready", 2), notYet: []string{"observedGeneration: 1, phase: Running, " + is("Ready", 1)}},
		{kind: "v1 Node", ready: is("Ready", 0)},
		{kind: "v1 PersistentVolume", ready: "phase: Available", notYet: []string{"phase: Released"}},
		{kind: "v1 PersistentVolumeClaim", spec: "resources: {requests: {storage: 2Gi}}", ready: "phase: Bound, capacity: {storage: 2048Mi}", notYet: []string{"phase: Bound, capacity: {storage: 1Gi}"}},
		{kind: "v1 ResourceQuota", spec: "hard: {pods: '2'}", ready: "hard: {pods: '2'}", notYet: []string{"hard: {pods: '1'}"}},
		{kind: "networking.k8s.io/v1 Ingress", ready: "loadBalancer: {ingress: [{hostname: a}]}", notYet: []string{"loadBalancer: {}"}},
		{kind: "networking.k8s.io/v1 ServiceCIDR", ready: is("Ready", 0)},
		{kind: "policy/v1 PodDisruptionBudget", ready: "observedGeneration: 2", notYet: []string{"disruptionsAllowed: 0"}},
		{kind: "autoscaling/v2 HorizontalPodAutoscaler", ready: is("ScalingActive", 0), notYet: []string{"desiredReplicas: 0"}},
		{kind: "storage.k8s.io/v1 VolumeAttachment", ready: "attached: true", notYet: []string{"attached: false"}},
		{kind: "apiregistration.k8s.io/v1 APIService", ready: is("Available", 0)},
		{kind: "apiextensions.k8s.io/v1 CustomResourceDefinition", ready: is("Established", 0), notYet: []string{"storedVersions: [v1]", is("NamesAccepted", 0)}},
		{kind: "certificates.k8s.io/v1 CertificateSigningRequest", ready: "certificate: YQ==, " + is("Approved", 0), notYet: []string{is("Approved", 0), is("Denied", 0)}},
		{kind: gateway + "GatewayClass", ready: is("Accepted", 2), notYet: []string{is("Accepted", 1)}},
		{kind: gateway + "Gateway", ready: is("Programmed", 2), notYet: []string{is("Accepted", 2)}},
		{kind: gateway + "HTTPRoute", spec: "parentRefs: [{name: a}, {name: b}]", ready: "parents: [" + parent("a", 2) + ", " + parent("b", 2) + "]",
			notYet: []string{"parents: [" + parent("a", 2) + "]", "parents: [" + parent("a", 2) + ", " + parent("b", 1) + "]"}},
		{kind: gateway + "BackendTLSPolicy", ready: "ancestors: [{" + is("Accepted", 2) + "}]", notYet: []string{"ancestors: []"}},
		{kind: "x.io/v1 Thing", expect: ExpectStatus, ready: "observedGeneration: '2', phase: Healthy", notYet: []string{
			"observedGeneration: '1', phase: Healthy", "conditions: [], atProvider: {}", "phase: Fermenting", "ready: false", "phase: Paused",
			"observedGeneration: 2, " + is("Ready", 1), "conditions: [{type: Ready, status: 'False', reason: Suspended}]", "conditions: [{type: Odd, status: Unknown}]",
		}},
		{kind: "x.io/v1 Thing", expect: ExpectReadyCondition, ready: is("Ready", 2), notYet: []string{is("Synced", 2)}},
	} {
		apiVersion, kind, _ := strings.Cut(c.kind, " ")
		for i, status := range append([]string{c.ready, ""}, c.notYet...) {
			u := object(t, fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {namespace: shop, generation: 2}, spec: {%s}, status: {%s}", apiVersion, kind, c.spec, status))
			if got := judge(t).Confirm(u, c.expect); (got.State == Ready) != (i == 0) {
				t.Errorf("%s with {%s}: got %+v", kind, status, got)
			}
		}
	}
}

func TestSomeKindsAreReadyOnceTheyExist(t *testing.T) {
	for fields, expect := range map[string]Expectation{
		"apiVersion: v1, kind: ConfigMap":                                                  ExpectNothing,
		"apiVersion: batch/v1, kind: CronJob, spec: {suspend: true}":                       ExpectNothing,
		"apiVersion: gateway.networking.k8s.io/v1, kind: ReferenceGrant":                   ExpectNothing,
		"apiVersion: monitoring.coreos.com/v1, kind: PodMonitor":                           ExpectStatus,
		"apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, spec: {type: oci}": ExpectReadyCondition,
		"apiVersion: networking.istio.io/v1, kind: VirtualService":                         ExpectStatus,
	} {
		if got := judge(t).Confirm(object(t, fields), expect); got.State != Ready {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
}
