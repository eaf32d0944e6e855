package oracle

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/shake/scenario"
)

const secretMark = "(secret)"

var secretDigests = regexp.MustCompile(regexp.QuoteMeta(secretMark) + `[0-9a-f]{64}`)

// Secrets are the values of all Secrets seen, which a controller may copy into a log or another object.
// It is safe for concurrent use.
type Secrets struct {
	mu       sync.Mutex
	values   map[string]bool
	public   string
	replacer *strings.Replacer // It is nil until it is needed, and after a value was added.
}

// Digests returns what stands for each value of obj in an [Event]. It must be a Secret.
func Digests(obj *unstructured.Unstructured) map[string]string {
	data, _, _ := unstructured.NestedStringMap(obj.Object, "data")
	for key, value := range data {
		data[key] = fmt.Sprintf("%x", sha256.Sum256([]byte(value)))
	}
	return data
}

// Publish names the kinds and objects of the scenario. A value that is part of such a name, such as the type
// "rabbitmq", is not redacted: the gaps in the names would reveal it, and make the report unreadable.
func (s *Secrets) Publish(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.public, s.replacer = s.public+"\n"+strings.Join(names, "\n"), nil
}

// Add remembers the values of obj, if it is a Secret.
func (s *Secrets) Add(obj *unstructured.Unstructured) {
	if scenario.IDOf(obj).Kind != "secret" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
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
			if len(form) >= 4 && !s.values[form] { // A shorter value also matches ordinary words, and the gaps would reveal it.
				s.values[form], s.replacer = true, nil
			}
		}
	}
}

// Redact replaces the values, and their digests, with a placeholder.
func (s *Secrets) Redact(text string) string {
	s.mu.Lock()
	if s.replacer == nil {
		pairs := []string{secretMark, secretMark}
		for _, value := range slices.SortedFunc(maps.Keys(s.values), func(a, b string) int { return len(b) - len(a) }) {
			if !strings.Contains(s.public, value) {
				pairs = append(pairs, value, secretMark)
			}
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	replacer := s.replacer
	s.mu.Unlock()
	return replacer.Replace(secretDigests.ReplaceAllString(text, secretMark))
}
