package bounds

import (
	"reflect"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// QuantityLimit says what [HugeQuantity] refuses, after the name of a field.
const QuantityLimit = "must be a quantity such as 500m or 128Mi, of at most 100 characters and with an exponent of at most 3 digits"

const maxQuantityLength = 100

var longExponent = regexp.MustCompile(`^[+-]?[0-9.]*[eE][+-]?0*[1-9][0-9]{3,}$`)

// HugeQuantity reports text that must not be parsed as a quantity. Kubernetes' parser
// works out every digit, which for 1e-999999999 takes hours and cannot be cancelled.
func HugeQuantity(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > maxQuantityLength || strings.ContainsAny(text, "eE") && longExponent.MatchString(text)
}

// IsQuantity reports whether the field is meant for a quantity.
func (f Field) IsQuantity() bool { return f.Type == reflect.TypeFor[resource.Quantity]() }

// IsHugeQuantity reports whether decoding the field would parse a [HugeQuantity].
func (f Field) IsHugeQuantity() bool {
	text, _ := f.Value.(string)
	return f.IsQuantity() && HugeQuantity(text)
}
