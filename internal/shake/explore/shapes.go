package explore

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"
)

//go:embed shapes.yaml
var shapesFile []byte

// shape is one of Kubernetes' own types. shapes.yaml explains the fields.
type shape struct {
	Name       string
	Type       string
	Properties []string
	Fields     *regexp.Regexp
	Only       []string
	Merged     bool
	Fixed      bool
	Good       []json.RawMessage
	Bad        map[string]json.RawMessage
}

var shapes = sync.OnceValue(func() (shapes []shape) {
	if err := yaml.UnmarshalStrict(shapesFile, &shapes); err != nil {
		panic(err)
	}
	return shapes
})

// shapeOf recognises a type by its properties. If the schema lists none, it goes by the name of the field.
func shapeOf(f field) *shape {
	for _, s := range shapes() {
		lacks := func(property string) bool {
			at := f.schema
			for name := range strings.SplitSeq(property, ".") {
				inner, found := at.Properties[name]
				if at = &inner; !found {
					return true
				}
			}
			return false
		}
		if len(f.Properties) > 0 && len(s.Properties) > 0 && !slices.ContainsFunc(s.Properties, lacks) ||
			len(f.Properties) == 0 && len(f.Enum) == 0 && f.Type == s.Type && s.Fields != nil && s.Fields.MatchString(f.name()) {
			return &s
		}
	}
	return nil
}

func (s *shape) samples(f field) samples {
	value := func(raw json.RawMessage) any {
		return decode(bytes.ReplaceAll(raw, []byte("MARK"), []byte(markOf(f.path))))
	}
	result := samples{whole: s.Only == nil && !s.Merged, only: s.Only, fixed: s.Fixed}
	delay := 0
	if s.Fixed {
		delay = -len(f.path) // These hold data, so they come first however deep they are.
	}
	for _, raw := range s.Good {
		result.good = append(result.good, sample{value: value(raw), class: s.Name})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Bad)) {
		result.others = append(result.others, sample{name: name, value: value(s.Bad[name]), risk: Bad, class: s.Name, delay: delay})
	}
	return result
}
