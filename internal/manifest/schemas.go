package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// maxFaults bounds the errors that Check returns.
const maxFaults = 20

// Schemas finds misspelt fields and values of the wrong type, with no cluster. It is not safe for
// concurrent use.
type Schemas struct {
	goTypes map[schema.GroupVersionKind]reflect.Type
	crds    map[schema.GroupVersionKind]*shape
	types   map[reflect.Type]*shape
}

// NewSchemas knows the kinds of a scheme and of the CRDs. Where both have a kind, the CRD counts.
func NewSchemas(scheme *runtime.Scheme, crds ...*apiextensionsv1.CustomResourceDefinition) *Schemas {
	s := &Schemas{goTypes: scheme.AllKnownTypes(), crds: map[schema.GroupVersionKind]*shape{}, types: map[reflect.Type]*shape{}}
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			if version.Served && version.Schema != nil {
				kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
				s.crds[kind] = s.shapeOfSchema(version.Schema.OpenAPIV3Schema, true)
			}
		}
	}
	return s
}

// CRDs returns the CustomResourceDefinitions among objects.
func CRDs(objects []Object) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, o := range objects {
		if o.GroupVersionKind() == apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Desired().Object, crd); err != nil {
				return nil, o.Errorf("spec", "%v", err)
			}
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

// Knows reports whether objects of a kind can be checked.
func (s *Schemas) Knows(kind schema.GroupVersionKind) bool { return s.shapeOf(kind) != nil }

func (s *Schemas) shapeOf(kind schema.GroupVersionKind) *shape {
	if t := s.goTypes[kind]; t != nil && s.crds[kind] == nil {
		return s.shapeOfType(t)
	}
	return s.crds[kind]
}

// Check returns an [*Error] for each missing name, unknown field and value of the wrong type, joined.
// It looks neither at status nor into kinds that it does not know.
func (s *Schemas) Check(objects ...Object) error {
	var errs []error
	for _, o := range objects {
		c := checker{Object: o}
		if root := s.shapeOf(o.GroupVersionKind()); root != nil {
			fields := maps.Clone(o.Object)
			delete(fields, "status")
			c.check("", fields, root, nil)
		}
		if len(c.faults) == 0 && o.GetName() == "" && o.GetGenerateName() == "" {
			c.fault("metadata.name", "metadata.name is missing")
		}
		slices.SortFunc(c.faults, func(a, b *Error) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Message, b.Message)) })
		for _, fault := range c.faults {
			errs = append(errs, fault)
		}
		if len(errs) > maxFaults {
			return errors.Join(append(errs[:maxFaults], fmt.Errorf("stopped after %d errors", maxFaults))...)
		}
	}
	return errors.Join(errs...)
}

type checker struct {
	Object
	faults []*Error
}

func (c *checker) fault(path, message string) {
	c.faults = append(c.faults, c.errorAt(c.LineOf(path), message))
}

func (c *checker) check(path string, value any, want, parent *shape) {
	if len(c.faults) > maxFaults || want.form == anything {
		return
	}
	if !want.form.fits(value) {
		message := fmt.Sprintf("%s must be %s", path, want.form)
		switch got := formOf(value); {
		case want.form == aString && got != aMap && got != aList:
			message += ": put the value in quotes"
		case want.form == aList && got == aMap:
			message += `: start each item with "- "`
		case want.form != quantity:
			message += fmt.Sprintf(", not %s", got)
		}
		c.fault(path, message)
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			c.check(fmt.Sprintf("%s[%d]", path, i), item, want.rest, parent)
		}
	case map[string]any:
		for name, item := range value {
			child := strings.TrimPrefix(path+"."+name, ".")
			if field := cmp.Or(want.fields[name], want.rest); field != nil {
				c.check(child, item, field, want)
			} else if len(c.faults) <= maxFaults {
				c.fault(child, fmt.Sprintf("unknown field %q: %s", child, advice(name, want, parent)))
			}
		}
	}
}

// advice guesses what was meant: a close spelling, else another indentation, else the nearest name.
func advice(name string, in, parent *shape) string {
	names := slices.Sorted(maps.Keys(in.fields))
	if len(names) == 0 {
		return "this map takes no fields"
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(name, a) - distance(name, b) })
	if distance(name, nearest) <= 2 {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if parent != nil && parent.fields[name] != nil {
		return "it belongs one level further out"
	}
	for _, sibling := range names {
		if sibling != "status" && in.fields[sibling].fields[name] != nil {
			return fmt.Sprintf("it belongs under %q", sibling)
		}
	}
	return fmt.Sprintf("the nearest valid name is %q", nearest)
}

// NearestKind returns the one of kinds that was probably meant, if any is close.
func NearestKind(to schema.GroupVersionKind, kinds []schema.GroupVersionKind) (schema.GroupVersionKind, bool) {
	var nearest schema.GroupVersionKind
	best := -1
	for _, kind := range kinds {
		name, group := distance(to.Kind, kind.Kind), distance(to.Group, kind.Group)
		// Another domain's kind of the same name, such as Knative's Service, is no typo.
		related := group <= 2 || to.Group == "" || name == 0 && !strings.Contains(to.Group, ".")
		if cost := 100*name + group; name <= 2 && related && (best < 0 || cost < best) {
			nearest, best = kind, cost
		}
	}
	return nearest, best >= 0
}

func distance(a, b string) int {
	const longest = 100 // no valid name comes close, and the cost is quadratic
	return levenshtein.ComputeDistance(strings.ToLower(a[:min(len(a), longest)]), strings.ToLower(b[:min(len(b), longest)]))
}
