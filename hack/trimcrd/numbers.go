package main

import (
	"math"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// quantityPattern allows only short exponents: comparing 1e999999999 would take a controller for ever.
const quantityPattern = `^[+-]?([0-9]{1,24}(\.[0-9]{0,24})?|\.[0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$`

// mendNumber makes a schema accept just what its Go type can decode. One stored
// object that cannot be decoded would stop the watch of all others.
func mendNumber(s *apiextensionsv1.JSONSchemaProps) {
	switch {
	case !s.XIntOrString:
	case !strings.Contains(s.Pattern, "KMGTPE"): // an IntOrString
		if s.Minimum == nil && s.Maximum == nil {
			s.Minimum, s.Maximum = new(float64(math.MinInt32)), new(float64(math.MaxInt32))
		}
	case len(s.XValidations) == 0:
		// A quantity may be a fraction, as in "cpu: 0.5". No type says "number or
		// string", so the field has none, and rules that no map, list or boolean can meet.
		s.XIntOrString, s.AnyOf, s.XPreserveUnknownFields, s.Pattern = false, nil, new(true), quantityPattern
		s.MinProperties, s.MaxProperties, s.MinItems, s.MaxItems = new(int64(1)), new(int64(0)), new(int64(1)), new(int64(0))
		s.Not = &apiextensionsv1.JSONSchemaProps{Enum: []apiextensionsv1.JSON{{Raw: []byte("true")}, {Raw: []byte("false")}}}
	}
}
