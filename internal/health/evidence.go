package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/engine/ready"
)

// Expectation is what a custom kind's definition says that its controller writes.
type Expectation int

// Each expectation includes the one before.
const (
	ExpectNothing        Expectation = iota
	ExpectStatus                     // An object with no status is not ready: its controller has yet to see it.
	ExpectReadyCondition             // `kubectl get` shows the condition Ready for the kind.
)

// Confirm is [Judge.Assess] for callers that act on readiness. Assess calls an object ready if nothing in it
// says otherwise. Confirm also needs a status from its controller, if its kind ever gets one.
func (j Judge) Confirm(u *unstructured.Unstructured, expect Expectation) Verdict {
	v, kind := j.Assess(u), u.GroupVersionKind().GroupKind()
	if v.State != Ready || j.Rules.statusIsOptional(kind.String()) {
		return v
	}
	lacks := ""
	switch known := evidence[kind.String()]; {
	case known != nil:
		lacks = known(u)
	case strings.HasPrefix(kind.Group, "gateway.networking.") && strings.HasSuffix(kind.Kind, "Route"):
		lacks = acceptedByParents(u)
	case ready.Field(u.Object, "status", "ancestors") != nil, strings.HasPrefix(kind.Group, "gateway.networking.") && strings.HasSuffix(kind.Kind, "Policy"):
		lacks = acceptedByAncestors(u)
	case kind.String() == "HelmRepository.source.toolkit.fluxcd.io" && ready.Text(u.Object, "spec", "type") == "oci":
		// Flux has nothing to fetch for such a repository, and writes no status.
	case expect >= ExpectStatus && !HasStatus(u):
		return NoStatus
	case isCustom(u):
		lacks = j.customEvidence(u, expect)
	}
	if lacks != "" {
		return Verdict{State: Progressing, Reason: "Unconfirmed", Message: lacks}
	}
	return v
}

// evidence says what an object lacks before it can be called ready, or "". It asks for more than package ready,
// for which an Ingress, say, is ready once it exists, since another team's work must not hold a controller back.
// The kinds in builtin need no entry, and Kubernetes' other kinds take effect as soon as they exist.
var evidence = map[string]func(*unstructured.Unstructured) string{
	"Pod":                                 seenByKubelet,
	"Node":                                needsTrue("Ready"),
	"PersistentVolume":                    volumeInService,
	"ResourceQuota":                       quotaInForce,
	"Ingress.networking.k8s.io":           hasAddress,
	"ServiceCIDR.networking.k8s.io":       needsTrue("Ready"),
	"PodDisruptionBudget.policy":          observed,
	"HorizontalPodAutoscaler.autoscaling": needsCurrent("ScalingActive"), // It is false for a workload at zero.
	"VolumeAttachment.storage.k8s.io":     attached,
	"APIService.apiregistration.k8s.io":   needsTrue("Available"),

	"CustomResourceDefinition.apiextensions.k8s.io":   needsTrue("Established"),
	"CertificateSigningRequest.certificates.k8s.io":   signed,
	"PodCertificateRequest.certificates.k8s.io":       needsTrue("Issued"),
	"FlowSchema.flowcontrol.apiserver.k8s.io":         needsCurrent("Dangling"),
	"StorageVersionMigration.storagemigration.k8s.io": needsTrue("Succeeded"),

	"GatewayClass.gateway.networking.k8s.io":   needsTrue("Accepted"),
	"Gateway.gateway.networking.k8s.io":        needsTrue("Programmed"),
	"ListenerSet.gateway.networking.k8s.io":    needsTrue("Programmed"),
	"XListenerSet.gateway.networking.x-k8s.io": needsTrue("Programmed"),
}

// unless returns "" if ok, and otherwise what the object lacks.
func unless(ok bool, lack string) string {
	if ok {
		return ""
	}
	return lack
}

func conditionIn(status any, conditionType string) (ready.Condition, bool) {
	fields, _ := status.(map[string]any)
	conditions := parseConditions(fields["conditions"])
	if i := slices.IndexFunc(conditions, func(c ready.Condition) bool { return strings.EqualFold(c.Type, conditionType) }); i >= 0 {
		return conditions[i], true
	}
	return ready.Condition{}, false
}

// checkCurrent returns what is missing, or "" if the status has a condition of this type about this
// generation.
func checkCurrent(status any, conditionType string, generation int64) string {
	c, found := conditionIn(status, conditionType)
	if !found {
		return "no controller has reported " + conditionType + " yet"
	}
	return unless(!c.Stale(generation),
		fmt.Sprintf("%s is about generation %d, and not yet about %d", conditionType, c.ObservedGeneration, generation))
}

func checkTrue(status any, conditionType string, generation int64) string {
	c, _ := conditionIn(status, conditionType)
	return cmp.Or(checkCurrent(status, conditionType, generation), unless(c.Status == "True", conditionType+" is "+c.Status))
}

func needsCurrent(conditionType string) func(*unstructured.Unstructured) string {
	return func(u *unstructured.Unstructured) string {
		return checkCurrent(u.Object["status"], conditionType, u.GetGeneration())
	}
}

func needsTrue(conditionType string) func(*unstructured.Unstructured) string {
	return func(u *unstructured.Unstructured) string {
		return checkTrue(u.Object["status"], conditionType, u.GetGeneration())
	}
}

func observed(u *unstructured.Unstructured) string { return ready.Observed(u).Message }

