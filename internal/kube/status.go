package kube

import (
	"context"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// Declared is what a custom kind's definition says of its status.
type Declared struct {
	// Status means that an object with no status is not ready: its controller has yet to see it.
	Status bool
	// ReadyCondition means that `kubectl get` shows the condition Ready for the kind.
	ReadyCondition bool
}

var readyColumn = regexp.MustCompile(`^\.status\.conditions\[\?\(@\.type ?== ?["']Ready["']\)\]`)

// Declares returns what a kind's CRD declares, or the zero value for a built-in kind. The answer is kept
// until the next Discover.
func (c *Client) Declares(ctx context.Context, kind Kind) Declared {
	declared, known := c.declared.Load(kind.GroupVersionKind)
	if !known {
		declared = c.readCRD(ctx, kind)
		c.declared.Store(kind.GroupVersionKind, declared)
	}
	return declared.(Declared)
}

func (c *Client) readCRD(ctx context.Context, kind Kind) Declared {
	if scheme.Scheme.Recognizes(kind.GroupVersionKind) {
		return Declared{}
	}
	crds := c.Dynamic.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	u, err := crds.Get(ctx, kind.Resource+"."+kind.Group, metav1.GetOptions{})
	var crd apiextensionsv1.CustomResourceDefinition
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &crd) != nil {
		return Declared{Status: kind.hasStatus} // CI pipelines are often not allowed to read CRDs.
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
		return Declared{
			Status: reports || kind.hasStatus && canHoldAny,
			ReadyCondition: slices.ContainsFunc(version.AdditionalPrinterColumns, func(c apiextensionsv1.CustomResourceColumnDefinition) bool {
				return readyColumn.MatchString(c.JSONPath)
			}),
		}
	}
	return Declared{}
}

// OperatorReports reports whether the kind is one of Settle's own that declares a status. Others may declare
// a status and never use it, but ours lack one only while the operator is down.
func (c *Client) OperatorReports(ctx context.Context, kind Kind) bool {
	return slices.Contains(kind.categories, "settle") && c.Declares(ctx, kind).Status
}
