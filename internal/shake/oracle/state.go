package oracle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// fields are the values of an object by path, without those that differ in every run.
type fields map[string]string

// Object is one object of the cluster, or the output of the probe.
type Object struct {
	ID     scenario.ID
	fields fields
	Raw    *unstructured.Unstructured // It is nil for the probe.
	// foreignStatus is true for a child of a built-in kind, whose status is not the work of the controller.
	foreignStatus bool
}

// NewObject returns an object of the cluster as it is compared. A child is one that the controller created.
func NewObject(obj *unstructured.Unstructured, child bool) Object {
	foreignStatus := child && scheme.Scheme.Recognizes(obj.GroupVersionKind())
	return Object{ID: scenario.IDOf(obj), Raw: obj, fields: fieldsOf(obj, foreignStatus), foreignStatus: foreignStatus}
}

// NewProbe returns the output of the probe as it is compared.
func NewProbe(output []byte) Object { return Object{ID: probeID, fields: probeFields(output)} }

// State is the objects that the files hold or that the controller wrote, and the output of the probe.
type State []Object

var probeID = scenario.ID{Kind: "probe"}

func (s State) probe() fields {
	if i := slices.IndexFunc(s, func(o Object) bool { return o.ID == probeID }); i >= 0 {
		return s[i].fields
	}
	return nil
}

// parentOf finds the object that controls a child. It goes by name, since the child may be of another run.
func (s State) parentOf(child Object) (parent Object, found bool) {
	if child.Raw == nil {
		return Object{}, false
	}
	owner := metav1.GetControllerOf(child.Raw)
	for _, o := range s {
		if owner != nil && o.Raw != nil && o.Raw.GetKind() == owner.Kind && o.ID.Name == owner.Name && (o.ID.Namespace == "" || o.ID.Namespace == child.ID.Namespace) {
			return o, true
		}
	}
	return Object{}, false
}

// HasFinishedParent reports whether the child belongs to something that has run to its end, as a Job does.
// Nobody expects the children of such an object to be repaired.
func (s State) HasFinishedParent(child Object) bool {
	parent, found := s.parentOf(child)
	return found && slices.ContainsFunc([]string{"Complete", "Completed", "Succeeded", "Finished"}, func(condition string) bool {
		return parent.fields["status.conditions["+condition+"].status"] == `"True"`
	})
}

// inProgress reports whether the object is terminating, or has a status that says that work is left.
func (o Object) inProgress() bool {
	return o.Raw != nil && (o.Raw.GetDeletionTimestamp() != nil || !o.foreignStatus && ready.InProgress(o.Raw))
}

// unanswered reports whether an object of a custom kind has no status yet, or only the
// observedGeneration that its CRD fills in by default.
func (o Object) unanswered() bool {
	if o.Raw == nil || scheme.Scheme.Recognizes(o.Raw.GroupVersionKind()) {
		return false
	}
	status, _ := o.Raw.Object["status"].(map[string]any)
	observed, found := ready.ObservedGeneration(o.Raw)
	return o.Raw.Object["status"] == nil || len(status) == 1 && found && observed < 1
}

const current, behind = "(current)", "(behind)"

var (
	// incidental are the paths that Kubernetes, a restore or we ourselves fill in.
	incidental = regexp.MustCompile(`^(apiVersion$|kind$|metadata\.(name|namespace|generateName|uid|resourceVersion|generation|creationTimestamp|managedFields)$` +
		`|.*\.shake\.settle\.dev/|metadata\.labels\.velero\.io/|metadata\.annotations\.(deployment\.kubernetes\.io/|deprecated\.daemonset\.|kubectl\.kubernetes\.io/last-applied|(pv|volume|volume\.beta)\.kubernetes\.io/))`)
	// assigned are the paths that a controller of Kubernetes fills in, by kind.
	assigned = map[string]*regexp.Regexp{
		"pod":                   regexp.MustCompile(`^(spec\.nodeName|metadata\.labels\.topology\.kubernetes\.io/.*)$`),
		"service":               regexp.MustCompile(`^spec\.(clusterIPs?|healthCheckNodePort|ports\[\d+\]\.nodePort)$`),
		"persistentvolumeclaim": regexp.MustCompile(`^spec\.volumeName$`),
	}
	// times matches RFC 3339 and Go's own form, RFC 1123, Unix dates, a date as digits, and a time of day.
	times = regexp.MustCompile(`\d{4}[-/]\d\d[-/]\d\d[T _]\d\d[:-]\d\d[:-]\d\d([.,]\d+)?(Z| ?[+-]\d\d:?\d\d( [A-Z]+)?)?( m=\+[\d.]+)?` +
		`|([A-Z][a-z]{2},? +)?(\d\d? [A-Z][a-z]{2} \d{4}|[A-Z][a-z]{2} +\d\d?) \d\d:\d\d:\d\d` +
		`|\b20\d\d[01]\d[0-3]\d[T_-]?[0-2]\d[0-5]\d[0-5]\dZ?\b|\b\d\d:\d\d:\d\d(\.\d+)?\b`)
	// epochs matches what may be seconds since 1970, or their thousandth, millionth or billionth parts.
	epochs = regexp.MustCompile(`\b\d{10}(\d{3}){0,3}(\.\d+)?\b`)
	uids   = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	tokens = regexp.MustCompile(`kube-api-access-[a-z0-9]{5}`)
	// addresses matches those that the simulated cluster gives to pods, Services, nodes and load balancers.
	addresses = regexp.MustCompile(`\b(198\.1[89]\.\d+|192\.0\.2|203\.0\.113)\.\d+\b`)
)

