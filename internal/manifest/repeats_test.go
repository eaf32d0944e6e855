package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheLastOfARepeatedKeyCountsWithAWarning(t *testing.T) {
	var warnings []string
	reader := Reader{Warned: func(message string) { warnings = append(warnings, message) }, Stdin: strings.NewReader(`apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: a
    labels:
      app: one
      app: two
- {apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: b, labels: {app: one, app: two}}}
- {apiVersion: apps.settle.dev/v1, kind: MyApp, metadata: {name: c, labels: {app: two, app: two}}}
`)}
	objects, err := reader.Read("-")
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range objects {
		if got := o.GetLabels()["app"]; got != "two" {
			t.Errorf("%s has the label %q, want the last", o.GetName(), got)
		}
	}
	if line := objects[0].LineOf("metadata.labels.app"); line != 10 {
		t.Errorf("the label is at line %d, want 10", line)
	}
	want := []string{
		`<stdin>:10: ServiceAccount a: "app" is set twice, to different values: the last one counts`,
		`<stdin>:11: ServiceMonitor b: "app" is set twice, to different values: the last one counts`,
	}
	if diff := cmp.Diff(want, warnings); diff != "" {
		t.Error(diff)
	}
}

func TestARepeatedKeyIsRefusedInAnAppAndWhereItHidesAnObject(t *testing.T) {
	for text, want := range map[string]string{
		"apiVersion: apps.settle.dev/v1\nkind: MyApp\nspec:\n  image: a\n  image: b\n": `f.yaml:5: MyApp: "image" is set twice, to different values: keep one`,
		"apiVersion: v1\nkind: List\nitems: [{kind: A}]\nitems: []\n":                  `f.yaml:4: "items" is set twice`,
		"- apiVersion: v1\n  kind: Secret\n  kind: ConfigMap\n":                        `f.yaml:3: "kind" is set twice`,
	} {
		_, err := Parse("f.yaml", []byte(text))
		wantError(t, err, want)
	}
}
