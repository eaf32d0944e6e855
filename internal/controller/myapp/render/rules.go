package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// Violation is one way in which an app breaks a rule of its class.
type Violation struct {
	*FieldError
	// Rule is the name of the rule's field in the class.
	Rule string
	// Enforced is false if the rule only warns.
	Enforced bool
}

// Unwrap returns the [*FieldError].
func (v Violation) Unwrap() error { return v.FieldError }

// WarningsOf returns a text for each violation that is not enforced.
func WarningsOf(violations []Violation) (warnings []string) {
	for _, v := range violations {
		if !v.Enforced {
			warnings = append(warnings, "a rule is broken, but not enforced: "+v.Error())
		}
	}
	return warnings
}

// FirstEnforced returns the first violation that stalls an app, or nil.
func FirstEnforced(violations []Violation) error {
	if i := slices.IndexFunc(violations, func(v Violation) bool { return v.Enforced }); i >= 0 {
		return violations[i]
	}
	return nil
}

// Check returns the first violation that stalls the app, or nil.
func (a *App) Check(class *v1.AppClass) error { return FirstEnforced(a.Violations(class)) }

// Violations returns all that follow from the app alone. Without a class, only host access is refused.
func (a *App) Violations(class *v1.AppClass) []Violation {
	c := checkerOf(class)
	rules, spec := c.rules, &a.Spec

	if !allows(rules.Namespaces, a.Namespace) {
		c.broken("spec.className", "namespaces", "namespace %s may not use the class", a.Namespace)
	}
	for _, key := range rules.RequiredLabels {
		if a.Labels[key] == "" {
			c.broken("metadata.labels", "requiredLabels", "the label %s is missing", key)
		}
	}
	if spec.PodTemplate != nil && !ptr.Deref(rules.AllowPodTemplate, true) {
		c.broken("spec.podTemplate", "allowPodTemplate", "it is not allowed")
	}
	if field, n := MostReplicas(spec); rules.MaxReplicas > 0 && n > rules.MaxReplicas {
		c.broken(field, "maxReplicas", "%d is above %d", n, rules.MaxReplicas)
	}
	if t := cmp.Or(value(spec.Service).Type, corev1.ServiceTypeClusterIP); len(a.ports) > 0 && rules.ServiceTypes != nil && !slices.Contains(rules.ServiceTypes, t) {
		c.broken("spec.service.type", "serviceTypes", "%s is not one of %v", t, rules.ServiceTypes)
	}
	c.routes(a)
	c.metadata(a)
	c.pod(a)
	c.locks(a)
	return c.found
}

// LastingViolations leaves out those that the class's newest settings end. Rules hold at once and
// settings spread in waves, so one edit may add a rule and the setting that satisfies it.
func (a *App) LastingViolations(class *v1.AppClass) []Violation {
	violations := a.Violations(class)
	if len(violations) == 0 || class == nil {
		return violations
	}
	after, err := New(a.MyApp, class.Spec.Settings)
	if err != nil {
		return violations
	}
	later := after.Violations(class)
	return slices.DeleteFunc(violations, func(v Violation) bool {
		return !slices.ContainsFunc(later, func(l Violation) bool { return l.Rule == v.Rule })
	})
}

func (c *checker) routes(a *App) {
	for i, e := range a.Spec.Expose {
		field := index("spec.expose", i)
		if !allows(c.rules.Hosts, e.Host) {
			c.broken(field+".host", "hosts", "%s is not one of %v", e.Host, c.rules.Hosts)
		}
		if set := a.settings.IngressClassName; set != "" && e.IngressClassName != "" && e.IngressClassName != set {
			c.otherIngressClass(field+".ingressClassName", "AppClass %s sets it to %s: remove it", c.class, set)
		}
		c.keys(field+".annotations", "annotations", c.rules.Annotations, e.Annotations)
	}
}

