package ssa

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"
)

func routeSchema(t *testing.T) Schema {
	var definition spec.Schema
	must(t, yaml.Unmarshal([]byte(`
type: object
x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Route}]
properties:
  apiVersion: {type: string}
  kind: {type: string}
  spec:
    type: object
    properties:
      selector: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
      listeners: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [port], items: {type: object, properties: {port: {type: integer}}}}
      rules:
        type: array
        items:
          type: object
          properties:
            name: {type: string}
            filter: {type: string}
            weight: {type: integer, default: 1}
            match: {type: object, default: {}, properties: {path: {type: string, default: /}}}`), &definition))
	s, err := FromOpenAPI(map[string]*spec.Schema{"Route": &definition}, schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Route"})
	must(t, err)
	return s
}

func TestCompare(t *testing.T) {
	const route, policy = `apiVersion: example.com/v1, kind: Route`, `apiVersion: networking.k8s.io/v1, kind: NetworkPolicy`
	policySchema, err := Builtin(parse(`{` + policy + `}`).GroupVersionKind())
	must(t, err)
	routes := routeSchema(t)
	for name, c := range map[string]struct {
		schema           Schema
		kind, want, live string
		drift            []string
	}{
		"a field that is not ours":    {routes, route, `{}`, `{selector: {a: b}}`, nil},
		"a key in an atomic map":      {routes, route, `{selector: {a: b}}`, `{selector: {a: b, c: d}}`, []string{"spec.selector.c"}},
		"an item in a merged list":    {routes, route, `{listeners: [{port: 80}]}`, `{listeners: [{port: 81}, {port: 80}]}`, nil},
		"an item in an atomic list":   {routes, route, `{rules: [{name: a}]}`, `{rules: [{name: a}, {name: b}]}`, []string{"spec.rules"}},
		"defaults in an atomic list":  {routes, route, `{rules: [{name: a}]}`, `{rules: [{name: a, weight: 1, match: {path: /}}]}`, nil},
		"a default that was changed":  {routes, route, `{rules: [{name: a}]}`, `{rules: [{name: a, weight: 0, match: {path: /x}}]}`, []string{"spec.rules[0].match", "spec.rules[0].weight"}},
		"a field in an atomic list":   {routes, route, `{rules: [{name: a}]}`, `{rules: [{name: a, filter: f}]}`, []string{"spec.rules[0].filter"}},
		"an item, with no schema":     {Unknown, route, `{rules: [{name: a}]}`, `{rules: [{name: a}, {name: b}]}`, []string{"spec.rules"}},
		"a built-in default":          {policySchema, policy, `{ingress: [{ports: [{port: 53}]}]}`, `{ingress: [{ports: [{port: 53, protocol: TCP}]}]}`, nil},
		"a built-in default, changed": {policySchema, policy, `{ingress: [{ports: [{port: 53}]}]}`, `{ingress: [{ports: [{port: 53, protocol: UDP}]}]}`, []string{"spec.ingress[0].ports[0].protocol"}},
	} {
		got := c.schema.Compare(parse(`{`+c.kind+`, spec: `+c.want+`}`).Object, parse(`{`+c.kind+`, spec: `+c.live+`}`).Object, nil)
		if diff := cmp.Diff(c.drift, got.Paths()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
