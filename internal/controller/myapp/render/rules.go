package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// Check returns a [*FieldError] that names the first rule that the app breaks.
// Without a class, only host access is refused. Jobs need no check of their own:
// their pods are made from the app's.
func (a *App) Check(class *v1.AppClass) error {
	c := checkerOf(class)
	rules, spec := c.rules, &a.Spec

	if !allows(rules.Namespaces, a.Namespace) {
		return c.broken("spec.className", "namespaces", "namespace %s may not use the class", a.Namespace)
	}
	if spec.PodTemplate != nil && !ptr.Deref(rules.AllowPodTemplate, true) {
		return c.broken("spec.podTemplate", "allowPodTemplate", "it is not allowed")
	}
	if field, n := MostReplicas(spec); !AllowsReplicas(class, n) {
		return c.broken(field, "maxReplicas", "%d is above %d", n, rules.MaxReplicas)
	}
	if t := cmp.Or(value(spec.Service).Type, corev1.ServiceTypeClusterIP); len(a.ports) > 0 && rules.ServiceTypes != nil && !slices.Contains(rules.ServiceTypes, t) {
		return c.broken("spec.service.type", "serviceTypes", "%s is not one of %v", t, rules.ServiceTypes)
	}
	for i, e := range spec.Expose {
		field := index("spec.expose", i)
		if !allows(rules.Hosts, e.Host) {
			return c.broken(field+".host", "hosts", "%s is not one of %v", e.Host, rules.Hosts)
		}
		if set := a.settings.IngressClassName; set != "" && e.IngressClassName != "" && e.IngressClassName != set {
			return fieldError(field+".ingressClassName", "AppClass %s sets it to %s: remove it", c.class, set)
		}
		if err := c.annotations(field+".annotations", e.Annotations); err != nil {
			return err
		}
	}
	fromTemplate, given := maps.Clone(a.Pod.Annotations), merge(value(a.settings.Pod).Annotations, a.scrapeAnnotations())
	maps.DeleteFunc(fromTemplate, func(key, value string) bool { v, ok := given[key]; return ok && v == value })
	return cmp.Or(
		c.annotations("spec.service.annotations", value(spec.Service).Annotations),
		c.annotations("spec.serviceAccount.annotations", value(spec.ServiceAccount).Annotations),
		c.annotations("spec.podTemplate.metadata.annotations", fromTemplate),
		c.pod(a),
	)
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
	limit := checkerOf(class).rules.MaxReplicas
	return limit == 0 || n <= limit
}

type checker struct {
	rules v1.Rules
	class string
}

func checkerOf(class *v1.AppClass) checker {
	return checker{rules: value(value(class).Spec.Rules), class: value(class).Name}
}

func (c checker) broken(field, rule, format string, args ...any) error {
	if c.class == "" {
		return fieldError(field, "%s, which takes an AppClass with rules.%s", fmt.Sprintf(format, args...), rule)
	}
	return fieldError(field, "%s (rules.%s of AppClass %s)", fmt.Sprintf(format, args...), rule, c.class)
}

func (c checker) annotations(field string, annotations map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if !allows(c.rules.Annotations, key) {
			return c.broken(field, "annotations", "%s is not one of %v", key, c.rules.Annotations)
		}
	}
	return nil
}

// allows reports whether text matches one of the patterns. No list allows all.
func allows(patterns []string, text string) bool {
	return patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, text) })
}

// matches knows only "*", which unlike in path.Match also stands for "/".
func matches(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// ImageAllowed reports whether an image is from one of the registries. No list allows all.
func ImageAllowed(registries []string, image string) bool {
	repository, _, _ := strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	switch host, path, found := strings.Cut(repository, "/"); {
	case !found:
		repository = "docker.io/library/" + repository
	case !strings.ContainsAny(host, ".:") && host != "localhost" && host == strings.ToLower(host):
		repository = "docker.io/" + repository
	case (host == "docker.io" || host == "index.docker.io") && !strings.Contains(path, "/"):
		repository = "docker.io/library/" + path
	case host == "index.docker.io":
		repository = "docker.io/" + path
	}
	have := strings.Split(repository, "/")
	return registries == nil || slices.ContainsFunc(registries, func(registry string) bool {
		// Part by part, so that neither example.com.evil.test nor team-2 passes for example.com or team.
		want := strings.Split(strings.TrimSuffix(registry, "/"), "/")
		return len(want) <= len(have) && slices.EqualFunc(want, have[:len(want)], matches)
	})
}
