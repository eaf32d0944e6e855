package operator

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/settle-k8s/settle/config"
)

const (
	crdInterval = time.Minute
	crdAdvice   = "Helm does not upgrade CRDs. With the chart of this release, run: helm show crds CHART | kubectl apply --server-side --force-conflicts -f -"
)

var crdOutdated = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
	Name: "settle_crd_outdated",
	Help: "1 if the installed CRD lacks something that this operator's has.",
}, []string{"crd"})

// crdCheck notices installed CRDs that are older than the operator. It reads their schemas from the
// API server's OpenAPI documents, which need no role.
type crdCheck struct {
	api         rest.Interface
	controllers []string
	outdated    map[string]bool
	// current is set once all are known to be up to date, which ends the checks.
	current bool
}

func (c *crdCheck) run(ctx context.Context) {
	if c.current {
		return
	}
	c.current = true
	for _, crd := range config.CRDs(c.controllers...) {
		lacks, err := c.compare(ctx, crd)
		c.current = c.current && err == nil && len(lacks) == 0
		logger := log.FromContext(ctx).WithValues("crd", crd.Name)
		switch {
		case err != nil:
			// The controller reports a CRD that is missing, and one that is new takes a moment to be published.
			logger.V(1).Info("Cannot compare the installed CRD with the operator's", "cause", err.Error())
			continue
		case len(lacks) > 0 && !c.outdated[crd.Name]:
			logger.Error(nil, "The installed CRD is older than the operator, which works without what it lacks", "lacks", lacks[:min(len(lacks), 10)], "fix", crdAdvice)
		}
		c.outdated[crd.Name] = len(lacks) > 0
		crdOutdated.WithLabelValues(crd.Name).Set(float64(min(len(lacks), 1)))
	}
	if c.current {
		log.FromContext(ctx).Info("The installed CRDs are up to date")
	}
}

// compare returns what the installed CRD lacks.
func (c *crdCheck) compare(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) (lacks []string, err error) {
	for _, version := range crd.Spec.Versions {
		installed, err := c.installed(ctx, schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind})
		if err != nil {
			return nil, err
		}
		for _, field := range []string{"spec", "status"} {
			lacks = append(lacks, schemaLacks(field, installed.Properties[field], version.Schema.OpenAPIV3Schema.Properties[field])...)
		}
	}
	return lacks, nil
}

func (c *crdCheck) installed(ctx context.Context, kind schema.GroupVersionKind) (*apiextensionsv1.JSONSchemaProps, error) {
	data, err := c.api.Get().AbsPath("/openapi/v3/apis", kind.Group, kind.Version).SetHeader("Accept", "application/json").Timeout(crdInterval).DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var document struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if err := json.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	for _, text := range document.Components.Schemas {
		var of struct {
			Kinds []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
		}
		if json.Unmarshal(text, &of) == nil && slices.Contains(of.Kinds, kind) {
			installed := &apiextensionsv1.JSONSchemaProps{}
			return installed, json.Unmarshal(text, installed)
		}
	}
	return nil, fmt.Errorf("the API server publishes no schema for %s", kind.Kind)
}

// schemaLacks names the fields, defaults, values and rules that want has and have does not.
// What only have has is left out: it is a later release's, and does no harm.
func schemaLacks(path string, have, want apiextensionsv1.JSONSchemaProps) (lacks []string) {
	if want.Default != nil && have.Default == nil {
		lacks = append(lacks, "the default of "+path)
	}
	for _, value := range want.Enum {
		if len(have.Enum) > 0 && !slices.ContainsFunc(have.Enum, func(v apiextensionsv1.JSON) bool { return string(v.Raw) == string(value.Raw) }) {
			lacks = append(lacks, fmt.Sprintf("the value %s of %s", value.Raw, path))
		}
	}
	if len(have.XValidations) < len(want.XValidations) {
		lacks = append(lacks, "a validation rule of "+path)
	}
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		if field, ok := have.Properties[name]; ok {
			lacks = append(lacks, schemaLacks(path+"."+name, field, want.Properties[name])...)
		} else {
			lacks = append(lacks, "the field "+path+"."+name)
		}
	}
	if want.Items != nil && want.Items.Schema != nil && have.Items != nil && have.Items.Schema != nil {
		lacks = append(lacks, schemaLacks(path+"[]", *have.Items.Schema, *want.Items.Schema)...)
	}
	if w, h := want.AdditionalProperties, have.AdditionalProperties; w != nil && w.Schema != nil && h != nil && h.Schema != nil {
		lacks = append(lacks, schemaLacks(path+".*", *h.Schema, *w.Schema)...)
	}
	return lacks
}
