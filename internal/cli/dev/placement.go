package dev

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
)

// placement is what a pod or a volume demands of a node.
type placement struct{ corev1.PodSpec }

// placementsIn returns the demands of an object's pods, or of its volumes.
func placementsIn(o *unstructured.Unstructured, runtimes []nodev1.RuntimeClass) []placement {
	decode := func(fields map[string]any, into any) bool {
		return runtime.DefaultUnstructuredConverter.FromUnstructured(fields, into) == nil
	}
	switch o.GetKind() {
	case "DaemonSet": // A DaemonSet is ready even if no node fits, so it needs no new nodes.
		return nil
	case "PersistentVolume":
		if volume := (corev1.PersistentVolume{}); decode(o.Object, &volume) && volume.Spec.NodeAffinity != nil {
			return []placement{requiring(volume.Spec.NodeAffinity.Required)}
		}
	case "StorageClass":
		if class := (storagev1.StorageClass{}); decode(o.Object, &class) && len(class.AllowedTopologies) > 0 {
			selector := &corev1.NodeSelector{}
			for _, topology := range class.AllowedTopologies {
				var term corev1.NodeSelectorTerm
				for _, e := range topology.MatchLabelExpressions {
					term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOpIn, Values: e.Values})
				}
				selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, term)
			}
			return []placement{requiring(selector)}
		}
	}
	var found []placement
	eachMap(o.Object["spec"], func(fields map[string]any) {
		var p placement
		isPod := fields["containers"] != nil || fields["nodeSelector"] != nil || fields["affinity"] != nil
		if !isPod || !decode(fields, &p.PodSpec) {
			return
		}
		for _, class := range runtimes {
			if class.Name == ptr.Deref(p.RuntimeClassName, "") && class.Scheduling != nil {
				p.NodeSelector = labels.Merge(p.NodeSelector, class.Scheduling.NodeSelector)
				p.Tolerations = append(p.Tolerations, class.Scheduling.Tolerations...)
			}
		}
		found = append(found, p)
	})
	return found
}

func requiring(selector *corev1.NodeSelector) placement {
	return placement{corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: selector}}}}
}

// fits reports whether a node meets the demands. It ignores other pods, and how much of a resource is left.
func (p placement) fits(node *corev1.Node) bool {
	selected, _ := nodeaffinity.NewRequiredNodeAffinity(p.NodeSelector, p.Affinity).Match(node)
	return selected && (p.NodeName == "" || p.NodeName == node.Name) &&
		!slices.ContainsFunc(p.spreadKeys(), func(key string) bool { return !labels.Set(node.Labels).Has(key) }) &&
		!slices.ContainsFunc(p.devices(), func(name corev1.ResourceName) bool { _, has := node.Status.Allocatable[name]; return !has }) &&
		!slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return node.Labels[placeholderLabel] != "" && !p.tolerates(taint) })
}

func (p placement) tolerates(taint corev1.Taint) bool {
	return slices.ContainsFunc(p.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Background(), &taint, false) })
}

// spreadKeys are the labels without which a node cannot take part in the pods' spreading.
func (p placement) spreadKeys() (keys []string) {
	for _, constraint := range p.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			keys = append(keys, constraint.TopologyKey)
		}
	}
	return keys
}

// devices are the resources that only some nodes have, such as GPUs and huge pages.
func (p placement) devices() (names []corev1.ResourceName) {
	for _, c := range slices.Concat(p.InitContainers, p.Containers) {
		for name, amount := range c.Resources.Limits { // Kubernetes requires a limit for these resources, so requests need no check.
			if !amount.IsZero() && (strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)) {
				names = append(names, name)
			}
		}
	}
	return names
}

// terms are the alternatives of the required node affinity. There is always one.
func (p placement) terms() []corev1.NodeSelectorTerm {
	affinity := ptr.Deref(ptr.Deref(p.Affinity, corev1.Affinity{}).NodeAffinity, corev1.NodeAffinity{})
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil && len(required.NodeSelectorTerms) > 0 {
		return required.NodeSelectorTerms
	}
	return []corev1.NodeSelectorTerm{{}}
}

// adapt changes the nth node of a pool so that it meets the demands, with one of their terms.
// If the demands contradict each other, the node does not fit afterwards.
func (p placement) adapt(node *corev1.Node, n int, term corev1.NodeSelectorTerm) {
	asked := labels.Set{}
	for _, e := range term.MatchExpressions {
		switch value, has := node.Labels[e.Key]; {
		case e.Operator == corev1.NodeSelectorOpIn && len(e.Values) > 0 && (!has || !slices.Contains(e.Values, value)):
			asked[e.Key] = e.Values[n%len(e.Values)]
		case e.Operator == corev1.NodeSelectorOpExists && !has:
			asked[e.Key] = "true"
		case e.Operator == corev1.NodeSelectorOpDoesNotExist, e.Operator == corev1.NodeSelectorOpNotIn && slices.Contains(e.Values, value):
			delete(node.Labels, e.Key)
		case len(e.Values) == 1 && (e.Operator == corev1.NodeSelectorOpGt || e.Operator == corev1.NodeSelectorOpLt):
			bound, _ := strconv.Atoi(e.Values[0])
			asked[e.Key] = strconv.Itoa(bound + map[corev1.NodeSelectorOperator]int{corev1.NodeSelectorOpGt: 1, corev1.NodeSelectorOpLt: -1}[e.Operator])
		}
	}
	maps.Copy(asked, p.NodeSelector)
	maps.Copy(node.Labels, asked)
	for _, key := range p.spreadKeys() {
		if _, has := node.Labels[key]; !has {
			node.Labels[key] = "domain-" + strconv.Itoa(n+1)
		}
	}

	for _, e := range term.MatchFields {
		if e.Operator == corev1.NodeSelectorOpIn && len(e.Values) > 0 {
			node.Name = e.Values[0]
		}
	}
	for _, name := range []string{asked[corev1.LabelHostname], p.NodeName} {
		if name != "" {
			node.Name = name
		}
	}
	if !asked.Has(corev1.LabelHostname) {
		node.Labels[corev1.LabelHostname] = node.Name
	}

	for _, name := range p.devices() {
		plenty := resource.MustParse("1000")
		if strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			plenty = resource.MustParse("256Gi")
		}
		node.Status.Capacity[name], node.Status.Allocatable[name] = plenty, plenty
	}
	// A toleration that repeats a selected label is the usual way to dedicate a pool. Any other may be for
	// other nodes, and a taint that the real pool lacks could keep pods away that belong there.
	for _, t := range p.Tolerations {
		dedicates := asked.Has(t.Key) || t.Value != "" && t.Value != "true" && slices.Contains(slices.Collect(maps.Values(asked)), t.Value)
		if t.Key != "" && dedicates && t.Effect == corev1.TaintEffectNoSchedule && !slices.ContainsFunc(node.Spec.Taints, func(old corev1.Taint) bool { return old.Key == t.Key }) {
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect})
		}
	}
}
