package project

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestThePartsOfAnOlderLayoutAreFound(t *testing.T) {
	const widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}"
	files := fstest.MapFS{}
	for path, text := range map[string]string{
		"config/default/base/kustomization.yaml": "resources: [account.yaml]\npatches: [label.yaml]",
		"config/default/base/label.yaml":         "{apiVersion: v1, kind: ServiceAccount, metadata: {name: manager, labels: {patched: it}}}",
		"config/default/base/account.yaml":       "{apiVersion: v1, kind: ServiceAccount, metadata: {name: manager}}",
		"config/crd/kustomization.yml":           "resources: [crd.yaml]",
		"config/crd/crd.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
			spec: {group: example.com, names: {kind: Widget, plural: widgets}, scope: Namespaced, versions: [{name: v1, served: true}]}}`,
		"config/samples/a.yaml":        widget,
		"config/samples/b.yml":         widget,
		"config/samples/secret.yaml":   "{apiVersion: v1, kind: Secret, metadata: {name: s}}",
		"config/samples/template.yaml": "{{ .Values }",
		"doc.go":                       "package widgets",
		"cmd/widget-operator/main.go":  "package main",
	} {
		files[path] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.CopyFS(".", files))
	dirs, setup, err := Install()
	must(err)
	if setup[0].GetLabels()["patched"] == "" {
		t.Error("the patch in the old form was not applied")
	}
	var warnings string
	warn := func(message string) { warnings += message }
	samples, err := Samples(setup, warn)
	must(err)
	for _, cause := range []string{"template.yaml:1", `secret.yaml, since no CRD of the install serves the kind "Secret" in "v1"`} {
		if !strings.Contains(warnings, cause) {
			t.Errorf("the warnings %q lack %q", warnings, cause)
		}
	}
	must(os.WriteFile("config/samples/kustomization.yaml", []byte("resources: [b.yml, secret.yaml]"), 0o600))
	listed, err := Samples(setup, warn)
	must(err)
	main, err := Main()
	must(err)
	want := [][]string{{"config/default/base", "config/crd"}, {"config/samples/a.yaml", "config/samples/b.yml"}, {"config/samples/b.yml"}, {"./cmd/widget-operator"}}
	if diff := cmp.Diff(want, [][]string{dirs, samples, listed, {main}}); diff != "" {
		t.Error(diff)
	}
}
