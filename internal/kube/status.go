package kube

import (
	"context"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/internal/health"
)

var readyColumn = regexp.MustCompile(`^\.status\.conditions\[\?\(@\.type ?== ?["']Ready["']\)\]`)

func isReadyColumn(c apiextensionsv1.CustomResourceColumnDefinition) bool {
	return readyColumn.MatchString(c.JSONPath)
}

// Expects returns the status that a kind's CRD declares, or nothing for a built-in kind. The answer is kept
// until the next Discover.
func (c *Client) Expects(ctx context.Context, kind Kind) health.Expectation {
	expected, known := c.expected.Load(kind.GroupVersionKind)
	if !known {
		expected = c.readCRD(ctx, kind)
		c.expected.Store(kind.GroupVersionKind, expected)
	}
	return expected.(health.Expectation)
}

func (c *Client) readCRD(ctx context.Context, kind Kind) health.Expectation {
	if scheme.Scheme.Recognizes(kind.GroupVersionKind) {
		return health.ExpectNothing
	}
	crds := c.Dynamic.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	u, err := crds.Get(ctx, kind.Resource+"."+kind.Group, metav1.GetOptions{})
	var crd apiextensionsv1.CustomResourceDefinition
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &crd)
	}
	if err != nil && kind.HasStatus {
		return health.ExpectStatus // CI pipelines are often not allowed to read CRDs.
	}
	for _, version := range crd.Spec.Versions {
		if version.Name != kind.Version || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		root := version.Schema.OpenAPIV3Schema
		status, described := root.Properties["status"]
		reports := slices.ContainsFunc([]string{"conditions", "observedGeneration", "phase"}, func(name string) bool {
			_, ok := status.Properties[name]
			return ok
		})
		// The subresource alone proves nothing: scaffolding tools add it to every kind, with an empty status.
		canHoldAny := len(status.Properties) > 0 || status.XPreserveUnknownFields != nil || !described && root.XPreserveUnknownFields != nil
		if slices.ContainsFunc(version.AdditionalPrinterColumns, isReadyColumn) {
			return health.ExpectReadyCondition
		} else if reports || kind.HasStatus && canHoldAny {
			return health.ExpectStatus
		}
	}
	return health.ExpectNothing
}

// OperatorReports reports whether the kind is one of Settle's own that declares a status. Others may declare
// a status and never use it, but ours lack one only while the operator is down.
func (c *Client) OperatorReports(ctx context.Context, kind Kind) bool {
	return slices.Contains(kind.categories, "settle") && c.Expects(ctx, kind) >= health.ExpectStatus
}
