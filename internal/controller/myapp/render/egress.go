package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// dns is open at any address, since a cache on the node has none that a selector could name. OpenShift's servers listen on 5353.
var dns = []v1.Destination{{Ports: udpAndTCP(53)}, {Namespace: "openshift-dns", Ports: udpAndTCP(5353)}}

func udpAndTCP(number int32) []networkingv1.NetworkPolicyPort {
	port := new(intstr.FromInt32(number))
	return []networkingv1.NetworkPolicyPort{{Protocol: new(corev1.ProtocolUDP), Port: port}, {Protocol: new(corev1.ProtocolTCP), Port: port}}
}

// egressPolicy is apart from the policy for allowFrom, since it also selects the pods of jobs and migrations.
func (a *App) egressPolicy() *networkingv1.NetworkPolicy {
	if a.Spec.AllowTo == nil {
		return nil
	}
	var rules []networkingv1.NetworkPolicyEgressRule
	for _, to := range slices.Concat(a.Spec.AllowTo, []v1.Destination{{App: a.Name}}, dns) {
		rule := networkingv1.NetworkPolicyEgressRule{Ports: to.Ports}
		if to.CIDR != "" {
			rule.To = append(rule.To, networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: to.CIDR}})
		} else if to.App != "" || to.Namespace != "" {
			rule.To = append(rule.To, podsOf(to.App, to.Namespace))
		}
		rules = append(rules, rule)
	}
	// The name has a dot, since an app named NAME-egress may well exist.
	return &networkingv1.NetworkPolicy{ObjectMeta: a.meta(a.Name + ".egress"), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: *podsOf(a.Name, "").PodSelector,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
		Egress:      append(rules, a.settings.AlwaysAllowTo...),
	}}
}

// mergeEgress returns a policy that allows what either does. Nil is no policy, which allows all. If the older
// is nil the result is too, since a policy would cut off the pods that run.
func mergeEgress(older, newer *networkingv1.NetworkPolicy) *networkingv1.NetworkPolicy {
	if older == nil {
		return nil
	}
	if newer == nil {
		// Nothing is pruned while an app waits, so the policy stays with a rule that allows all.
		merged := older.DeepCopy()
		merged.Spec.Egress = []networkingv1.NetworkPolicyEgressRule{{}}
		return merged
	}
	merged := newer.DeepCopy()
	merged.Spec.Egress = union(newer.Spec.Egress, older.Spec.Egress)
	return merged
}

// EgressForMigration returns the policy under which the migration of a new release runs, beside pods that have the running one.
func (c *Children) EgressForMigration(running *networkingv1.NetworkPolicy) *networkingv1.NetworkPolicy {
	switch {
	case c.Migration == nil:
		return running
	case running != nil || c.Egress == nil:
		return mergeEgress(running, c.Egress)
	}
	policy := c.Egress.DeepCopy()
	policy.Spec.PodSelector.MatchLabels[RoleLabel] = RoleMigration
	return policy
}

// IsForMigration reports whether a policy selects only the pods of migrations.
func IsForMigration(policy *networkingv1.NetworkPolicy) bool {
	return policy.Spec.PodSelector.MatchLabels[RoleLabel] == RoleMigration
}
