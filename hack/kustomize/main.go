// Command kustomize writes the Component in config/kustomize, which teaches kustomize the fields of MyApp and AppClass.
// It works from their CRDs, so a new field that names a ConfigMap or a Secret, or a new list with keys, needs no change here.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle/config"
)

const dir = "config/kustomize"

// kind is one of ours.
type kind struct {
	resid.Gvk
	plural     string
	namespaced bool
	schema     spec.Schema
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var kinds []kind
	for _, crd := range config.CRDs("myapp") {
		version := crd.Spec.Versions[0]
		k := kind{Gvk: resid.Gvk{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}, plural: crd.Spec.Names.Plural, namespaced: crd.Spec.Scope == "Namespaced"}
		data, err := json.Marshal(version.Schema.OpenAPIV3Schema)
		if err := errors.Join(err, json.Unmarshal(data, &k.schema)); err != nil {
			return err
		}
		// The CRD has no schema for the patch.
		if fields := k.schema.Properties["spec"].Properties; k.Kind == "MyApp" {
			fields["podTemplate"] = *spec.RefSchema(refPrefix + "io.k8s.api.core.v1.PodTemplateSpec")
		}
		kinds = append(kinds, k)
	}
	builtin := openapi.Schema().Definitions

	fields, fieldsErr := yaml.Marshal(fieldsOf(kinds, builtin))
	schema, schemaErr := json.Marshal(mergeKeysOf(kinds, builtin))
	return errors.Join(fieldsErr, schemaErr,
		os.WriteFile(filepath.Join(dir, "fields.yaml"), append([]byte("# Generated from the CRDs by `make generate`.\n"), fields...), 0o644),
		os.WriteFile(filepath.Join(dir, "merge-keys.json"), append(schema, '\n'), 0o644))
}
