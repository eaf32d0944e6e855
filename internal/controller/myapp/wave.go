package myapp

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// maxWave keeps the list of a wave well inside the limit on annotations.
const maxWave = 500

// member is an app in a wave. This is a stored format.
type member struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// WasReady says that the app must become ready again before the next wave.
	WasReady bool `json:"wasReady,omitempty"`
}

type health int

const (
	rolling  health = iota // nothing is known to be wrong
	ready                  // at its present generation
	troubled               // not ready for a reason, and may recover
	stalled
	paused
	refused  // it breaks a rule, so no settings reach it
	unjudged // its status is from a time when its class did not exist
)

// appState is what a wave needs to know of an app.
type appState struct {
	namespace, name string
	pin             string
	health          health
	message         string
}

func stateOf(app *v1.MyApp) appState {
	s := appState{namespace: app.Namespace, name: app.Name, pin: app.Status.ClassRevision}
	conditions := app.Status.Conditions
	switch c := meta.FindStatusCondition(conditions, settle.ConditionReady); {
	case meta.IsStatusConditionTrue(conditions, settle.ConditionPaused):
		s.health = paused
	case c == nil || app.Status.ObservedGeneration != app.Generation || c.Reason == settle.ReasonProgressing:
	case c.Status == metav1.ConditionTrue:
		s.health = ready
	case c.Reason == reasonClassNotFound:
		s.health = unjudged
	case c.Reason == reasonRuleBroken:
		s.health, s.message = refused, c.Message
	case meta.IsStatusConditionTrue(conditions, settle.ConditionStalled):
		s.health, s.message = stalled, c.Message
	default:
		s.health, s.message = troubled, c.Message
	}
	return s
}

type wavePlan struct {
	wave    []member   // empty when the change has spread
	failed  []appState // members that were ready and have stalled
	slow    []appState // the other apps that the next wave waits for, those in trouble first
	updated int
}

// plan decides which apps may move to target. The present wave stays until each
// of its apps is through, also when the target changes: so a revert goes to the
// broken apps first, and a second bad change gets no further than the first.
func plan(apps []appState, wave []member, target string, limit *intstr.IntOrString) wavePlan {
	slices.SortFunc(apps, func(a, b appState) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.namespace, b.namespace))
	})
	members := map[[2]string]member{}
	for _, m := range wave {
		members[[2]string{m.Namespace, m.Name}] = m
	}

	var p wavePlan
	var next []member
	var busy []appState
	for _, app := range apps {
		moved := app.pin == target
		if moved {
			p.updated++
		}
		m, inWave := members[[2]string{app.namespace, app.name}]
		switch {
		case app.health == paused:
		case inWave:
			p.wave = append(p.wave, m)
			switch {
			// An app that was not ready before is no verdict on the change.
			case moved && (app.health == ready || !m.WasReady && app.health != rolling && app.health != unjudged):
			case moved && m.WasReady && (app.health == stalled || app.health == refused):
				p.failed = append(p.failed, app)
			case moved && app.health == troubled:
				p.slow = append(p.slow, app)
			default:
				busy = append(busy, app)
			}
		case moved || app.pin == "": // With no pin it is new, and needs no turn.
		case app.health == unjudged:
			busy = append(busy, app)
		case app.health != refused: // Its turn would try nothing out, so it gets one when it keeps the rules.
			next = append(next, member{app.namespace, app.name, app.health == ready || app.health == rolling})
		}
	}
	if p.slow = append(p.slow, busy...); len(p.failed)+len(p.slow) == 0 {
		size, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(limit, new(intstr.FromString("10%"))), len(apps), false)
		p.wave = next[:min(len(next), max(size, 1), maxWave)]
	}
	return p
}