// seenByKubelet catches a pod whose image has just been changed. Older kubelets report no generation.
func seenByKubelet(u *unstructured.Unstructured) string {
	if ready.Number(u.Object, "status", "observedGeneration") == 0 || ready.Text(u.Object, "status", "phase") != "Running" {
		return ""
	}
	return observed(u)
}

func volumeInService(u *unstructured.Unstructured) string {
	inService := ready.Of(u, ready.Kind{Builtin: true}).State == ready.Ready
	return unless(inService, fmt.Sprintf("its phase is %q, so no claim can use it", ready.Text(u.Object, "status", "phase")))
}

func quotaInForce(u *unstructured.Unstructured) string {
	wanted, _ := ready.Field(u.Object, "spec", "hard").(map[string]any)
	enforced, _ := ready.Field(u.Object, "status", "hard").(map[string]any)
	same := maps.EqualFunc(wanted, enforced, func(a, b any) bool { return compareQuantities(a, b) == 0 })
	return unless(same, "these limits are not in force yet")
}

// compareQuantities takes a quantity that is absent or malformed for zero.
func compareQuantities(a, b any) int {
	x, _ := resource.ParseQuantity(fmt.Sprint(a))
	y, _ := resource.ParseQuantity(fmt.Sprint(b))
	return x.Cmp(y)
}

func hasAddress(u *unstructured.Unstructured) string {
	return unless(len(ready.Items(u.Object, "status", "loadBalancer", "ingress")) > 0, "no ingress controller has given it an address yet")
}

func attached(u *unstructured.Unstructured) string {
	return unless(ready.Text(u.Object, "status", "attached") == "true", cmp.Or(ready.Text(u.Object, "status", "attachError", "message"), "it is not attached yet"))
}

func signed(u *unstructured.Unstructured) string {
	return cmp.Or(needsTrue("Approved")(u), unless(ready.Text(u.Object, "status", "certificate") != "", "it is approved, but not signed yet"))
}

// acceptedByParents needs each parent that a route names to accept it.
func acceptedByParents(u *unstructured.Unstructured) string {
	identity := func(ref map[string]any) [5]string {
		return [5]string{cmp.Or(ready.Text(ref, "kind"), "Gateway"), cmp.Or(ready.Text(ref, "namespace"), u.GetNamespace()), ready.Text(ref, "name"), ready.Text(ref, "sectionName"), ready.Text(ref, "port")}
	}
	for _, wanted := range ready.Items(u.Object, "spec", "parentRefs") {
		lacks := "no controller has reported Accepted yet"
		for _, parent := range ready.Items(u.Object, "status", "parents") {
			if ref, _ := parent["parentRef"].(map[string]any); lacks != "" && identity(ref) == identity(wanted) {
				lacks = checkTrue(parent, "Accepted", u.GetGeneration())
			}
		}
		if lacks != "" {
			return "parent " + ready.Text(wanted, "name") + ": " + lacks
		}
	}
	return ""
}

// acceptedByAncestors needs one ancestor to accept a policy. The spec does not list the ancestors, so it is
// not known how many will answer.
func acceptedByAncestors(u *unstructured.Unstructured) string {
	return unless(slices.ContainsFunc(ready.Items(u.Object, "status", "ancestors"), func(ancestor map[string]any) bool {
		return checkTrue(ancestor, "Accepted", u.GetGeneration()) == ""
	}), "no controller has accepted this generation yet")
}

func (j Judge) customEvidence(u *unstructured.Unstructured, expect Expectation) string {
	status, _ := u.Object["status"].(map[string]any)
	if _, found := conditionIn(status, "Ready"); found || expect == ExpectReadyCondition {
		return needsCurrent("Ready")(u) // The rules have judged its value.
	}
	conditions := parseConditions(status["conditions"])
	for _, summary := range []string{"Available", "Healthy", "Succeeded", "Complete", "Established"} {
		if _, found := conditionIn(status, summary); found {
			return needsCurrent(summary)(u)
		}
	}
	if flag := ready.Text(status, "ready"); flag == "true" || flag == "false" {
		return unless(flag == "true", "status.ready is false")
	}
	if phase := ready.Text(status, "phase"); phase != "" {
		known := j.Rules.meaningOf(signature{kind: u.GroupVersionKind().GroupKind().String(), phase: phase}, "", conditions) != meansNothing
		return unless(known, fmt.Sprintf("its phase is %q, and no rule says what that means: see --rules", phase))
	}
	return unless(len(conditions) == 0 || slices.ContainsFunc(conditions, func(c ready.Condition) bool { return c.Status != "Unknown" }), "all of its conditions are Unknown")
}

// Outcome judges work that has ended, whether or not its object is being removed since, as a Job is after its
// time to live. It reports false for any other object.
func (j Judge) Outcome(u *unstructured.Unstructured) (Verdict, bool) {
	is := func(conditionType, status string) bool {
		c, _ := conditionIn(u.Object["status"], conditionType)
		return c.Status == status
	}
	switch phase := ready.Text(u.Object, "status", "phase"); {
	case isCustom(u) && (is("Succeeded", "True") || is("Succeeded", "False")):
	case u.GetKind() == "Job" && (is("Complete", "True") || is("Failed", "True")):
	case (u.GetKind() == "Pod" || u.GetKind() == "Workflow") && (phase == "Succeeded" || phase == "Failed"):
	default:
		return Verdict{}, false
	}
	living := u.DeepCopy()
	living.SetDeletionTimestamp(nil)
	living.SetGeneration(0) // A deletion raises it.
	return j.Assess(living), true
}
