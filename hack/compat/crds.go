package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/settle-k8s/settle/internal/manifest"
)

type (
	crd    = apiextensionsv1.CustomResourceDefinition
	schema = apiextensionsv1.JSONSchemaProps
)

// compareCRDs compares the CRDs of two trees. It reports whatever might refuse,
// drop or change an object that the release accepted.
func compareCRDs(release, current string) ([]change, error) {
	before, err := readCRDs(release)
	if err != nil {
		return nil, err
	}
	after, err := readCRDs(current)
	if err != nil {
		return nil, err
	}
	var changes []change
	for _, old := range before {
		for _, version := range old.Spec.Versions {
			c := schemaComparison{subject: old.Spec.Names.Kind + " " + version.Name}
			if now := servedSchema(after, old, version.Name); now == nil {
				c.report("", false, "is no longer served in its scope")
			} else {
				c.compare("", version.Schema.OpenAPIV3Schema, now)
			}
			changes = append(changes, c.changes...)
		}
	}
	return changes, nil
}

func readCRDs(tree string) ([]*crd, error) {
	paths, err := fs.Glob(os.DirFS(tree), "config/crd/*_*.yaml")
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("%s has no CRDs in config/crd", tree)
	}
	for i, path := range paths {
		paths[i] = filepath.Join(tree, path)
	}
	objects, err := manifest.Reader{}.Read(paths...)
	if err != nil {
		return nil, err
	}
	return manifest.CRDs(objects)
}

// servedSchema returns the schema with which crds serve a version of the old CRD, or nil.
func servedSchema(crds []*crd, old *crd, version string) *schema {
	for _, now := range crds {
		for _, v := range now.Spec.Versions {
			if now.Name == old.Name && now.Spec.Scope == old.Spec.Scope && v.Name == version && v.Served {
				return v.Schema.OpenAPIV3Schema
			}
		}
	}
	return nil
}

// schemaComparison collects the changes to one version of one kind.
type schemaComparison struct {
	subject string
	changes []change
}

func (c *schemaComparison) report(path string, allowable bool, what string) {
	c.changes = append(c.changes, change{text: strings.TrimSpace(c.subject+" "+path) + " " + what, allowable: allowable})
}

func (c *schemaComparison) compare(path string, old, now *schema) {
	if old.Type != now.Type || !reflect.DeepEqual(old.XListType, now.XListType) {
		c.report(path, false, "has another type")
	}
	if !reflect.DeepEqual(old.Default, now.Default) {
		what := "has lost its default"
		if now.Default != nil {
			what = "has the new default " + string(now.Default.Raw)
		}
		// A default in the spec would change what a stored object asks for.
		c.report(path, strings.HasPrefix(path+".", ".status."), what)
	}
	for _, name := range added(old.Required, now.Required) {
		c.report(path, false, "requires the field "+name)
	}
	for _, what := range newValidation(old, now) {
		c.report(path, true, what)
	}

	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		if field, ok := now.Properties[name]; ok {
			c.compare(path+"."+name, new(old.Properties[name]), &field)
		} else {
			c.report(path+"."+name, false, "is gone")
		}
	}
	if old.Items != nil && now.Items != nil {
		c.compare(path+"[]", old.Items.Schema, now.Items.Schema)
	}
	if a, b := old.AdditionalProperties, now.AdditionalProperties; a != nil && b != nil && a.Schema != nil && b.Schema != nil {
		c.compare(path+".*", a.Schema, b.Schema)
	}
}

// newValidation describes each limit or rule that may refuse a value which the old schema took. A description
// holds the new value, so that an entry of the allow-list does not also cover a later, stricter change.
func newValidation(old, now *schema) []string {
	changes := slices.Concat(
		lowered("maximum", old.Maximum, now.Maximum), raised("minimum", old.Minimum, now.Minimum),
		lowered("maxLength", old.MaxLength, now.MaxLength), raised("minLength", old.MinLength, now.MinLength),
		lowered("maxItems", old.MaxItems, now.MaxItems), raised("minItems", old.MinItems, now.MinItems),
		lowered("maxProperties", old.MaxProperties, now.MaxProperties), raised("minProperties", old.MinProperties, now.MinProperties),
	)
	if now.Pattern != "" && now.Pattern != old.Pattern {
		changes = append(changes, "has the new pattern "+now.Pattern)
	}
	if now.Enum != nil && (old.Enum == nil || len(added(values(now), values(old))) > 0) {
		changes = append(changes, "allows only "+strings.Join(values(now), ", "))
	}
	for _, rule := range added(rules(old), rules(now)) {
		changes = append(changes, "has the new rule "+rule)
	}
	return changes
}

func lowered[T int64 | float64](limit string, old, now *T) []string {
	if now == nil || old != nil && *now >= *old {
		return nil
	}
	return []string{fmt.Sprintf("has a lower %s, %v", limit, *now)}
}

func raised[T int64 | float64](limit string, old, now *T) []string {
	if now == nil || old != nil && *now <= *old {
		return nil
	}
	return []string{fmt.Sprintf("has a higher %s, %v", limit, *now)}
}

// added returns the items of now that old lacks.
func added(old, now []string) []string {
	return slices.DeleteFunc(slices.Clone(now), func(item string) bool { return slices.Contains(old, item) })
}

func values(s *schema) (texts []string) {
	for _, value := range s.Enum {
		texts = append(texts, string(value.Raw))
	}
	return texts
}

func rules(s *schema) (texts []string) {
	for _, rule := range s.XValidations {
		texts = append(texts, rule.Rule)
	}
	return texts
}
