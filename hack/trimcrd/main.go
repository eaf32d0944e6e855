// Command trimcrd finishes the CRDs that controller-gen writes. It strips the
// descriptions inside embedded Kubernetes types, so that each CRD fits in kubectl's
// last-applied annotation, and mends the schemas of numbers that may be strings.
//
// A description is ours, and stays, if it comes from a comment under api/.
package main

import (
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// annotationLimit is the most that an object's annotations may hold.
const annotationLimit = 256 << 10

func main() {
	log.SetFlags(0)
	ours, err := ourDescriptions()
	if err != nil {
		log.Fatal(err)
	}
	for _, path := range os.Args[1:] {
		if err := trimFile(path, ours); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}

// ourDescriptions returns the first line of every comment under api/.
func ourDescriptions() (map[string]bool, error) {
	paths, _ := filepath.Glob("api/*/*/*.go")
	lines := map[string]bool{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, comment := range file.Comments {
			lines[firstLine(comment.Text())] = true
		}
	}
	return lines, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func trimFile(path string, ours map[string]bool) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(data, &crd); err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		root := version.Schema.OpenAPIV3Schema
		for _, name := range []string{"spec", "status"} {
			if schema, ok := root.Properties[name]; ok {
				trim(&schema, ours)
				root.Properties[name] = schema
			}
		}
	}
	metadata := metav1.ObjectMeta{Name: crd.Name, Annotations: crd.Annotations}
	out := map[string]any{"apiVersion": crd.APIVersion, "kind": crd.Kind, "metadata": metadata, "spec": crd.Spec}
	if data, err = json.Marshal(out); err != nil {
		return err
	}
	if len(data) > annotationLimit-1024 {
		return fmt.Errorf("%d bytes are too many for kubectl apply: make some fields schemaless", len(data))
	}
	if data, err = yaml.JSONToYAML(data); err != nil {
		return err
	}
	return os.WriteFile(path, append([]byte("---\n"), data...), 0o644)
}

func trim(schema *apiextensionsv1.JSONSchemaProps, ours map[string]bool) {
	if !ours[firstLine(schema.Description)] {
		schema.Description = ""
	}
	mendNumber(schema)
	for name, property := range schema.Properties {
		trim(&property, ours)
		schema.Properties[name] = property
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		trim(schema.Items.Schema, ours)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		trim(schema.AdditionalProperties.Schema, ours)
	}
}
