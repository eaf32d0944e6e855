package shake

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/shake/explore"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// trialRun plays the stages of a trial, or creates the objects of one stage fresh.
type trialRun struct {
	*run
	// trial is the zero value in a fresh run.
	trial explore.Trial
	// fresh has the runs with which each stage is compared. It is empty if there is no comparison.
	fresh []*oracle.Fresh
	// patient makes the run wait the whole patience for work that looks unfinished.
	patient bool

	additions []addition
	// matches says that the present phase has the expected state, and correcting that it follows one with trouble.
	matches, correcting bool
	// trouble is the first that a stage has had, fresh or after the edit.
	trouble oracle.Trouble
}

// addition is what another manager has added to a child.
type addition struct {
	mode  string
	child *unstructured.Unstructured
}

func (s *session) newTrialRun(c *cluster, name string, stages []explore.Stage, deletion bool, replays string) *trialRun {
	// The fault is in no phase, so the code for faults injects nothing.
	r := s.newRun(c, faults.Fault{Sort: exploring, Phase: -1}, replays)
	r.name, r.phases = name, []*scenario.Phase{s.phases[0]}
	for i, stage := range stages {
		r.phases = append(r.phases, &scenario.Phase{Title: fmt.Sprint("step ", i+1), Objects: stage})
	}
	if deletion {
		r.phases = append(r.phases, s.phases[slices.IndexFunc(s.phases, func(p *scenario.Phase) bool { return p.Deletes })])
	}
	return &trialRun{run: r}
}

// exploring is the sort of the fault of a trial's run.
const exploring = "explore"

