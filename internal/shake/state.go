package shake

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
)

// fields are the values of an object by path, without those that no two runs share.
type fields map[string]string

type object struct {
	id     objectID
	fields fields
	raw    *unstructured.Unstructured // nil for the probe
}

// state is what the files hold, what the controller wrote, and the output of the probe.
type state []object

var probeID = objectID{kind: "probe"}

func (s state) probe() fields {
	if i := slices.IndexFunc(s, func(o object) bool { return o.id == probeID }); i >= 0 {
		return s[i].fields
	}
	return nil
}

func (o object) inProgress() bool {
	return o.fields["metadata.deletionTimestamp"] != "" || o.fields["status.observedGeneration"] == behind ||
		o.fields["status.conditions[Reconciling].status"] == `"True"` || o.fields["status.conditions[Ready].status"] == `"False"`
}

// unanswered reports whether an object of a custom kind has no status yet, or only the
// observedGeneration that its CRD fills in by default.
func (o object) unanswered() bool {
	if o.raw == nil || scheme.Scheme.Recognizes(o.raw.GroupVersionKind()) {
		return false
	}
	status, _ := o.raw.Object["status"].(map[string]any)
	observed, found := status["observedGeneration"].(int64)
	return o.raw.Object["status"] == nil || len(status) == 1 && found && observed < 1
}

const current, behind = "(current)", "(behind)"

var (
	// incidental are the paths that Kubernetes, a restore or we ourselves fill in.
	incidental = regexp.MustCompile(`^(apiVersion$|kind$|metadata\.(name|namespace|generateName|uid|resourceVersion|generation|creationTimestamp|managedFields)$` +
		`|metadata\.labels\.velero\.io/|metadata\.annotations\.(shake\.settle\.dev/|deployment\.kubernetes\.io/|deprecated\.daemonset\.|kubectl\.kubernetes\.io/last-applied|(pv|volume|volume\.beta)\.kubernetes\.io/))`)
	assigned = map[string]*regexp.Regexp{
		"pod":                   regexp.MustCompile(`^(spec\.nodeName|metadata\.labels\.topology\.kubernetes\.io/.*)$`),
		"service":               regexp.MustCompile(`^spec\.(clusterIPs?|healthCheckNodePort|ports\[\d+\]\.nodePort)$`),
		"persistentvolumeclaim": regexp.MustCompile(`^spec\.volumeName$`),
	}
	times  = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?`)
	uids   = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	tokens = regexp.MustCompile(`kube-api-access-[a-z0-9]{5}`)
)

func plain(value any) string {
	text := fmt.Sprint(value)
	if _, ok := value.(string); ok {
		text = fmt.Sprintf("%q", value)
	}
	return tokens.ReplaceAllString(uids.ReplaceAllString(times.ReplaceAllString(text, "(time)"), "(uid)"), "kube-api-access")
}

// fieldsOf leaves out the status of a child of a built-in kind, which is not the controller's work.
func fieldsOf(obj *unstructured.Unstructured, child bool) fields {
	kind, f := idOf(obj).kind, fields{}
	theirStatus := child && scheme.Scheme.Recognizes(obj.GroupVersionKind())
	walk("", obj.Object, func(path string, value any) bool {
		switch {
		case incidental.MatchString(path), assigned[kind] != nil && assigned[kind].MatchString(path), path == "status" && theirStatus:
			return false
		case strings.HasPrefix(path, "status.") && strings.HasSuffix(path, ".observedGeneration"):
			// A restore, or an edit that was undone, changes the numbers but not whether they agree.
			if f[path] = behind; value == any(obj.GetGeneration()) {
				f[path] = current
			}
			return false
		case kind == "secret" && strings.HasPrefix(path, "data."):
			f[path] = fmt.Sprintf("%s%x", secretMark, sha256.Sum256(fmt.Append(nil, value)))
			return false
		}
		return f.keep(path, value)
	})
	return f
}

func (f fields) keep(path string, value any) bool {
	switch value.(type) {
	case map[string]any, []any, nil:
	default:
		f[path] = plain(value)
	}
	return true
}

// probeFields reads a stream of JSON values field by field, and other text line by line, in any order.
func probeFields(text []byte) fields {
	var values []any
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	for decoder.More() {
		var value any
		if decoder.Decode(&value) != nil {
			break
		}
		if list, ok := value.([]any); ok {
			values = append(values, list...)
		} else if value != nil {
			values = append(values, value)
		}
	}
	if strings.TrimSpace(string(text[decoder.InputOffset():])) != "" {
		values = nil
		for line := range strings.Lines(string(text)) {
			values = append(values, strings.TrimRight(line, "\r\n"))
		}
	}
	f := fields{}
	walk("output", values, f.keep)
	return f
}

// records counts the values or lines of a probe.
func (f fields) records() int {
	records := map[string]bool{}
	for path := range f {
		records[indexes.FindString(path)] = true
	}
	return len(records)
}

// walk visits value and, while visit returns true, what it holds. Conditions go by their type.
// Lists outside the spec and the like are sorted, since their order tells nothing.
func walk(path string, value any, visit func(path string, value any) bool) {
	if !visit(path, value) {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			walk(strings.TrimPrefix(path+"."+key, "."), inner, visit)
		}
	case []any:
		if strings.HasPrefix(path, "status.") || strings.HasPrefix(path, "metadata.") || strings.HasPrefix(path, "output") {
			value = slices.SortedStableFunc(slices.Values(value), func(a, b any) int { return strings.Compare(plain(a), plain(b)) })
		}
		for i, inner := range value {
			var key any = i
			if condition, _ := inner.(map[string]any); strings.HasSuffix(path, ".conditions") && condition["type"] != nil {
				key = condition["type"]
			}
			walk(fmt.Sprintf("%s[%v]", path, key), inner, visit)
		}
	}
}

const secretMark = "(secret)"

var secretDigests = regexp.MustCompile(regexp.QuoteMeta(secretMark) + `[0-9a-f]{64}`)

// secrets are the values of all Secrets seen, which a controller may copy into a log or another object.
type secrets struct{ values map[string]bool }

func (s *secrets) learn(obj *unstructured.Unstructured) {
	if idOf(obj).kind != "secret" {
		return
	}
	if s.values == nil {
		s.values = map[string]bool{}
	}
	clear, _, _ := unstructured.NestedStringMap(obj.Object, "stringData")
	values := slices.Collect(maps.Values(clear))
	encoded, _, _ := unstructured.NestedStringMap(obj.Object, "data")
	for _, value := range encoded {
		decoded, _ := base64.StdEncoding.DecodeString(value)
		values = append(values, string(decoded))
	}
	for _, value := range values {
		quoted := plain(value)
		forms := append(strings.Split(value, "\n"), value, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(value)))
		for _, form := range forms {
			if len(form) >= 4 { // Hiding less than that would garble the report, and so give it away.
				s.values[form] = true
			}
		}
	}
}

func (s *secrets) hide(text string) string {
	pairs := []string{secretMark, secretMark}
	for _, value := range slices.SortedFunc(maps.Keys(s.values), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, secretMark)
	}
	return strings.NewReplacer(pairs...).Replace(secretDigests.ReplaceAllString(text, secretMark))
}
