package oracle

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Trouble is what is wrong at the end of a phase, and never was in the reference. Its fields are empty if all is well.
type Trouble struct {
	// Refused is the resource, and the invalid field, of a write that the API server has refused, and not accepted since.
	Refused string
	// Complaint is a condition in which the controller says that something is wrong or unfinished.
	Complaint string
	// Unready is the kind of a child that is not ready.
	Unready string
}

func (t Trouble) String() string { return cmp.Or(t.Refused, t.Complaint, t.Unready) }

// Trouble looks at a phase of a run with other specs than those of the reference.
func (ref *Reference) Trouble(seen Observation) Trouble {
	unusual := func(signs func(Observation) []string) string {
		found := signs(seen)
		for _, r := range ref.Runs {
			for _, usual := range r.Seen {
				known := signs(usual)
				found = slices.DeleteFunc(found, func(sign string) bool { return slices.Contains(known, sign) })
			}
		}
		return cmp.Or(found...)
	}
	return Trouble{Refused: unusual(Observation.refusedPlaces), Complaint: unusual(Observation.complaints), Unready: unusual(Observation.unreadyKinds)}
}

// FreshTrouble returns the first that any of the runs has had. One run may have ended just before its trouble began.
func (ref *Reference) FreshTrouble(f *Fresh) (first Trouble) {
	for _, r := range f.Runs {
		first = cmp.Or(first, ref.Trouble(r.Seen[created]))
	}
	return first
}

// refusals returns the writes that the API server has refused, and has not accepted since.
func (o Observation) refusals() (refused []proxy.Request) {
	for _, write := range o.Writes {
		// A create that is refused has no name in the trace.
		refused = slices.DeleteFunc(refused, func(earlier proxy.Request) bool {
			return earlier.Target() == write.Target() && (earlier.Name == write.Name || earlier.Name == "")
		})
		if isRefused(write) {
			refused = append(refused, write)
		}
	}
	return refused
}

func isRefused(write proxy.Request) bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}, write.Code)
}

var invalidField = regexp.MustCompile(`is invalid: \[?([\w.]+)|$`)

func placeOf(refused proxy.Request) string {
	field := invalidField.FindStringSubmatch(indexes.ReplaceAllString(refused.Message, ""))[1]
	return strings.TrimSpace(refused.Target() + " " + field)
}

func (o Observation) refusedPlaces() (places []string) {
	for _, write := range o.refusals() {
		places = append(places, placeOf(write))
	}
	return places
}

// FirstRefusal returns the resource and the invalid field of the first write that is refused in this run and never in
// the reference. Unlike Trouble, it also counts a write that the controller has followed with an accepted one.
func (ref *Reference) FirstRefusal(r *Record) string {
	places := r.everRefused()
	for _, usual := range ref.Runs {
		known := usual.everRefused()
		places = slices.DeleteFunc(places, func(place string) bool { return slices.Contains(known, place) })
	}
	return cmp.Or(places...)
}

func (r *Record) everRefused() (places []string) {
	for _, seen := range r.Seen {
		for _, write := range seen.Writes {
			if isRefused(write) {
				places = append(places, placeOf(write))
			}
		}
	}
	return places
}

// negative matches the conditions and phases that are bad news.
var negative = regexp.MustCompile(`(?i)stall|degrad|fail|error|invalid|block|defer|pending|progressing|reconciling|paus|suspend|risk|unsupported|unhealthy`)

// declines matches the reasons with which a condition that is good news says that a part of the spec is not acted on.
var declines = regexp.MustCompile(`(?i)unmanaged|ignored|unsupported`)

func (o Observation) complaints() (complaints []string) {
	for _, obj := range o.State {
		if obj.Raw == nil || obj.foreignStatus {
			continue
		}
		for _, fields := range ready.Items(obj.Raw.Object, "status", "conditions") {
			if c := ready.ParseCondition(fields); negative.MatchString(c.Type) == (c.Status == "True") || declines.MatchString(c.Reason) {
				complaints = append(complaints, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason))
			}
		}
		if phase := ready.Text(obj.Raw.Object, "status", "phase") + ready.Text(obj.Raw.Object, "status", "state"); negative.MatchString(phase) {
			complaints = append(complaints, phase)
		}
	}
	return complaints
}

func (o Observation) unreadyKinds() (kinds []string) {
	for _, obj := range o.State {
		if obj.foreignStatus && ready.Of(obj.Raw, ready.Kind{Builtin: true}).State != ready.Ready {
			kinds = append(kinds, obj.ID.Kind)
		}
	}
	return kinds
}

// inStep reports whether the user has written this object in the phase.
func (o Observation) inStep(id scenario.ID) bool {
	for _, object := range o.Phase.Objects {
		if scenario.IDOf(object.Unstructured) == id {
			return true
		}
	}
	return false
}

// ReadyInTrouble finds an object that says that it is ready for its present generation, while a write that its edit
// has caused is refused, or a child of it has failed.
func (ref *Reference) ReadyInTrouble(r *Record) *Problem {
	seen := r.Seen[r.phase()]
	problem := func(parent Object, cause Difference) *Problem {
		return &Problem{Verdict: FalseReady, Differences: []Difference{{
			Kind: parent.ID.Kind, Object: parent.ID.String(), Got: fmt.Sprint("Ready for generation ", parent.Raw.GetGeneration()), Want: "not Ready",
		}, cause}}
	}
	for _, child := range seen.State {
		if parent, found := seen.State.parentOf(child); found && child.foreignStatus && saysReady(parent.Raw) {
			if v := ready.Of(child.Raw, ready.Kind{Builtin: true}); v.State == ready.Failed {
				return problem(parent, Difference{Object: child.ID.String(), Got: "failed: " + v.Message})
			}
		}
	}
	// The trace does not say for which object a write is. So all that report on themselves must say Ready.
	reporting := slices.DeleteFunc(slices.Clone(seen.State), func(o Object) bool {
		return o.foreignStatus || o.fields["status.conditions[Ready].status"] == ""
	})
	place := ref.Trouble(seen).Refused
	if place == "" || len(reporting) == 0 || slices.ContainsFunc(reporting, func(o Object) bool { return !saysReady(o.Raw) }) {
		return nil
	}
	// A retry for the former spec can arrive after its correction, which may then need no write of that child.
	if slices.Contains(r.Seen[r.phase()-1].refusedPlaces(), place) && !slices.Contains(seen.sinceLastStatus().refusedPlaces(), place) {
		return nil
	}
	write := seen.refusals()[slices.Index(seen.refusedPlaces(), place)]
	return problem(reporting[0], Difference{Object: write.Target(), Got: write.String()})
}

// sinceLastStatus leaves out the writes up to the last one of a status.
func (o Observation) sinceLastStatus() Observation {
	for i, write := range slices.Backward(o.Writes) {
		if write.Subresource == "status" {
			o.Writes = o.Writes[i+1:]
			break
		}
	}
	return o
}
