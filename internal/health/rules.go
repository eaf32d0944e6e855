package health

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/settle-k8s/settle/internal/engine/ready"
)

//go:embed rules.yaml
var builtinRules []byte

// meaning is what a rule says of a condition. Later ones outweigh earlier ones.
type meaning int

const (
	meansNothing meaning = iota // No rule matches.
	meansFine
	meansWarning
	meansRunning
	meansUnknown
	meansProgressing
	meansFailed
	meansStalled
	meansDone
	meansPaused
)

var meanings = []string{"fine", "warning", "running", "unknown", "progressing", "failed", "stalled", "done", "paused"}

func (m *meaning) UnmarshalYAML(node *yaml.Node) error {
	if *m = meaning(slices.Index(meanings, node.Value) + 1); *m == 0 {
		return fmt.Errorf("line %d: means must be one of %s", node.Line, strings.Join(meanings, ", "))
	}
	return nil
}

// pattern matches a whole value as written, in lower case or in CamelCase. Ignoring case would find
// Stalled in Installed. The zero pattern matches everything.
type pattern struct{ re *regexp.Regexp }

func (p *pattern) UnmarshalYAML(node *yaml.Node) (err error) {
	if node.Kind != yaml.ScalarNode {
		return fmt.Errorf("line %d: expected a regular expression, such as A|B", node.Line)
	}
	if _, err = regexp.Compile(node.Value); err == nil {
		p.re, err = regexp.Compile("(?s)^(?:" + node.Value + ")$")
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

func (p pattern) matches(value string) bool {
	return p.re == nil || p.re.MatchString(value) || p.re.MatchString(strings.ToLower(value)) || p.re.MatchString(camelCase(value))
}

// camelCase turns not-ready and NOT_READY into NotReady.
func camelCase(value string) string {
	if value == strings.ToUpper(value) {
		value = strings.ToLower(value)
	}
	var b strings.Builder
	for _, word := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" -_./", r) }) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}

type rule struct {
	Kind, Type, Status, Reason, Severity, Message pattern
	// Phase makes this a rule for status.phase and its like, and not for conditions.
	Phase pattern
	// Unless disables the rule if a condition of such a type is true.
	Unless pattern
	Means  meaning
}

// Rules says what conditions and phases mean.
type Rules struct {
	rules []*rule
	// optionalStatus matches the kinds whose controllers may never write a status.
	optionalStatus []pattern

	mu   sync.Mutex
	memo map[signature][]*rule
}

// signature is the part of a condition that many objects share.
type signature struct{ kind, conditionType, status, reason, severity, phase string }

// LoadRules returns the rules in the files, ahead of the built-in ones.
func LoadRules(files ...string) (*Rules, error) {
	r := &Rules{memo: map[signature][]*rule{}}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("reading rules: %w", err)
		}
		if err := r.add(data); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return r, r.add(builtinRules)
}

var unknownKey = regexp.MustCompile(`field (\S+) not found in type .*`)

func (r *Rules) add(data []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	for {
		var file struct {
			Rules          []rule
			OptionalStatus []pattern `yaml:"optionalStatus"`
		}
		err := decoder.Decode(&file)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if typeErr := (*yaml.TypeError)(nil); errors.As(err, &typeErr) {
			problem := unknownKey.ReplaceAllString(typeErr.Errors[0], `unknown field "$1"`)
			return fmt.Errorf("%s: a file has a list named rules, each with means and any of kind, type, status, reason, severity, message, phase, unless; and may have a list of kinds named optionalStatus", problem)
		}
		if err != nil {
			return err
		}
		r.optionalStatus = append(r.optionalStatus, file.OptionalStatus...)
		for i, rule := range file.Rules {
			if rule.Means == 0 {
				return fmt.Errorf("rule %d lacks means: use one of %s", i+1, strings.Join(meanings, ", "))
			}
			r.rules = append(r.rules, &rule)
		}
	}
}

// meaningOf applies the first rule that matches. siblings are the conditions in the same list.
func (r *Rules) meaningOf(s signature, message string, siblings []ready.Condition) meaning {
	for _, rule := range r.candidates(s) {
		excused := rule.Unless.re != nil && slices.ContainsFunc(siblings, func(c ready.Condition) bool {
			return c.Status == "True" && rule.Unless.matches(c.Type)
		})
		if !excused && rule.Message.matches(message) {
			return rule.Means
		}
	}
	return meansNothing
}

func (r *Rules) statusIsOptional(kind string) bool {
	return slices.ContainsFunc(r.optionalStatus, func(p pattern) bool { return p.matches(kind) })
}

func (r *Rules) candidates(s signature) []*rule {
	r.mu.Lock()
	defer r.mu.Unlock()
	if found, ok := r.memo[s]; ok {
		return found
	}
	var found []*rule
	for _, rule := range r.rules {
		if (rule.Phase.re == nil) == (s.phase == "") && rule.Phase.matches(s.phase) && rule.Kind.matches(s.kind) &&
			rule.Status.matches(s.status) && rule.Type.matches(s.conditionType) && rule.Reason.matches(s.reason) && rule.Severity.matches(s.severity) {
			found = append(found, rule)
		}
	}
	if len(r.memo) > 10_000 { // Some operators put IDs in reasons, so the memo could grow without end.
		clear(r.memo)
	}
	r.memo[s] = found
	return found
}
