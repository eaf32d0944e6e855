package oracle

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
)

// Ignored is the kinds and fields that the user has taken out of the comparison.
type Ignored []struct{ kind, field *regexp.Regexp }

var ignorePattern = regexp.MustCompile(`^([\w.*-]+)(?:(?:\s+|:)(\S+))?$`)

// ParseIgnored reads patterns in the form of a signature without its verdict: a kind, with or without its group,
// and perhaps a field, which includes all below it. A * stands for any text.
func ParseIgnored(patterns []string) (ignored Ignored, err error) {
	expression := func(glob string) string { return strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, `.*`) }
	for _, pattern := range patterns {
		parts := ignorePattern.FindStringSubmatch(strings.TrimSpace(pattern))
		if parts == nil {
			return nil, fmt.Errorf("--ignore has %q: give a kind and a field as in a report, such as \"deployment.apps spec.replicas\"", pattern)
		}
		var field *regexp.Regexp
		if parts[2] != "" {
			field = regexp.MustCompile(`^` + expression(parts[2]) + `($|[.\[])`)
		}
		ignored = append(ignored, struct{ kind, field *regexp.Regexp }{regexp.MustCompile(`(?i)^` + expression(parts[1]) + `($|\.)`), field})
	}
	return ignored, nil
}

// Filter returns the state without what is ignored.
func (ignored Ignored) Filter(state State) (kept State) {
objects:
	for _, o := range state {
		for _, pattern := range ignored {
			if !pattern.kind.MatchString(o.ID.Kind) {
				continue
			}
			if pattern.field == nil {
				continue objects
			}
			o.fields = maps.Clone(o.fields)
			maps.DeleteFunc(o.fields, func(path, _ string) bool {
				return pattern.field.MatchString(path) || pattern.field.MatchString(indexes.ReplaceAllString(path, ""))
			})
		}
		kept = append(kept, o)
	}
	return kept
}
