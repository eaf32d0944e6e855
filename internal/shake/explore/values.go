package explore

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
)

// sample is one value for a field.
type sample struct {
	// name is the variant of its edit. It is empty for a good sample.
	name  string
	value any
	risk  Risk
	class string
	delay int
}

// samples are the values to try in a field.
type samples struct {
	// good are probably valid, and differ from the present value. others are edge cases and bad values.
	good, others []sample
	// whole says that the field is not to be entered, and only names the properties to enter, if not all.
	whole bool
	only  []string
	// fixed says that Kubernetes refuses to change the value, so that the others are bad only after a good one.
	fixed bool
}

// markOf returns a valid name that is another for each field, so that a value can be found again in a child.
func markOf(path []string) string {
	sum := sha256.Sum256([]byte(strings.TrimSuffix(strings.Join(path, "."), "."+firstItem)))
	return fmt.Sprintf("x%x", sum[:3])
}

func samplesOf(f field) (s samples) {
	if shape := shapeOf(f); shape != nil {
		s = shape.samples(f)
	} else {
		s = plainSamples(f)
	}
	present := f.value
	if present == nil && f.Default != nil {
		present = decode(f.Default.Raw)
	}
	// An item is added beside the present one, and an object's first sample is also the start for its properties.
	if !s.whole && len(f.Properties) > 0 {
		return s
	}
	s.good = slices.DeleteFunc(s.good, func(good sample) bool { return reflect.DeepEqual(good.value, present) })
	s.fixed = s.fixed && len(s.good) > 0
	return s
}

func decode(raw []byte) (value any) {
	_ = json.Unmarshal(raw, &value) // The API server has accepted the schema.
	return value
}

var (
	// stops matches the switches after which a controller rightly does less than it has done.
	stops = regexp.MustCompile(`(?i)pause|suspend|dryrun|unmanaged|hibernat`)
	// notCounts matches the numbers that can be large without asking for as many pods.
	notCounts = regexp.MustCompile(`(?i)port|seconds|percent|utilization|weight|threshold|priority`)
)

// plainSamples makes values from the schema alone.
func plainSamples(f field) (s samples) {
	good := func(values ...any) {
		for _, value := range values {
			s.good = append(s.good, sample{value: value, class: f.name()})
		}
	}
	other := func(name string, risk Risk, value any) {
		s.others = append(s.others, sample{name: name, value: value, risk: risk, class: f.Type, delay: 3})
	}
	switch {
	case len(f.Enum) > 0:
		for _, value := range f.Enum {
			if value := decode(value.Raw); value != nil && value != "" {
				good(value)
			}
		}
		for i, value := range s.good[min(2, len(s.good)):] {
			other(fmt.Sprint("choice-", i+3), Edge, value.value)
		}
	case f.Type == "boolean" && stops.MatchString(f.name()):
		other("stop", Bad, true)
	case f.Type == "boolean":
		good(true, false)
	case f.Type == "integer", f.Type == "number":
		low, high := int64(ptr.Deref(f.Minimum, -1)), int64(ptr.Deref(f.Maximum, 1<<31))
		present, _ := f.value.(int64)
		for _, value := range []int64{max(present+1, low, 2), max(present+2, low+1, 3), present - 1, low} {
			if value > 0 && low <= value && value <= high {
				good(value)
			}
		}
		other("zero", Edge, max(0, low))
		if f.Maximum != nil && (high <= 10 || notCounts.MatchString(f.name())) {
			other("limit", Edge, high)
		}
		if low < 0 {
			other("negative", Bad, int64(-1))
		}
	case f.Type == "string", f.XIntOrString:
		good(textsFor(f)...)
		other("empty", Edge, "")
		if f.Pattern == "" && f.Format == "" {
			other("limit", Edge, strings.Repeat("x", int(min(ptr.Deref(f.MaxLength, 300), 5000))))
			other("invalid", Bad, "Not a valid name!")
		}
	case f.AdditionalProperties != nil && f.AdditionalProperties.Schema != nil:
		for i, value := range samplesOf(field{schema: f.AdditionalProperties.Schema, path: append(slices.Clip(f.path), "value")}).good {
			good(map[string]any{fmt.Sprint(markOf(f.path), "k", i): value.value})
		}
	case len(f.Properties) > 0:
		good(least(f, 0), least(f, 1))
	}
	return s
}

// least returns an object with the required properties, each with its nth good value.
func least(f field, n int) map[string]any {
	fields := map[string]any{}
	f.value = nil
	for _, name := range f.Required {
		property := f.property(name)
		if property.Type == "array" && property.Items != nil && property.Items.Schema != nil {
			if good := samplesOf(property.item()).good; len(good) > 0 {
				fields[name] = []any{good[n%len(good)].value}
			}
		} else if s := samplesOf(property); property.Default == nil && len(s.good)+len(s.others) > 0 {
			values := slices.Concat(s.good, s.others)
			fields[name] = values[n%cmp.Or(len(s.good), 1)].value
		}
	}
	return fields
}

// forms are pairs of texts. A field gets the first whose hint matches its name or format and that its pattern
// allows, or else the first that its pattern allows.
var forms = []struct {
	hint  *regexp.Regexp
	texts [2]string
}{
	{regexp.MustCompile(`(?i)name$`), [2]string{"MARK", "MARKb"}},
	{regexp.MustCompile(`(?i)duration|timeout|interval|period|retention|deadline|delay|ttl`), [2]string{"30s", "45s"}},
	{regexp.MustCompile(`(?i)size|memory|storage|capacity`), [2]string{"2Gi", "3Gi"}},
	{regexp.MustCompile(`(?i)schedule|cron`), [2]string{"0 3 1 1 *", "0 4 1 1 *"}},
	{regexp.MustCompile(`(?i)path|prefix|dir$`), [2]string{"/MARK", "/MARKb"}},
	{regexp.MustCompile(`(?i)ur[il]|endpoint`), [2]string{"https://MARK.invalid", "https://MARKb.invalid"}},
	{regexp.MustCompile(`(?i)host|domain`), [2]string{"MARK.invalid", "MARKb.invalid"}},
	{regexp.MustCompile(`(?i)email`), [2]string{"MARK@example.com", "MARKb@example.com"}},
	{regexp.MustCompile(`(?i)date-time`), [2]string{"2099-01-01T00:00:00Z", "2099-01-02T00:00:00Z"}},
	{regexp.MustCompile(`(?i)zone`), [2]string{"Etc/UTC", "Europe/Paris"}},
	{regexp.MustCompile(`(?i)available|surge|percent`), [2]string{"25%", "50%"}},
	{regexp.MustCompile(`(?i)count|number`), [2]string{"2", "3"}},
}

func textsFor(f field) (texts []any) {
	// The API server compiles patterns with the same package, so each of a CRD that it has accepted compiles.
	pattern, err := regexp.Compile(f.Pattern)
	if err != nil {
		return nil
	}
	for _, form := range forms {
		first, second := strings.ReplaceAll(form.texts[0], "MARK", markOf(f.path)), strings.ReplaceAll(form.texts[1], "MARK", markOf(f.path))
		if !pattern.MatchString(first) {
			continue
		}
		if form.hint.MatchString(f.Format + " " + f.name()) {
			return []any{first, second}
		} else if texts == nil {
			texts = []any{first, second}
		}
	}
	return texts
}
