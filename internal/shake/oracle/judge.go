package oracle

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Allowance is what even a correct controller may do under a fault.
type Allowance struct {
	// Missing allows that objects were never created, since the controller was down until the deletion.
	Missing bool
	// Miscount allows too many objects with generated names for a time. A controller that restarts onto a
	// stale cache cannot know what it has created already, so it only has to recover.
	Miscount bool
	// Counters allows other numbers of generations and revisions, since the fault adds or skips a change.
	Counters bool
	// Restarts allows that pods, their workloads and what the pods own are deleted and created again. That is how
	// a controller repairs a group of pods of which someone has changed or deleted a part.
	Restarts bool
	// History allows other revisions, Jobs, claims and times of events, since those of a step that was not seen were never made.
	History bool
	// OtherRelease allows any values and names, since another release of the controller made the objects. There
	// must still not be more of them.
	OtherRelease bool
}

// historyKinds are those whose objects are meant to outlast the spec that caused them.
var historyKinds = []string{"controllerrevision.apps", "job.batch", "persistentvolumeclaim"}

// Judge compares the current phase of a run with the reference. A permanent problem is an event that has
// happened. A current one is a state that the controller may still repair.
func (ref *Reference) Judge(r *Record, allow Allowance) (permanent, current *Problem) {
	stateOf := func(r *Record, phase int) State {
		return slices.DeleteFunc(slices.Clone(r.Seen[phase].State), func(o Object) bool { return allow.History && slices.Contains(historyKinds, o.ID.Kind) })
	}
	var wants []State
	for _, other := range ref.Runs {
		wants = append(wants, stateOf(other, r.phase()))
	}
	got, deletes := stateOf(r, r.phase()), r.Seen[r.phase()].Phase.Deletes
	switch {
	case allow.Missing, allow.OtherRelease && deletes:
		// The controller may never have created what outlasts the deletion, so only extra objects are a problem.
		return nil, surplus(ref.Key, wants, got)
	case allow.OtherRelease:
		anyNames := func(id scenario.ID) scenario.ID { id.Name = anyName; return id }
		if p := compare(anyNames, wants, got, false, func(scenario.ID, Difference) bool { return true }); p != nil && p.Verdict != Missing {
			current = p
		}
		return ref.regenerated(r), current
	}
	keyOf := func(id scenario.ID) scenario.ID {
		if kind, _, _ := strings.Cut(id.Kind, "."); allow.Counters && strings.HasSuffix(kind, "revision") {
			id.Name = anyName // The name may hold the number.
		}
		return ref.Key(id)
	}
	before := grouped(keyOf, r.Seen[max(0, r.phase()-1)].State)
	wanted, present := grouped(keyOf, wants[0]), grouped(keyOf, got)
	excused := func(key scenario.ID, d Difference) bool {
		return sameWords(d) || falseOrAbsent(d, wanted[key], present[key]) ||
			allow.Counters && otherCount(d) || allow.History && neverHappened(d) || otherHash(d) && d.Got != before[key].value(d.Field)
	}
	return cmp.Or(ref.history(r, allow), ref.regenerated(r)), compare(keyOf, wants, got, deletes, excused)
}

// sameWords reports whether two strings list the same things in another order.
func sameWords(d Difference) bool {
	words := func(text string) []string {
		text, _ = strconv.Unquote(text)
		return slices.Sorted(strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;[]{}", r) }))
	}
	got := words(d.Got)
	return len(got) > 1 && slices.Equal(got, words(d.Want))
}

var conditionFields = regexp.MustCompile(`^status\.conditions\[([^]]+)\]`)

// falseOrAbsent reports whether a condition is False in one run and absent in the other. Such a condition, as
// Progressing, tells only whether the controller happened to see a state that has passed. Ready is never like that.
func falseOrAbsent(d Difference, want, got group) bool {
	match := conditionFields.FindStringSubmatch(d.Field)
	return match != nil && match[1] != "Ready" && want.value(match[0]+".status")+got.value(match[0]+".status") == `"False"`
}

var (
	counterFields = regexp.MustCompile(`(?i)(generation|revision)[^./]*$`)
	counts        = regexp.MustCompile(`^"?\d+"?$`)
	countsInText  = regexp.MustCompile(`(?i)(generation|revision) \d+`)
	hashFields    = regexp.MustCompile(`(?i)hash|checksum|digest|sha\d|fingerprint|revision`)
	hashes        = regexp.MustCompile(`[\w+/=]{8,}`)
)

func otherCount(d Difference) bool {
	return counterFields.MatchString(d.Field) && counts.MatchString(d.Want) && counts.MatchString(d.Got) ||
		countsInText.ReplaceAllString(d.Want, "$1") == countsInText.ReplaceAllString(d.Got, "$1")
}

// neverHappened reports whether the time of an event, such as a restart, is missing.
func neverHappened(d Difference) bool {
	return strings.Trim(d.Want, `"`) == "(time)" && d.Got == "nothing"
}

// otherHash reports whether two values differ only in a hash. A hash often covers a generation or an annotation,
// which a fault changes. If what it covers is wrong, that shows by itself, unless the hash was never updated.
func otherHash(d Difference) bool {
	blank := func(text string) string {
		return hashes.ReplaceAllStringFunc(text, func(word string) string {
			if strings.ContainsFunc(word, unicode.IsDigit) {
				return "(hash)"
			}
			return word
		})
	}
	return hashFields.MatchString(d.Field) && blank(d.Want) == blank(d.Got)
}

// FalseReady finds an object that says that it is ready for its present generation, while a child of it is
// missing or is not what the current phase asks for.
func (ref *Reference) FalseReady(r *Record) *Problem {
	_, p := ref.Judge(r, Allowance{})
	if p == nil {
		return nil
	}
	for _, d := range p.Differences {
		if strings.HasPrefix(d.Field, "status.") || strings.HasPrefix(d.Field, "metadata.") {
			continue
		}
		for _, child := range ref.Runs[0].Seen[r.phase()].State {
			if ref.Key(child.ID).String() != d.Object {
				continue
			}
			if parent, found := r.Seen[r.phase()].State.parentOf(child); found && saysReady(parent.Raw) {
				return &Problem{Verdict: FalseReady, Differences: []Difference{{
					Kind: parent.ID.Kind, Object: parent.ID.String(), Got: fmt.Sprint("Ready for generation ", parent.Raw.GetGeneration()), Want: "not Ready",
				}, d}}
			}
		}
	}
	return nil
}

// saysReady reports whether the Ready condition is true, and is known to be about the present generation.
func saysReady(obj *unstructured.Unstructured) bool {
	observed, _ := ready.ObservedGeneration(obj)
	return slices.ContainsFunc(ready.Items(obj.Object, "status", "conditions"), func(fields map[string]any) bool {
		c := ready.ParseCondition(fields)
		return c.Type == "Ready" && c.Status == "True" && cmp.Or(c.ObservedGeneration, observed, 1) == obj.GetGeneration()
	})
}
