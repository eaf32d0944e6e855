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

// conditionList is one list of conditions, and whose it is if it is nested.
type conditionList struct {
	of         string
	conditions []condition
}

// conditionsIn finds status.conditions, and lists further in, such as a route's status.parents[].conditions.
func conditionsIn(status map[string]any, of string, depth int) []conditionList {
	var lists []conditionList
	if conditions := parseConditions(status["conditions"]); len(conditions) > 0 {
		lists = append(lists, conditionList{of, conditions})
	}
	if depth == 2 {
		return lists
	}
	for _, key := range slices.Sorted(maps.Keys(status)) {
		// Records of the past, and Cluster API's copy of its conditions in an older form.
		if lower := strings.ToLower(key); key == "conditions" || key == "deprecated" ||
			strings.Contains(lower, "history") || strings.HasPrefix(lower, "last") || strings.HasPrefix(lower, "previous") {
			continue
		}
		switch value := status[key].(type) {
		case map[string]any:
			lists = append(lists, conditionsIn(value, key, depth+1)...)
		case []any:
			for _, item := range value {
				if fields, ok := item.(map[string]any); ok && fields["conditions"] != nil {
					name := cmp.Or(text(fields, "name"), text(fields, "parentRef", "name"), text(fields, "ancestorRef", "name"))
					lists = append(lists, conditionsIn(fields, strings.TrimSpace(key+" "+name), 2)...)
				}
			}
		}
	}
	return lists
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
		c.observedGeneration, _ = fields["observedGeneration"].(int64)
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

func number(fields map[string]any, path ...string) int64 {
	n, _ := field(fields, path...).(int64)
	return n
}