// normalize returns a value as text, with placeholders for times, UIDs, assigned addresses and generated volume names.
func normalize(value any) string {
	text := fmt.Sprint(value)
	if _, ok := value.(string); ok {
		text = fmt.Sprintf("%q", value)
	}
	text = epochs.ReplaceAllStringFunc(text, func(number string) string {
		if seconds, _ := strconv.ParseInt(number[:10], 10, 64); time.Since(time.Unix(seconds, 0)).Abs() < 24*time.Hour {
			return "(time)"
		}
		return number
	})
	text = addresses.ReplaceAllString(text, "(address)")
	return tokens.ReplaceAllString(uids.ReplaceAllString(times.ReplaceAllString(text, "(time)"), "(uid)"), "kube-api-access")
}

// fieldsOf returns the values that are compared. Of the data of a Secret it keeps only digests.
func fieldsOf(obj *unstructured.Unstructured, foreignStatus bool) fields {
	kind, f := scenario.IDOf(obj).Kind, fields{}
	walk("", obj.Object, func(path string, value any) bool {
		switch {
		case incidental.MatchString(path), assigned[kind] != nil && assigned[kind].MatchString(path), path == "status" && foreignStatus:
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
		f[path] = normalize(value)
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

// LostRecords returns a problem if the output of the probe has fewer records than it had in this state.
func (s State) LostRecords(output []byte) *Problem {
	had, has := s.probe().records(), probeFields(output).records()
	if has >= had {
		return nil
	}
	return &Problem{Verdict: Deleted, Differences: []Difference{{
		Kind: probeID.Kind, Object: probeID.String(), Want: fmt.Sprint(had), Got: fmt.Sprint(has, " records while the view was old"),
	}}}
}

// records counts the values or lines of a probe.
func (f fields) records() int {
	records := map[string]bool{}
	for path := range f {
		records[indexes.FindString(path)] = true
	}
	return len(records)
}

// ordered matches the lists whose order has a meaning.
var ordered = regexp.MustCompile(`(?i)\.(\w*args|\w*commands?|initContainers|envFrom|steps)$`)

// sorted returns the items of a list by name, so that a value that varies does not move its item, or else by content.
func sorted(items []any) []any {
	keys, order := make([]string, len(items)), make([]int, len(items))
	for i, item := range items {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		keys[i], order[i] = name+"\x00"+normalize(canonical("", item)), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(keys[a], keys[b]) })
	result := make([]any, len(items))
	for i, from := range order {
		result[i] = items[from]
	}
	return result
}

// canonical returns a value as text that does not depend on the order of the lists within it.
func canonical(key string, value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			parts = append(parts, key+":"+canonical("."+key, inner))
		}
	case []any:
		for _, inner := range value {
			parts = append(parts, canonical("", inner))
		}
	default:
		return fmt.Sprint(value)
	}
	if !ordered.MatchString(key) {
		slices.Sort(parts)
	}
	return strings.Join(parts, " ")
}

// walk visits value and, while visit returns true, what it holds. Conditions are keyed by their type. Lists are
// sorted unless their order has a meaning, since a controller may build them from a map.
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
		if len(value) > 1 && !ordered.MatchString(path) {
			value = sorted(value)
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