// metadata checks the keys that the app sets. On the pods, those are all that neither Settle nor the class has given.
func (c *checker) metadata(a *App) {
	service, class, own := value(a.Spec.Service), value(a.settings.Pod), value(a.Spec.Pod)
	c.keys("spec.service.annotations", "annotations", c.rules.Annotations, service.Annotations)
	c.keys("spec.serviceAccount.annotations", "annotations", c.rules.Annotations, value(a.Spec.ServiceAccount).Annotations)
	c.keys("spec.service.labels", "labels", c.rules.Labels, service.Labels)

	annotations, labels := merge(class.Annotations, a.scrapeAnnotations()), merge(class.Labels, a.commonLabels(), a.settleLabels())
	c.keys("spec.pod.annotations", "annotations", c.rules.Annotations, without(own.Annotations, annotations))
	c.keys("spec.podTemplate.metadata.annotations", "annotations", c.rules.Annotations, without(a.Pod.Annotations, annotations, own.Annotations))
	c.keys("spec.existing.selector", "labels", c.rules.Labels, without(a.Selector.MatchLabels, labels))
	c.keys("spec.pod.labels", "labels", c.rules.Labels, without(own.Labels, labels))
	c.keys("spec.podTemplate.metadata.labels", "labels", c.rules.Labels, without(a.Pod.Labels, labels, a.Selector.MatchLabels, own.Labels))
}

// without returns the entries that none of the others has with the same value.
func without(entries map[string]string, others ...map[string]string) map[string]string {
	rest := maps.Clone(entries)
	for _, other := range others {
		maps.DeleteFunc(rest, func(key, value string) bool { v, has := other[key]; return has && v == value })
	}
	return rest
}

// MostReplicas returns the most pods that a spec asks for, and the field that says so. It is 0 for an external autoscaler.
func MostReplicas(spec *v1.MyAppSpec) (field string, n int32) {
	if spec.Autoscale != nil {
		return "spec.autoscale.max", spec.Autoscale.Max
	}
	return "spec.replicas", ptr.Deref(spec.Replicas, 2)
}

// AllowsReplicas reports whether a class, which may be nil, lets an app have n pods.
func AllowsReplicas(class *v1.AppClass, n int32) bool {
	rules := &checkerOf(class).rules
	return rules.MaxReplicas == 0 || n <= rules.MaxReplicas || !Enforces(rules, "maxReplicas")
}

// Enforces reports whether a rule refuses, or only warns. The mode leaves two rules alone, since it would
// otherwise open the nodes to every app that names the class.
func Enforces(rules *v1.Rules, rule string) bool {
	return !slices.Contains(rules.Warn, rule) && (rules.Mode != v1.RulesWarn || rule == "namespaces" || rule == "allowHostAccess")
}

// checker collects the violations of one app.
type checker struct {
	rules v1.Rules
	class string
	found []Violation
}

func checkerOf(class *v1.AppClass) *checker {
	return &checker{rules: value(value(class).Spec.Rules), class: value(class).Name}
}

func (c *checker) broken(field, rule, format string, args ...any) {
	message := fmt.Sprintf("%s (rules.%s of AppClass %s)", fmt.Sprintf(format, args...), rule, c.class)
	if c.class == "" {
		message = fmt.Sprintf("%s, which takes an AppClass with rules.%s", fmt.Sprintf(format, args...), rule)
	}
	c.found = append(c.found, Violation{&FieldError{field, message}, rule, Enforces(&c.rules, rule)})
}

// otherIngressClass is always enforced, since the class's setting would silently win.
func (c *checker) otherIngressClass(field, format string, args ...any) {
	c.found = append(c.found, Violation{&FieldError{field, fmt.Sprintf(format, args...)}, "ingressClassName", true})
}

func (c *checker) keys(field, rule string, patterns []string, entries map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if !allows(patterns, key) {
			c.broken(field, rule, "%s is not one of %v", key, patterns)
			return
		}
	}
}
