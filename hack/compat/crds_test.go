package main

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEachChangeToASchemaIsClassified(t *testing.T) {
	t.Parallel()
	tree := func(version, properties string) string {
		return treeWith(t, "config/crd/example.com_widgets.yaml", fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  names: {kind: Widget, plural: widgets}
  versions: [{name: %s, served: true, schema: {openAPIV3Schema: {properties: {%s}}}}]
`, version, properties))
	}
	allowable := func(what string) []change { return []change{{"Widget v1 " + what, true}} }
	breaking := func(what string) []change { return []change{{"Widget v1 " + what, false}} }
	for _, tc := range []struct {
		release, today string
		want           []change
	}{
		{"spec: {maximum: 5, minimum: 1, enum: [1]}", "spec: {maximum: 6, minimum: -1, enum: [1, 2]}, more: {}", nil},
		{"spec: {properties: {size: {}}}", "spec: {}", breaking(".spec.size is gone")},
		{"spec: {type: string}", "spec: {type: integer}", breaking(".spec has another type")},
		{"spec: {}", "spec: {required: [size]}", breaking(".spec requires the field size")},
		{"spec: {}", "spec: {default: 1}", breaking(".spec has the new default 1")},
		{"spec: {default: 1}", "spec: {}", breaking(".spec has lost its default")},
		{"statuses: {}", "statuses: {default: 1}", breaking(".statuses has the new default 1")},
		{"status: {}", "status: {default: {count: -1}}", allowable(`.status has the new default {"count":-1}`)},
		{"spec: {maximum: 5}", "spec: {maximum: 4}", allowable(".spec has a lower maximum, 4")},
		{"spec: {items: {}}", "spec: {items: {minLength: 1}}", allowable(".spec[] has a higher minLength, 1")},
		{"spec: {additionalProperties: {}}", "spec: {additionalProperties: {maxProperties: 9}}", allowable(".spec.* has a lower maxProperties, 9")},
		{"spec: {}", "spec: {pattern: ^a$}", allowable(".spec has the new pattern ^a$")},
		{"spec: {enum: [a, b]}", "spec: {enum: [a]}", allowable(`.spec allows only "a"`)},
		{"spec: {x-kubernetes-validations: [{rule: a}]}", "spec: {x-kubernetes-validations: [{rule: a}, {rule: b}]}", allowable(".spec has the new rule b")},
	} {
		got, err := compareCRDs(tree("v1", tc.release), tree("v1", tc.today))
		if diff := cmp.Diff(tc.want, got, cmp.AllowUnexported(change{})); err != nil || diff != "" {
			t.Errorf("from %q to %q: %v\n%s", tc.release, tc.today, err, diff)
		}
	}

	got, err := compareCRDs(tree("v1", ""), tree("v2", ""))
	if diff := cmp.Diff(breaking("is no longer served in its scope"), got, cmp.AllowUnexported(change{})); err != nil || diff != "" {
		t.Errorf("without the version: %v\n%s", err, diff)
	}
	if _, err := compareCRDs(t.TempDir(), tree("v1", "")); err == nil {
		t.Error("a release with no CRDs passed")
	}
}
