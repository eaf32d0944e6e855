package status

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTheVerdictOfAnError(t *testing.T) {
	waiting, stalled, transient := Waiting("Soon", "wait"), Stalled("Broken", "act"), errors.New("try again")
	for name, c := range map[string]struct {
		err           error
		state, reason string
	}{
		"none":                  {nil, StateReady, ReasonSucceeded},
		"wrapped":               {fmt.Errorf("more: %w", waiting), StateWaiting, "Soon"},
		"waiting and stalled":   {errors.Join(waiting, stalled), StateStalled, "Broken"},
		"stalled and transient": {errors.Join(stalled, transient), StateFailing, ReasonError},
		"a panic":               {Guard(logr.Discard(), func() error { panic("secret") }), StateFailing, ReasonPanic},
	} {
		if got := VerdictOf(c.err); got.State != c.state || got.Reason != c.reason || strings.Contains(got.Message, "secret") {
			t.Errorf("%s: got %+v, want %s and %s", name, got, c.state, c.reason)
		}
	}
}

func TestMergingConditions(t *testing.T) {
	condition := func(conditionType, reason, message string) metav1.Condition {
		return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message, ObservedGeneration: 1}
	}
	stored := []metav1.Condition{condition(ConditionReconciling, ReasonError, "port 4001"), condition("Ours", "A", "ours"), condition("Theirs", "B", "theirs")}
	for name, c := range map[string]struct {
		fresh metav1.Condition
		want  string
	}{
		"another type":                 {condition(ConditionReady, "Done", "two\nlines"), "B theirs, Done two lines"},
		"the same error, another port": {condition(ConditionReconciling, ReasonError, "port 4002"), "Error port 4001, B theirs"},
		"a reason that is not valid":   {condition("Ours", "not valid", "new"), "Unspecified new, B theirs"},
	} {
		var got []string
		for _, merged := range mergeConditions(stored, []string{"Ours"}, []metav1.Condition{c.fresh}, 1) {
			got = append(got, merged.Reason+" "+merged.Message)
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestAStatusPatchHasTheChangesAndTheVersion(t *testing.T) {
	type status struct {
		Conditions         []metav1.Condition `json:"conditions,omitempty"`
		ObservedGeneration int64              `json:"observedGeneration"`
		Count              int                `json:"count"`
		Note               string             `json:"note,omitempty"`
	}
	type parent struct {
		metav1.PartialObjectMetadata
		Status status
	}
	fields, err := FindFields(&parent{})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		before, after status
		want          string
	}{
		"the first has its zeros": {status{}, status{ObservedGeneration: 1}, `{"observedGeneration":1,"count":0}`},
		"a change":                {status{ObservedGeneration: 1}, status{ObservedGeneration: 1, Count: 2}, `{"count":2}`},
		"a removal":               {status{Count: 2, Note: "old"}, status{Count: 2}, `{"note":null}`},
	} {
		before := &parent{Status: c.before}
		before.ResourceVersion = "7"
		patch, err := fields.Patch(before, &parent{Status: c.after})
		if want := `{"metadata":{"resourceVersion":"7"},"status":` + c.want + "}"; string(patch) != want || err != nil {
			t.Errorf("%s: got %s and %v, want %s", name, patch, err, want)
		}
	}
}
