package redisfailover

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

// How soon the servers are read again if no pod changes and no Sentinel speaks.
const (
	afterSteps   = 200 * time.Millisecond
	whileWaiting = time.Second
	atRest       = 10 * time.Second
)

// healed is how a pass found and left the servers.
type healed struct {
	plan.Plan
	pods members
	// replicas is the size that the StatefulSet is to have now.
	replicas  int32
	simulated bool
	risks     []risk
	// problem is a Waiting or Stalled error, or nil if the servers are steady.
	problem error
}

func (c *controller) heal(ctx context.Context, pass *settle.Pass, g *render.Group, live children, passwords render.Passwords) (healed, error) {
	result, set := healed{replicas: g.Spec.Redis.Replicas}, live.set
	if set == nil {
		return result, nil
	}
	// The quorum is that of the Sentinels that were asked for, which a scale-up that is refused does not change.
	if d := live.deployment; d != nil && *d.Spec.Replicas > 0 {
		g = g.WithSentinels(*d.Spec.Replicas)
	}
	var err error
	if result.pods, err = c.members(ctx, g, set, live.deployment); err != nil {
		return result, err
	}
	if result.simulated = slices.ContainsFunc(result.pods.all(), simulated); result.simulated {
		return result, c.replaceSimulated(ctx, result.pods)
	}

	s := &session{controller: c, group: g, pods: result.pods, passwords: passwords}
	defer s.close()
	s.observe(ctx)
	for _, sentinel := range s.state.Sentinels {
		if sentinel.View != nil {
			c.listener.follow(client.ObjectKeyFromObject(g), s.pods.pod(sentinel.Name).UID, sentinel.Addr)
		}
	}
	result.Plan, result.risks = plan.Next(s.state), s.risks()
	if result.replicas = s.pods.wanted(g); !result.Shrink {
		result.replicas = max(result.replicas, *set.Spec.Replicas)
	}

	labelErr := s.label(ctx, result.Master)
	refused := s.configure(ctx, result.Plan)
	if refused != nil { // A new pod would read the line at start, and might not survive it.
		result.Steps = slices.DeleteFunc(result.Steps, func(step plan.Step) bool { return step.Verb == plan.Replace && s.servers[step.Pod] != nil })
	}
	failed := s.act(ctx, result.Steps)
	result.problem = cmp.Or(refused, failed, s.explain(result.Plan), labelErr)

	switch {
	case len(result.Steps) > 0 && failed == nil, result.Reason == plan.FailingOver:
		pass.RequeueAfter(afterSteps)
	case result.Reason != "" || labelErr != nil:
		pass.RequeueAfter(whileWaiting)
	default:
		pass.RequeueAfter(atRest)
	}
	return result, nil
}

// replaceSimulated rolls out a new template where there is no data to look after: on a simulated node, or on none.
func (c *controller) replaceSimulated(ctx context.Context, pods members) error {
	for _, pod := range pods.redis {
		if pods.outdated(pod) && (simulated(pod) || pod.Spec.NodeName == "") && pod.DeletionTimestamp == nil {
			if err := c.deletePod(ctx, pod); err != nil {
				return err
			}
		}
	}
	return nil
}
