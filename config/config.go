// Package config embeds the generated CRDs and roles, so that "settle dev", the
// tests and the install all use the same ones.
package config

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

//go:embed crd/*.yaml rbac/*.yaml webhook/*.yaml
var files embed.FS

// groups maps each controller to the API group of its kinds.
var groups = map[string]string{
	"myapp":         "apps.settle.dev",
	"podset":        "demo.k8s.io",
	"talks":         "talks.kubecon.na",
	"redisfailover": "databases.spotahome.com",
}

// CRDs returns the definitions that the controllers need. No controllers means all.
func CRDs(controllers ...string) []*apiextensionsv1.CustomResourceDefinition {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, name := range orAll(controllers) {
		crds = append(crds, decode[apiextensionsv1.CustomResourceDefinition]("crd/"+groups[name]+"_*.yaml")...)
	}
	return crds
}

// Roles returns the role of each controller. No controllers means all.
func Roles(controllers ...string) []*rbacv1.ClusterRole {
	var roles []*rbacv1.ClusterRole
	for _, name := range orAll(controllers) {
		roles = append(roles, decode[rbacv1.ClusterRole]("rbac/"+name+".yaml")...)
	}
	return roles
}

// Rules returns the rules of [Roles], and those that the controllers need in
// the operator's own namespace, as one list.
func Rules(controllers ...string) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, role := range Roles(controllers...) {
		rules = append(rules, role.Rules...)
	}
	for _, name := range orAll(controllers) {
		for _, role := range decode[rbacv1.Role]("rbac/" + name + "-state.yaml") {
			rules = append(rules, role.Rules...)
		}
	}
	return rules
}

// Webhooks returns the operator's admission webhooks. They call a Service and have no caBundle.
func Webhooks() *admissionv1.ValidatingWebhookConfiguration {
	return decode[admissionv1.ValidatingWebhookConfiguration]("webhook/manifests.yaml")[0]
}

// Protection returns, as YAML, the admission policy and its binding that refuse the deletion of a protected MyApp.
func Protection() []byte {
	data, _ := files.ReadFile("webhook/protect.yaml") // It is compiled in.
	return data
}

func orAll(controllers []string) []string {
	if len(controllers) == 0 {
		return slices.Sorted(maps.Keys(groups))
	}
	return controllers
}

// decode panics on an error: the files are generated and compiled in.
func decode[T any](pattern string) []*T {
	names, _ := fs.Glob(files, pattern)
	var objects []*T
	for _, name := range names {
		obj := new(T)
		data, err := files.ReadFile(name)
		if err == nil {
			err = yaml.Unmarshal(data, obj)
		}
		if err != nil {
			panic(fmt.Sprintf("decoding the embedded %s: %v", name, err))
		}
		objects = append(objects, obj)
	}
	return objects
}
