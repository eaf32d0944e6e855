package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/settle-k8s/settle/internal/manifest"
)

// check validates an object against the committed schema of its kind, if there is one.
func check(t *testing.T, o manifest.Object) (found bool, _ error) {
	gvk := o.GroupVersionKind()
	data, err := os.ReadFile(fmt.Sprintf("../../config/schemas/%s/%s_%s.json", gvk.Group, strings.ToLower(gvk.Kind), gvk.Version))
	if err != nil {
		return false, nil
	}
	var s spec.Schema
	if err := json.Unmarshal(data, &s); err != nil {
		t.Fatal(err)
	}
	return true, validate.AgainstSchema(&s, o.Object, strfmt.Default)
}

func TestTheExamplesMatchTheirSchemas(t *testing.T) {
	objects, err := manifest.Reader{}.Read("../../examples/shop", "../../examples/company", "../../examples/redis", "../../examples/podset", "../../examples/cfp")
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string]bool{}
	for _, o := range objects {
		if found, err := check(t, o); err != nil {
			t.Errorf("%s: %v", o.Place(), err)
		} else if found {
			kinds[o.GetKind()] = true
		}
	}
	if len(kinds) != 6 {
		t.Errorf("only these kinds have a schema: %v", kinds)
	}
}

func TestASchemaRefusesWhatTheAPIServerWould(t *testing.T) {
	for fields, want := range map[string]string{
		`ports: [{port: 80}], podTemplate: {spec: {anything: 1}}, resources: {limits: {cpu: 0.5, memory: 1Gi}}, rollout: {maxSurge: 1}`: "<nil>",
		`replica: 3`:                            "replica",
		`sidecars: [{name: s, imag: a}]`:        "imag",
		`sidecars: [{image: a}]`:                "name",
		`rollout: {maxSurge: [1]}`:              "maxSurge",
		`service: {sessionAffinity: Sticky}`:    "sessionAffinity",
		`resources: {limits: {memory: plenty}}`: "memory",
	} {
		objects, err := manifest.Parse("app", []byte(`{apiVersion: apps.settle.dev/v1, kind: MyApp, metadata: {name: a, labels: {a: b}}, spec: {image: a, `+fields+`}}`))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := check(t, objects[0]); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", fields, err, want)
		}
	}
}
