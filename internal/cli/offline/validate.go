package offline

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/controller/bounds"
	"github.com/settle-k8s/settle/internal/manifest"
)

// admission is the API server's own defaulting and validation for one kind.
type admission struct {
	structure *structural.Structural
	schema    validation.SchemaValidator
	rules     *cel.Validator
}

var admissions = sync.OnceValue(func() map[string]admission {
	byKind := map[string]admission{}
	for _, crd := range config.CRDs("myapp") {
		// The CRDs are compiled in, and the tests install them.
		var props apiextensions.JSONSchemaProps
		utilruntime.Must(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil))
		structure, structureErr := structural.NewStructural(&props)
		schema, _, schemaErr := validation.NewSchemaValidator(&props)
		utilruntime.Must(errors.Join(structureErr, schemaErr))
		byKind[crd.Spec.Names.Kind] = admission{structure, schema, cel.NewValidator(structure, true, celconfig.PerCallLimit)}
	}
	return byKind
})

// Admit defaults and validates a MyApp or AppClass as the API server would on
// create, and decodes it. Errors point at the fields in the object's file.
func Admit(o manifest.Object, into runtime.Object) error {
	// Validation needs far more memory than the object itself.
	if excess := bounds.Lists("spec", o.Object["spec"], bounds.MaxItems); excess != nil {
		return o.Errorf(excess.Field, "%s: %s", excess.Field, excess.Message)
	}
	u := o.Desired()
	var errs []error
	for _, err := range admissions()[u.GetKind()].admit(u) {
		if path, rest, ok := strings.Cut(strings.TrimPrefix(err.Detail, `"`), `" `); ok && rest == "must not validate the schema (not)" {
			err.Field, err.Detail = path, "it must be a quantity, such as 500m or 1Gi"
		}
		// The message omits the value, which may be a whole spec with secrets in its env.
		message := strings.TrimPrefix(err.Field+": ", "<nil>: ") + err.Type.String()
		if err.Detail != "" {
			message = strings.TrimPrefix(err.Field+": ", "<nil>: ") + strings.TrimPrefix(err.Detail, err.Field+" in body ")
		}
		errs = append(errs, o.Errorf(err.Field, "%s", message))
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, into); err != nil {
		return o.Errorf("", "%v", err)
	}
	return nil
}

func (a admission) admit(u *unstructured.Unstructured) field.ErrorList {
	defaulting.PruneNonNullableNullsWithoutDefaults(u.Object, a.structure)
	defaulting.Default(u.Object, a.structure)
	errs := slices.Concat(
		metavalidation.ValidateObjectMetaAccessor(u, u.GetNamespace() != "", metavalidation.NameIsDNSSubdomain, field.NewPath("metadata")),
		validation.ValidateCustomResource(nil, u.Object, a.schema),
		listtype.ValidateListSetsAndMaps(nil, a.structure, u.Object),
	)
	if len(errs) == 0 { // The rules may rely on the schema.
		errs, _ = a.rules.Validate(context.Background(), nil, a.structure, u.Object, nil, celconfig.RuntimeCELCostBudget)
	}
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	return errs
}
