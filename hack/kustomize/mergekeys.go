package main

import (
	"fmt"
	"maps"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

const (
	refPrefix = "#/definitions/"

	kindKey     = "x-kubernetes-group-version-kind"
	strategyKey = "x-kubernetes-patch-strategy"
	mergeKey    = "x-kubernetes-patch-merge-key"
	listKeys    = "x-kubernetes-list-map-keys"
)

// nameOf returns the definition that a schema refers to, or "".
func nameOf(s spec.Schema) string { return strings.TrimPrefix(s.Ref.String(), refPrefix) }

// mergeKeysOf returns an OpenAPI document with only what a strategic merge needs. It has the built-in kinds too, since
// kustomize uses such a document in place of its own, and a patch of a Deployment would then replace whole lists.
func mergeKeysOf(kinds []kind, builtin spec.Definitions) *spec.Swagger {
	doc := &spec.Swagger{SwaggerProps: spec.SwaggerProps{Swagger: "2.0", Definitions: spec.Definitions{}, Paths: &spec.Paths{Paths: map[string]spec.PathItem{}}}}
	p := pruner{all: maps.Clone(builtin), kept: doc.Definitions, visited: map[string]bool{}}
	for _, k := range kinds {
		k.schema.AddExtension(kindKey, []resid.Gvk{k.Gvk})
		p.all[k.Group+"."+k.Kind] = k.schema

		// kustomize tells from the path whether to give an object a namespace.
		path := fmt.Sprintf("/apis/%s/%s/%s", k.Group, k.Version, k.plural)
		if k.namespaced {
			path = fmt.Sprintf("/apis/%s/%s/namespaces/{namespace}/%s", k.Group, k.Version, k.plural)
		}
		get := &spec.Operation{}
		get.AddExtension(kindKey, k.Gvk)
		doc.Paths.Paths[path] = spec.PathItem{PathItemProps: spec.PathItemProps{Get: get}}
	}
	for name, s := range p.all {
		if s.Extensions[kindKey] != nil && !strings.HasSuffix(name, "List") {
			p.keep(name)
		}
	}
	return doc
}

type pruner struct {
	all, kept spec.Definitions
	visited   map[string]bool
}

// keep reports whether a definition leads to a list that is merged, and keeps it if so.
func (p pruner) keep(name string) bool {
	if !p.visited[name] {
		p.visited[name] = true
		if s, needed := p.prune(p.all[name]); needed {
			p.kept[name] = s
		}
	}
	_, kept := p.kept[name]
	return kept
}

// prune returns the parts of a schema that lead to a list that is merged, and whether there are any.
func (p pruner) prune(s spec.Schema) (out spec.Schema, needed bool) {
	out.Type = s.Type
	for _, key := range []string{kindKey, strategyKey, mergeKey, listKeys} {
		if value := s.Extensions[key]; value != nil {
			out.AddExtension(key, value)
		}
	}
	// A CRD has only the keys for server-side apply.
	if keys, _ := s.Extensions.GetStringSlice(listKeys); len(keys) > 0 && s.Extensions[strategyKey] == nil && nameOf(*s.Items.Schema) == "" {
		out.AddExtension(strategyKey, "merge")
		out.AddExtension(mergeKey, keys[0])
	}
	needed = out.Extensions[strategyKey] != nil
	if name := nameOf(s); name != "" && p.keep(name) {
		out.Ref, needed = s.Ref, true
	}
	if s.Items != nil {
		item, leads := p.prune(*s.Items.Schema)
		out.Items, needed = &spec.SchemaOrArray{Schema: &item}, needed || leads
	}
	for name, property := range s.Properties {
		if property, leads := p.prune(property); leads && name != "status" {
			out.SetProperty(name, property)
			needed = true
		}
	}
	return out, needed
}
