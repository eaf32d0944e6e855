// Command compat compares the CRDs and the golden children of the working tree
// with those of a release, and prints what would break its users.
//
//	go run ./hack/compat RELEASE_DIR
package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/manifest"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: compat RELEASE_DIR")
	}
	breaks, err := compare(os.Args[1], ".")
	if err != nil {
		log.Fatal(err)
	}
	if len(breaks) > 0 {
		log.Fatal(strings.Join(breaks, "\n"))
	}
}

func compare(release, current string) (breaks []string, err error) {
	err = fs.WalkDir(os.DirFS(release), ".", func(path string, _ fs.DirEntry, err error) error {
		if isCRD, _ := filepath.Match("config/crd/*_*.yaml", path); err != nil || !isCRD && !strings.HasSuffix(path, ".golden") {
			return err
		}
		before, err := read(filepath.Join(release, path))
		if err != nil {
			return nil // A golden file that holds no objects.
		}
		after, _ := read(filepath.Join(current, path))
		for _, old := range before {
			report := func(format string, args ...any) {
				breaks = append(breaks, fmt.Sprintf("%s: %s %s: ", path, old.GetKind(), old.GetName())+fmt.Sprintf(format, args...))
			}
			switch i := slices.IndexFunc(after, func(o manifest.Object) bool { return o.GetKind() == old.GetKind() && o.GetName() == old.GetName() }); {
			case i < 0:
				report("it is gone")
			case old.GetKind() == "CustomResourceDefinition":
				crds, err := manifest.CRDs([]manifest.Object{old, after[i]})
				if err != nil {
					return err
				}
				compareCRDs(crds[0], crds[1], report)
			default:
				compareChildren(old, after[i], report)
			}
		}
		return nil
	})
	return breaks, err
}

func read(path string) ([]manifest.Object, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return manifest.Parse(path, data)
}

func compareChildren(before, after manifest.Object, report func(string, ...any)) {
	for _, path := range []string{"metadata.labels", "spec.selector", "spec.template", "spec.volumeClaimTemplates"} {
		was, _, _ := unstructured.NestedFieldNoCopy(before.Object, strings.Split(path, ".")...)
		is, _, _ := unstructured.NestedFieldNoCopy(after.Object, strings.Split(path, ".")...)
		if !reflect.DeepEqual(was, is) {
			report("%s changed, so an upgrade would restart pods or lose children", path)
		}
	}
}

func compareCRDs(before, after *apiextensionsv1.CustomResourceDefinition, report func(string, ...any)) {
	for _, old := range before.Spec.Versions {
		i := slices.IndexFunc(after.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == old.Name && v.Served })
		if i < 0 || before.Spec.Scope != after.Spec.Scope {
			report("%s is no longer served in its scope", old.Name)
			continue
		}
		compareSchemas(old.Name, old.Schema.OpenAPIV3Schema, after.Spec.Versions[i].Schema.OpenAPIV3Schema, report)
	}
}

// compareSchemas reports whatever might refuse, drop or change what the old schema took.
func compareSchemas(path string, a, b *apiextensionsv1.JSONSchemaProps, report func(string, ...any)) {
	for what, broken := range map[string]bool{
		"has another type or default": a.Type != b.Type || !reflect.DeepEqual(a.Default, b.Default) || !reflect.DeepEqual(a.XListType, b.XListType),
		"has another pattern":         b.Pattern != "" && a.Pattern != b.Pattern,
		"has a lower maximum":         lowered(a.Maximum, b.Maximum) || lowered(a.MaxLength, b.MaxLength) || lowered(a.MaxItems, b.MaxItems),
		"has a higher minimum":        raised(a.Minimum, b.Minimum) || raised(a.MinLength, b.MinLength) || raised(a.MinItems, b.MinItems),
		"requires another field":      !within(b.Required, a.Required),
		"allows fewer values":         b.Enum != nil && (a.Enum == nil || !within(a.Enum, b.Enum)),
		"has a new rule":              !within(rules(b), rules(a)),
	} {
		if broken {
			report("%s %s", path, what)
		}
	}
	for name, old := range a.Properties {
		if now, ok := b.Properties[name]; ok {
			compareSchemas(path+"."+name, &old, &now, report)
		} else {
			report("%s.%s is gone", path, name)
		}
	}
	if a.Items != nil && b.Items != nil {
		compareSchemas(path+"[]", a.Items.Schema, b.Items.Schema, report)
	}
	if a.AdditionalProperties != nil && b.AdditionalProperties != nil && a.AdditionalProperties.Schema != nil && b.AdditionalProperties.Schema != nil {
		compareSchemas(path+".*", a.AdditionalProperties.Schema, b.AdditionalProperties.Schema, report)
	}
}

func lowered[T int64 | float64](a, b *T) bool { return b != nil && (a == nil || *b < *a) }
func raised[T int64 | float64](a, b *T) bool  { return b != nil && (a == nil || *b > *a) }

func within[T any](some, all []T) bool {
	return !slices.ContainsFunc(some, func(x T) bool {
		return !slices.ContainsFunc(all, func(y T) bool { return reflect.DeepEqual(x, y) })
	})
}

func rules(s *apiextensionsv1.JSONSchemaProps) (texts []string) {
	for _, rule := range s.XValidations {
		texts = append(texts, rule.Rule)
	}
	return texts
}
