package health

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type condition struct {
	conditionType, status, reason, severity, message string
	observedGeneration                               int64
}

// part is a status, or a map inside one that reports on something, such as a route's parent.
type part struct {
	name       string // empty for the status itself
	fields     map[string]any
	conditions []condition
}

// generation is the newest that the part's conditions are about. Those that rarely change may keep an old one.
func (p part) generation() (newest int64) {
	for _, c := range p.conditions {
		newest = max(newest, c.observedGeneration)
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
		for _, item := range items(status, key) {
			name := cmp.Or(text(item, "name"), text(item, "parentRef", "name"), text(item, "ancestorRef", "name"))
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

// isPhase reports whether a field's name promises a state in a word.
func isPhase(key string) bool {
	return key == "phase" || key == "state" || key == "status" || key == "health" || key == "robustness" || !isPast(key) &&
		(strings.HasSuffix(key, "Phase") || strings.HasSuffix(key, "State") || strings.HasSuffix(key, "Status"))
}

// parseConditions takes what operators write: a list, a map by type, or one bare condition.
func parseConditions(value any) []condition {
	var conditions []condition
	add := func(defaultType string, item any) {
		fields, ok := item.(map[string]any)
		if !ok {
			fields = map[string]any{"status": item}
		}
		c := condition{
			conditionType: cmp.Or(text(fields, "type"), defaultType), status: text(fields, "status"),
			reason: text(fields, "reason"), severity: text(fields, "severity"), message: text(fields, "message"),
		}
		c.observedGeneration = number(fields, "observedGeneration")
		switch strings.ToLower(c.status) {
		case "true":
			c.status = "True"
		case "false":
			c.status = "False"
		case "":
			// Argo CD, for one, lists a condition only while it holds.
			if c.status = "True"; fields["status"] != nil || c.conditionType == "" {
				return
			}
		}
		// Some operators append to the list, so the last of a type counts.
		if i := slices.IndexFunc(conditions, func(o condition) bool { return o.conditionType == c.conditionType }); i >= 0 && c.conditionType != "" {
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
		if text(value, "type") != "" {
			add("", value)
			break
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(key, value[key])
		}
	}
	return conditions
}

func field(fields map[string]any, path ...string) any {
	var value any = fields
	for _, key := range path {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

// text returns a scalar field as text, and anything else as "".
func text(fields map[string]any, path ...string) string {
	switch value := field(fields, path...).(type) {
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	case int64:
		return strconv.FormatInt(value, 10)
	}
	return ""
}

// items returns the maps in a list field.
func items(fields map[string]any, path ...string) []map[string]any {
	list, _ := field(fields, path...).([]any)
	var result []map[string]any
	for _, item := range list {
		if item, ok := item.(map[string]any); ok {
			result = append(result, item)
		}
	}
	return result
}

// number also reads a number that is stored as a string, as Argo Rollouts stores observedGeneration.
func number(fields map[string]any, path ...string) int64 {
	n, _ := strconv.ParseInt(text(fields, path...), 10, 64)
	return n
}
