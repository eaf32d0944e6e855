package health

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/settle-k8s/settle/internal/engine/ready"
)

// part is a status, or a map inside one that reports on something, such as a route's parent.
type part struct {
	name       string // empty for the status itself
	fields     map[string]any
	conditions []ready.Condition
}

// generation is the newest that the part's conditions are about. A condition that rarely changes may keep an
// older one.
func (p part) generation() (newest int64) {
	for _, c := range p.conditions {
		newest = max(newest, c.ObservedGeneration)
	}
	return newest
}

// partsOf returns the status and then the maps in it, two levels down.
func partsOf(status map[string]any, name string, depth int) []part {
	parts := []part{{name, status, parseConditions(status["conditions"])}}
	if depth == 2 {
		return parts
	}
	for _, key := range slices.Sorted(maps.Keys(status)) {
		if key == "conditions" || isPast(key) {
			continue
		}
		if fields, ok := status[key].(map[string]any); ok {
			parts = append(parts, partsOf(fields, key, depth+1)...)
		}
		for _, item := range ready.Items(status, key) {
			name := cmp.Or(ready.Text(item, "name"), ready.Text(item, "parentRef", "name"), ready.Text(item, "ancestorRef", "name"))
			parts = append(parts, partsOf(item, strings.TrimSpace(key+" "+name), 2)...)
		}
	}
	return parts
}

// isPast reports whether a field is a record of earlier times, or Cluster API's copy in an older form.
func isPast(key string) bool {
	return key == "deprecated" || strings.HasPrefix(key, "last") || strings.HasPrefix(key, "prev") ||
		strings.HasSuffix(key, "istory") || strings.HasSuffix(key, "Runs") || key == "events"
}

// isPhase reports whether a field's name suggests that it holds a state, as status.phase does.
func isPhase(key string) bool {
	return key == "phase" || key == "state" || key == "status" || key == "health" || key == "robustness" || !isPast(key) &&
		(strings.HasSuffix(key, "Phase") || strings.HasSuffix(key, "State") || strings.HasSuffix(key, "Status"))
}

// parseConditions accepts the forms that operators write: a list, a map by type, or a single condition.
func parseConditions(value any) []ready.Condition {
	var conditions []ready.Condition
	add := func(defaultType string, item any) {
		fields, ok := item.(map[string]any)
		if !ok {
			fields = map[string]any{"status": item}
		}
		c := ready.ParseCondition(fields)
		c.Type = cmp.Or(c.Type, defaultType)
		switch strings.ToLower(c.Status) {
		case "true":
			c.Status = "True"
		case "false":
			c.Status = "False"
		case "":
			// Argo CD, for one, lists a condition only while it is true.
			if c.Status = "True"; fields["status"] != nil || c.Type == "" {
				return
			}
		}
		// Some operators append to the list, so the last of a type counts.
		if i := slices.IndexFunc(conditions, func(o ready.Condition) bool { return o.Type == c.Type }); i >= 0 && c.Type != "" {
			conditions[i] = c
		} else if len(conditions) < 200 {
			conditions = append(conditions, c)
		}
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			add("", item)
		}
	case map[string]any:
		if ready.Text(value, "type") != "" {
			add("", value)
			break
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(key, value[key])
		}
	}
	return conditions
}
