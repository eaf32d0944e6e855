package ssa

import (
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// immutableFields returns the fields that the server refuses in an update and accepts in a
// new object with the same content. The server has no code for an immutable field, and the
// wording of a message proves nothing.
func (c Child) immutableFields(merged *unstructured.Unstructured, refusal error, server DryRun) ([]string, error) {
	answer := c.tryCreate(merged, server)
	switch {
	case !answered(answer):
		return nil, answer
	case answer != nil && len(fieldCauses(answer)) == 0 && exceededQuota(answer) == nil:
		return nil, nil // Admission may have refused it before it was validated.
	}
	invalid := invalidFields(answer)
	return slices.DeleteFunc(invalidFields(refusal), func(field string) bool { return slices.Contains(invalid, field) }), nil
}

// DecideReplacement returns a plan to replace the child if the server accepts the new one in its place, and else to refuse.
func DecideReplacement(c Child, server DryRun) (Plan, error) {
	objection := c.tryCreate(c.Want, server)
	if quota := exceededQuota(objection); quota != nil {
		old := c.tryCreate(c.Live, server)
		if !answered(old) {
			return Plan{}, old
		}
		if quota.fitsAfter(exceededQuota(old), c.Resource) {
			objection = nil
		}
	}
	switch {
	case objection == nil:
		return Plan{Action: Replace}, nil
	case answered(objection):
		return Plan{Action: Refuse, Refusal: objection}, nil
	}
	return Plan{}, objection
}

// tryCreate returns the server's objection to obj as a new object in the live one's place.
func (c Child) tryCreate(obj *unstructured.Unstructured, server DryRun) error {
	obj = obj.DeepCopy()
	DropServerFields(obj)
	if obj.GroupVersionKind().GroupKind() == (schema.GroupKind{Kind: "Service"}) {
		dropAllocations(obj.Object, c.Live.Object)
	}
	// The name is the last thing that the server checks, so a taken name means that all else has passed.
	if err := server.Create(obj); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// dropAllocations removes from a Service the address and ports that the live one holds. The
// server allocates before it validates, so its complaint about those would hide all others.
func dropAllocations(service, live map[string]any) {
	spec, _ := service["spec"].(map[string]any)
	held, _ := live["spec"].(map[string]any)
	if ip := spec["clusterIP"]; ip == held["clusterIP"] && ip != "None" && spec["type"] != "ExternalName" {
		delete(spec, "clusterIP")
		delete(spec, "clusterIPs")
	}
	if spec["type"] != "NodePort" && spec["type"] != "LoadBalancer" {
		return
	}
	if spec["healthCheckNodePort"] == held["healthCheckNodePort"] && spec["externalTrafficPolicy"] == "Local" {
		delete(spec, "healthCheckNodePort")
	}
	heldPorts := sets.New[any]()
	for _, port := range portsOf(held) {
		heldPorts.Insert(port["nodePort"])
	}
	// Two ports share a node port only if their numbers are equal, as for TCP and UDP.
	numbers := map[any]any{}
	for _, port := range portsOf(spec) {
		nodePort := port["nodePort"]
		if number, used := numbers[nodePort]; heldPorts.Has(nodePort) && (!used || number == port["port"]) {
			numbers[nodePort] = port["port"]
			delete(port, "nodePort")
		}
	}
}

func portsOf(spec map[string]any) (ports []map[string]any) {
	items, _ := spec["ports"].([]any)
	for _, item := range items {
		if port, ok := item.(map[string]any); ok {
			ports = append(ports, port)
		}
	}
	return ports
}

// quotaMessage is all that the server says of a full quota. A policy's message starts differently.
var quotaMessage = regexp.MustCompile(`^\S+ "[^"]*" is forbidden: exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)$`)

// quota is a ResourceQuota that a request has exceeded, with the resources that do not fit.
type quota struct {
	name                     string
	requested, used, limited map[string]resource.Quantity
}

func exceededQuota(err error) *quota {
	if !apierrors.IsForbidden(err) {
		return nil
	}
	match := quotaMessage.FindStringSubmatch(err.Error())
	if match == nil {
		return nil
	}
	amounts := func(list string) map[string]resource.Quantity {
		byName := map[string]resource.Quantity{}
		for item := range strings.SplitSeq(list, ",") {
			name, amount, _ := strings.Cut(item, "=")
			byName[name], _ = resource.ParseQuantity(amount) // The server has formatted it.
		}
		return byName
	}
	return &quota{match[1], amounts(match[2]), amounts(match[3]), amounts(match[4])}
}

// fitsAfter reports whether the request fits once the old object is gone. old is the server's
// answer to a second copy of that object, which shows how much of the quota it fills.
func (q *quota) fitsAfter(old *quota, plural string) bool {
	for name, requested := range q.requested {
		var freed resource.Quantity
		if name == plural || strings.HasPrefix(name, "count/") {
			freed = requested
		} else if old != nil && old.name == q.name {
			freed = old.requested[name]
		}
		total := q.used[name].DeepCopy()
		total.Sub(freed)
		if total.Add(requested); total.Cmp(q.limited[name]) > 0 {
			return false
		}
	}
	return true
}
