package oracle

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/shake/scenario"
)

const secretMark = "(secret)"

var secretDigests = regexp.MustCompile(regexp.QuoteMeta(secretMark) + `[0-9a-f]{64}`)

// Secrets are the values of all Secrets seen, which a controller may copy into a log or another object.
type Secrets struct{ values map[string]bool }

// Add remembers the values of obj, if it is a Secret.
func (s *Secrets) Add(obj *unstructured.Unstructured) {
	if scenario.IDOf(obj).Kind != "secret" {
		return
	}
	if s.values == nil {
		s.values = map[string]bool{}
	}
	cleartext, _, _ := unstructured.NestedStringMap(obj.Object, "stringData")
	values := slices.Collect(maps.Values(cleartext))
	encoded, _, _ := unstructured.NestedStringMap(obj.Object, "data")
	for _, value := range encoded {
		decoded, _ := base64.StdEncoding.DecodeString(value)
		values = append(values, string(decoded))
	}
	for _, value := range values {
		quoted := normalize(value)
		forms := append(strings.Split(value, "\n"), value, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(value)))
		for _, form := range forms {
			if len(form) >= 4 { // A shorter value also matches ordinary words, and the gaps would reveal it.
				s.values[form] = true
			}
		}
	}
}

// Redact replaces the values, and their digests, with a placeholder.
func (s *Secrets) Redact(text string) string {
	pairs := []string{secretMark, secretMark}
	for _, value := range slices.SortedFunc(maps.Keys(s.values), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, secretMark)
	}
	return strings.NewReplacer(pairs...).Replace(secretDigests.ReplaceAllString(text, secretMark))
}