// play ends with the run's injected flag unset if admission refuses a stage.
func (t *trialRun) play(ctx context.Context) error {
	t.injected.Store(true)
	for n, p := range t.phases {
		if err := t.beginPhase(ctx, n); err != nil {
			return err
		}
		if t.proxy.Note(p.Title); n == 2 && t.trial.Sort != "" {
			t.markInjected(t.trial.Describe())
		}
		refuses := t.trial.Sort == explore.Refusal && n == len(t.fresh)
		t.refusesChildren.Store(refuses)
		err := t.playPhase(ctx)
		if err == nil && refuses {
			err = t.liftRefusal(ctx)
		}
		if err == nil {
			err = t.waitForStage(ctx)
		}
		if err == nil && n == 1 && t.trial.Sort == explore.Neighbour {
			err = t.addNeighbours(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// waitForStage waits until the controller has done what it will do about a stage.
func (t *trialRun) waitForStage(ctx context.Context) error {
	ref := t.reference.Load()
	g := goal{quiet: min(4*t.Quiet, t.Patience), judge: func() (*oracle.Problem, error) { return t.judgeStage(ctx) }}
	if t.phase == 0 {
		g.quiet = t.Quiet
	} else if len(t.fresh) > 0 && !t.phases[t.phase].Deletes {
		g.quiet = min(2*t.Quiet, t.Patience)
	}
	g.finished = func(silent time.Duration) bool {
		if t.phase == 0 || t.matches {
			return true
		}
		// A run that ended while a pod starts would take a good spec for a bad one, with which nothing is compared.
		trouble := ref.Trouble(t.Seen[t.phase])
		unfinished := ref.Unfinished(t.Record) || trouble.Unready != ""
		// While a write is refused, the work is rightly unfinished.
		return silent >= min(4*t.Quiet, t.Patience) && (!unfinished || trouble.Refused != "" || !t.patient && silent >= t.shortPatience())
	}
	g.stuck = func() bool { return ref.Trouble(t.Seen[t.phase]) != oracle.Trouble{} }
	err := t.waitFor(ctx, g)
	if err != nil || t.phase == 0 || t.phases[t.phase].Deletes {
		return err
	}
	if p := ref.ReadyInTrouble(t.Record); p != nil {
		return p
	}
	trouble := ref.Trouble(t.Seen[t.phase])
	if !t.matches && len(t.fresh) > 0 {
		trouble = cmp.Or(trouble, ref.FreshTrouble(t.fresh[t.phase-1]), oracle.Trouble{Complaint: "a warning"})
	}
	t.trouble, t.correcting = cmp.Or(t.trouble, trouble), trouble != oracle.Trouble{}
	return nil
}

// judgeStage returns a wrong state that the controller may still repair, and as an error a problem that it cannot.
func (t *trialRun) judgeStage(ctx context.Context) (*oracle.Problem, error) {
	ref, seen := t.reference.Load(), t.Seen[t.phase]
	if log := t.output.recoveredPanic(); log != "" {
		return nil, &oracle.Problem{Verdict: oracle.Crashed, Differences: []oracle.Difference{{Object: "the controller", Got: "a panic that it recovers from"}}, Log: log}
	}
	for _, a := range t.additions {
		if p := lostAddition(seen.State, a.mode, a.child); p != nil {
			return nil, p
		}
	}
	if t.matches = false; len(t.fresh) == 0 || t.phase == 0 {
		return nil, nil
	}
	sofar := t.fresh[:min(t.phase, len(t.fresh))]
	if p := ref.LostData(t.Record, sofar); p != nil {
		return nil, p
	}
	fresh := sofar[len(sofar)-1]
	if ref.FreshTrouble(fresh) != (oracle.Trouble{}) {
		return nil, nil // After a bad edit the old children rightly stay, where a new object has none.
	}
	p := ref.Departure(t.Record, fresh)
	switch {
	case p == nil:
		// The garbage collector may yet take something, so a deletion is not over when it first looks right.
		t.matches = !seen.Phase.Deletes && ref.Trouble(seen) == oracle.Trouble{}
		return nil, nil
	case t.phase == 1:
		return nil, nil // Two runs of the same steps differ, which says nothing about edits.
	case t.correcting && !seen.Phase.Deletes:
		p.Verdict = oracle.NoRecovery
		return p, nil
	case ref.Trouble(seen).Complaint != "":
		return nil, nil
	}
	if warned, err := t.warned(ctx); warned || err != nil {
		return nil, err
	}
	return p, nil
}

// warned reports whether the controller has sent a warning about an object of the step since the phase began.
func (t *trialRun) warned(ctx context.Context) (bool, error) {
	seen := t.Seen[t.phase]
	for _, o := range seen.Phase.Objects {
		events, err := t.cluster.api.Typed.CoreV1().Events(o.GetNamespace()).List(ctx, metav1.ListOptions{
			FieldSelector: "type=Warning,involvedObject.kind=" + o.GetKind(),
		})
		if err != nil {
			return false, fmt.Errorf("listing the events: %w", err)
		}
		if slices.ContainsFunc(events.Items, func(e corev1.Event) bool {
			order, _ := resourceversion.CompareResourceVersion(e.ResourceVersion, seen.Before) // Both come from the API server.
			return order > 0
		}) {
			return true, nil
		}
	}
	return false, nil
}

// addNeighbours adds a label and a sidecar to each child that can have them. It keeps only those that last until the
// first edit, since the neighbour fault reports the others.
func (t *trialRun) addNeighbours(ctx context.Context) error {
	var added []addition
	for _, o := range t.Seen[t.phase].State {
		for _, mode := range []string{faults.Label, faults.Sidecar} {
			if t.Created[o.ID] == 0 || faults.Addition(mode, o.Raw) == nil {
				continue
			}
			applier := apply.Applier{Client: t.cluster.client, FieldManager: neighbourManager + "-" + mode}
			if applier.Apply(ctx, faults.Addition(mode, o.Raw)) == nil { // A webhook may guard the children.
				added = append(added, addition{mode, o.Raw})
			}
		}
	}
	t.proxy.Note("another manager adds labels and sidecars")
	err := t.waitForStage(ctx)
	t.additions = slices.DeleteFunc(added, func(a addition) bool { return lostAddition(t.Seen[t.phase].State, a.mode, a.child) != nil })
	return err
}

// refusesChild reports whether a trial refuses this write.
func (r *run) refusesChild(write proxy.Request) bool {
	if !r.refusesChildren.Load() || write.Subresource != "" || strings.HasPrefix(write.Verb, "delete") {
		return false
	}
	for _, o := range r.phases[len(r.phases)-1].Objects {
		if scenario.IDOf(o.Unstructured) == r.cluster.idOf(write) {
			return false
		}
	}
	r.mu.Lock()
	r.tries[write.Target()+write.Name]++
	tries := r.tries[write.Target()+write.Name]
	r.mu.Unlock()
	return r.stillRefuses(http.StatusUnprocessableEntity, tries)
}

// liftRefusal waits until the controller has reported on the refusal, checks what it says, and ends the refusal.
func (t *trialRun) liftRefusal(ctx context.Context) error {
	defer t.endFault()
	if err := cmp.Or(t.waitForSilence(ctx), t.recordState(ctx)); err != nil {
		return err
	}
	if p := t.reference.Load().ReadyInTrouble(t.Record); p != nil {
		return p
	}
	t.proxy.Note("the refusal ends")
	t.correcting = true
	return nil
}
