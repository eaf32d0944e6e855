package operator

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

func TestWhatAnOlderSchemaLacks(t *testing.T) {
	parse := func(text string) (schema apiextensionsv1.JSONSchemaProps) {
		if err := yaml.Unmarshal([]byte(text), &schema); err != nil {
			t.Fatal(err)
		}
		return schema
	}
	older := parse(`properties: {mode: {enum: [a]}, ports: {items: {properties: {port: {}}}}}`)
	newer := parse(`properties: {mode: {enum: [a, b], default: a}, ports: {x-kubernetes-validations: [{rule: "true"}], items: {properties: {port: {}, name: {}}}}}`)
	want := []string{"the default of spec.mode", `the value "b" of spec.mode`, "a validation rule of spec.ports", "the field spec.ports[].name"}
	if diff := cmp.Diff(want, schemaLacks("spec", older, newer)); diff != "" {
		t.Error(diff)
	}
	if got := schemaLacks("spec", newer, older); got != nil {
		t.Errorf("a later release's schema lacks %q", got)
	}
}
