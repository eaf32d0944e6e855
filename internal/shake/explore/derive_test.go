package explore

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle/internal/manifest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// targetOf returns a Thing with this spec, whose CRD has this schema for the spec.
func targetOf(spec schema, value map[string]any) *Target {
	crd := &apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: "example.com", Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Thing"},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
			Name: "v1", Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &schema{Properties: map[string]schema{"spec": spec, "status": spec}}},
		}},
	}}
	thing := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": map[string]any{"name": "a"}, "spec": value}}
	if targets := Targets([]Stage{{manifest.Object{Unstructured: thing}}}, []*apiextensionsv1.CustomResourceDefinition{crd}); len(targets) > 0 {
		return targets[0]
	}
	return nil
}

// thing takes the YAML of the spec's properties and of its value.
func thing(t *testing.T, properties, value string) *Target {
	t.Helper()
	spec := schema{Type: "object"}
	text, err := yaml.YAMLToJSON([]byte(value))
	if err != nil {
		t.Fatal(err)
	}
	if err := yaml.UnmarshalStrict([]byte(properties), &spec.Properties); err != nil {
		t.Fatal(err)
	}
	return targetOf(spec, decode(text).(map[string]any))
}

func TestTheEditsOfAFieldFollowFromItsSchema(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, properties, value string
		want                    []string
	}{
		{"a number with bounds", "size: {type: integer, minimum: 1, maximum: 5}", "size: 3",
			[]string{"removes spec.size", "sets spec.size to 4", "sets spec.size to 1", "sets spec.size to 5"}},
		{"a count is never set to a large limit", "replicas: {type: integer, minimum: 0, maximum: 5000}", "{}",
			[]string{"sets spec.replicas to 2", "changes spec.replicas from 2 to 3", "sets spec.replicas to 0"}},
		{"the default is no edit", "mode: {type: string, enum: [A, B], default: A}", "{}", []string{`sets spec.mode to "B"`}},
		{"a required field is not removed", "a: {type: object, required: [b], properties: {b: {type: boolean}}}", "a: {b: true}",
			[]string{"removes spec.a", "sets spec.a.b to false"}},
		{"a text follows its pattern", `wait: {type: string, pattern: '^\d+s$'}`, "{}",
			[]string{`sets spec.wait to "30s"`, `changes spec.wait from "30s" to "45s"`, `sets spec.wait to ""`}},
		{"a list", "l: {type: array, items: {type: string, enum: [A, B, C]}}", "l: [A]", []string{
			"removes spec.l", `sets spec.l to ["A","B"]`, `changes spec.l from ["A","B","C"] to ["A","C"]`,
			`changes spec.l from ["A","B","C"] to ["A","C","B"]`, "sets spec.l to []", `sets spec.l to ["A","C"]`,
		}},
		{"a map keeps its other keys", "labels: {type: object, additionalProperties: {type: string}}", "labels: {a: b}", []string{
			"removes spec.labels", `sets spec.labels to {"a":"b","MARK":"one"}`,
			`changes spec.labels from {"a":"b","MARK":"one","MARKb":"two"} to {"a":"b","MARKb":"two"}`, `sets spec.labels to {"a":"b","MARK":"Not a label!"}`,
		}},
		{"a type of Kubernetes is known by its shape, and sampled", "hook: {type: object, properties: {postStart: {type: string}, preStop: {type: string}}}", "{}", []string{
			`sets spec.hook to {"preStop":{"exec":{"command":["MARK"]}}}`,
			`changes spec.hook from {"preStop":{"exec":{"command":["MARK"]}}} to {"preStop":{"sleep":{"seconds":1}}}`,
		}},
		{"an immutable value is changed after a good one", "storageClassName: {type: string}", "{}",
			[]string{`sets spec.storageClassName to "standard"`, `changes spec.storageClassName from "standard" to "MARK"`}},
	} {
		var got []string
		for _, e := range thing(t, c.properties, c.value).edits {
			got = append(got, strings.ReplaceAll(e.String(), markOf(e.Path), "MARK"))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

// drawField returns a schema and a value that fits it. Some of its names are those of Kubernetes' types.
func drawField(t *rapid.T, kind string, depth int) (schema, any) {
	kinds := []string{"string", "integer", "boolean", "array", "object", "map"}
	inner := func() (schema, any) {
		return drawField(t, rapid.SampledFrom(kinds[:3+3*min(depth, 1)]).Draw(t, "type"), depth-1)
	}
	s := schema{Type: kind}
	switch kind {
	case "string":
		return s, "text"
	case "integer":
		return s, rapid.Int64Range(0, 4).Draw(t, "number")
	case "boolean":
		return s, rapid.Bool().Draw(t, "switch")
	case "array":
		item, value := inner()
		s.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}
		return s, []any{value}[:rapid.IntRange(0, 1).Draw(t, "items")]
	case "map":
		item, value := inner()
		return schema{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &item}}, map[string]any{"key": value}
	}
	s.Properties = map[string]schema{}
	fields := map[string]any{}
	names := rapid.SampledFrom([]string{"a", "b", "c", "image", "labels", "env", "resources", "port", "storageClass", "paused"})
	for _, name := range rapid.SliceOfNDistinct(names, 1, 4, rapid.ID).Draw(t, "names") {
		property, value := inner()
		if s.Properties[name] = property; rapid.Bool().Draw(t, "present") {
			if fields[name] = value; rapid.Bool().Draw(t, "required") {
				s.Required = append(s.Required, name)
			}
		}
	}
	return s, fields
}

func drawTarget(t *rapid.T) *Target {
	spec, value := drawField(t, "object", 3)
	target := targetOf(spec, value.(map[string]any))
	if target == nil {
		t.Skip("the spec has no edits")
	}
	return target
}

func TestEachEditChangesTheSpecAndHasANameOfItsOwn(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		target := drawTarget(t)
		original, names := runtime.DeepCopyJSON(target.stage[0].Object), map[string]bool{}
		for _, e := range target.edits {
			objects := Trial{Sort: Revert, Target: target, Edits: []Edit{e}}.Objects()
			if reflect.DeepEqual(objects[0].Object, objects[1].Object) || !reflect.DeepEqual(objects[0].Object, objects[2].Object) {
				t.Fatalf("%s leads through %v", e, objects)
			}
			if e.Path[0] != "spec" || names[e.Name()] || strings.Contains(fmt.Sprint(objects[1].Object), "<nil>") {
				t.Fatalf("%s is outside the spec, has the name of another edit, or leaves a null: %v", e.Name(), objects[1].Object)
			}
			names[e.Name()] = true
		}
		if diff := cmp.Diff(original, target.stage[0].Object); diff != "" {
			t.Fatalf("the user's step was changed:\n%s", diff)
		}
	})
}
