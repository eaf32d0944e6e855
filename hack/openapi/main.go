// Command openapi prints the OpenAPI v2 document that applyconfiguration-gen needs for the Extract
// functions and the fake clientset. It takes the schemas from the CRDs in config/crd, so that the
// clients merge lists and maps by the same rules as the API server.
//
// Its arguments are the packages of the kinds, which must lie under api/.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"
)

var groupName = regexp.MustCompile(`\+groupName=(\S+)`)

func main() {
	log.SetFlags(0)
	definitions := spec.Definitions{}
	for name, definition := range openapi.GetOpenAPIDefinitions(reference) {
		if strings.HasPrefix(name, "io.k8s.apimachinery.pkg.apis.meta.v1.") { // The generator drops those that no kind uses.
			definitions[name] = definition.Schema
		}
	}
	for _, pkg := range os.Args[1:] {
		if err := addKinds(definitions, pkg); err != nil {
			log.Fatalf("%s: %v", pkg, err)
		}
	}
	document := spec.Swagger{SwaggerProps: spec.SwaggerProps{
		Swagger: "2.0", Info: &spec.Info{InfoProps: spec.InfoProps{Title: "Settle", Version: "v0"}}, Paths: &spec.Paths{}, Definitions: definitions,
	}}
	if err := json.NewEncoder(os.Stdout).Encode(document); err != nil {
		log.Fatal(err)
	}
}

func reference(name string) spec.Ref { return spec.MustCreateRef("#/definitions/" + name) }

// addKinds adds the kinds of one package, under the names that the generator derives from their Go types.
func addKinds(definitions spec.Definitions, pkg string) error {
	_, dir, _ := strings.Cut(pkg, "/api/")
	doc, err := os.ReadFile(filepath.Join("api", dir, "doc.go"))
	if err != nil {
		return err
	}
	group := groupName.FindSubmatch(doc)
	if group == nil {
		return fmt.Errorf("api/%s/doc.go has no +groupName", dir)
	}
	paths, _ := filepath.Glob(fmt.Sprintf("config/crd/%s_*.yaml", group[1]))
	if len(paths) == 0 {
		return fmt.Errorf("config/crd has no CRD of the group %s", group[1])
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(data, &crd); err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		for _, version := range crd.Spec.Versions {
			if version.Name == filepath.Base(dir) {
				kind := structure(version.Schema.OpenAPIV3Schema)
				kind.SetProperty("metadata", spec.Schema{SchemaProps: spec.SchemaProps{Ref: reference(metav1.ObjectMeta{}.OpenAPIModelName())}})
				definitions[util.ToRESTFriendlyName(pkg+"."+crd.Spec.Names.Kind)] = kind
			}
		}
	}
	return nil
}

// structure returns the part of a schema that decides how values merge. OpenAPI v2 cannot express all of the rest.
func structure(from *apiextensionsv1.JSONSchemaProps) (to spec.Schema) {
	if from.Type != "" { // A number that may be a string has no type.
		to.Type = []string{from.Type}
	}
	if from.Default != nil { // A list's key may be left to its default, as a port's protocol is.
		to.Default = json.RawMessage(from.Default.Raw)
	}
	for name, property := range from.Properties {
		to.SetProperty(name, structure(&property))
	}
	if from.Items != nil {
		to.Items = &spec.SchemaOrArray{Schema: new(structure(from.Items.Schema))}
	}
	if from.AdditionalProperties != nil && from.AdditionalProperties.Schema != nil {
		to.AdditionalProperties = &spec.SchemaOrBool{Schema: new(structure(from.AdditionalProperties.Schema))}
	}
	if from.XListType != nil {
		to.AddExtension("x-kubernetes-list-type", *from.XListType)
	}
	if len(from.XListMapKeys) > 0 {
		to.AddExtension("x-kubernetes-list-map-keys", from.XListMapKeys)
	}
	if from.XMapType != nil {
		to.AddExtension("x-kubernetes-map-type", *from.XMapType)
	}
	if from.XPreserveUnknownFields != nil {
		to.AddExtension("x-kubernetes-preserve-unknown-fields", *from.XPreserveUnknownFields)
	}
	return to
}
