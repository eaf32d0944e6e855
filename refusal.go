package settle

import (
	"fmt"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// minRefusalDelay is the least time before a refused write is tried again. Most refusals last until someone acts.
const minRefusalDelay = time.Second

// explainApply turns the failure of an apply into a stall if the API server objects to the content.
func (p *Pass) explainApply(key objectKey, err error) error {
	switch {
	case err == nil, outcomeOf(err) != nil:
		return err
	case ssa.Invalid(err):
		return p.refuse(reasonInvalidChild, "the API server refuses %s: %s", key, ssa.Describe(err))
	}
	return fmt.Errorf("applying %s: %w", key, err)
}

// explainPlan turns a plan that refuses into a stall.
func (p *Pass) explainPlan(key objectKey, plan ssa.Plan) error {
	if len(plan.Immutable) > 0 {
		return p.refuse(reasonImmutableField, "%s of %s cannot change: undo the change, or delete the %s to have it made again (%s)",
			strings.Join(plan.Immutable, ", "), key, key.kind.gvk.Kind, ssa.Describe(plan.Refusal))
	}
	return p.refuse(reasonInvalidChild, "the API server refuses %s: %s", key, ssa.Describe(plan.Refusal))
}

// refuse returns a stall for a refusal from the API server, and has the pass run again with
// back-off. The cause may be a node port that is taken or a policy, and no watch reports its end.
func (p *Pass) refuse(reason, format string, args ...any) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refused = true
	return Stalled(reason, format, args...)
}

// refusalDelay returns the time until the next try after this pass, or zero if nothing was refused.
// It doubles with each refused pass, and starts again with a new generation.
func (p *Pass) refusalDelay() time.Duration {
	m := p.memory
	switch {
	case !p.refused:
		m.refusalDelay = 0
	case m.refusalDelay == 0 || m.refusedGeneration != p.generation:
		m.refusalDelay = min(max(p.minBackoff, minRefusalDelay), p.maxBackoff)
	default:
		m.refusalDelay = min(2*m.refusalDelay, p.maxBackoff)
	}
	m.refusedGeneration = p.generation
	return m.refusalDelay
}

// withoutName words an error about an object with a generated name by its prefix.
func withoutName(err error, obj client.Object) error {
	if obj.GetGenerateName() == "" {
		return err
	}
	return reworded{err, strings.ReplaceAll(err.Error(), obj.GetName(), obj.GetGenerateName())}
}

type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
