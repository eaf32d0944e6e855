// Command schemas writes a JSON Schema for each kind into config/schemas, for editors and for kubeconform.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/settle-k8s/settle/config"
)

type schema = apiextensionsv1.JSONSchemaProps

func main() {
	log.SetFlags(0)
	for _, crd := range config.CRDs() {
		for _, version := range crd.Spec.Versions {
			root := strict(*version.Schema.OpenAPIV3Schema)
			root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", crd.Spec.Names.Kind
			root.Required = append(root.Required, "apiVersion", "kind", "metadata")
			root.Properties["apiVersion"], root.Properties["kind"] = only(crd.Spec.Group+"/"+version.Name), only(crd.Spec.Names.Kind)

			// This is the layout that kubeconform's documentation uses for catalogues of schemas.
			path := filepath.Join("config/schemas", crd.Spec.Group, fmt.Sprintf("%s_%s.json", strings.ToLower(crd.Spec.Names.Kind), version.Name))
			data, err := json.Marshal(root)
			if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, append(data, '\n'), 0o644)); err != nil {
				log.Fatal(err)
			}
		}
	}
}

func only(value string) schema {
	return schema{Type: "string", Enum: []apiextensionsv1.JSON{{Raw: fmt.Appendf(nil, "%q", value)}}}
}

// strict says in JSON Schema's own words what the API server does with a file: it refuses an unknown field, and fills in a
// required one that has a default. It leaves out what only Kubernetes can check.
func strict(s schema) schema {
	if s.XIntOrString && s.AnyOf == nil {
		s.AnyOf = []schema{{Type: "integer"}, {Type: "string"}}
	}
	if len(s.Properties) > 0 && s.XPreserveUnknownFields == nil {
		s.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{}
	}
	s.Required = slices.DeleteFunc(s.Required, func(name string) bool { return s.Properties[name].Default != nil })
	s.XValidations, s.XListType, s.XListMapKeys, s.XMapType, s.XIntOrString, s.XPreserveUnknownFields = nil, nil, nil, nil, false, nil
	for name, property := range s.Properties {
		s.Properties[name] = strict(property)
	}
	if s.Items != nil {
		*s.Items.Schema = strict(*s.Items.Schema)
	}
	if values := s.AdditionalProperties; values != nil && values.Schema != nil {
		*values.Schema = strict(*values.Schema)
	}
	return s
}
