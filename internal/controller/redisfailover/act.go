package redisfailover

import (
	"context"
	"errors"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/resp"
)

// label points the Services at the master. The old one loses its label first, so that
// they never select two. With no master, only a pod that says it is a replica loses it.
func (s *session) label(ctx context.Context, master string) error {
	for i, pod := range s.pods.redis {
		if n := s.state.Nodes[i]; pod != nil && n.Name != master && (master != "" || n.Redis != nil && n.Follows != "") {
			if err := s.setRole(ctx, pod, render.RoleReplica); err != nil {
				return err
			}
		}
	}
	if master == "" {
		return nil
	}
	if master != s.group.Status.Master {
		s.events.Eventf(s.group.RedisFailover, s.pods.pod(master), corev1.EventTypeNormal, "NewMaster", "Heal", "%s is the master", master)
	}
	return s.setRole(ctx, s.pods.pod(master), render.RoleMaster)
}

// act takes the steps in order. A failure is a reason to look again soon, and not to back off.
func (s *session) act(ctx context.Context, steps []plan.Step) error {
	for _, step := range steps {
		if err := s.take(ctx, step); err != nil {
			log.FromContext(ctx).Info("A step failed", "step", step.Verb, "pod", step.Pod, "cause", err.Error())
			return settle.Waiting("StepFailed", "the step %s failed on %s, and will be planned again: the operator's log has the cause", step.Verb, step.Pod)
		}
		log.FromContext(ctx).Info("Took a step", "step", step.Verb, "pod", step.Pod, "address", step.Addr)
		s.events.Eventf(s.group.RedisFailover, s.pods.pod(step.Pod), corev1.EventTypeNormal, string(step.Verb), "Heal", "%s", step)
	}
	return nil
}

func (s *session) take(ctx context.Context, step plan.Step) error {
	switch server := s.servers[step.Pod]; step.Verb {
	case plan.Promote:
		return server.redis.Promote(ctx)
	case plan.Follow, plan.Detach:
		return server.redis.Follow(ctx, step.Addr, step.Hidden)
	case plan.Announce:
		return server.redis.Announce(ctx, step.Hidden, step.Reconnect)
	case plan.Prioritize:
		return server.redis.Prioritize(ctx, step.Priority)
	case plan.Unfence:
		return server.redis.Unfence(ctx, s.writeLimits())
	case plan.Replace:
		return s.deletePod(ctx, s.pods.pod(step.Pod))
	case plan.Reset:
		// After SENTINEL RESET it would know no replica to promote for up to ten seconds.
		ctx = context.WithoutCancel(ctx)
		if err := server.sentinel.Forget(ctx); err != nil {
			return err
		}
		fallthrough
	case plan.Monitor:
		s.configured.forget(s.pods.pod(step.Pod).UID, sentinelLogin, settings)
		password, _ := s.sentinelPassword()
		if err := s.configured.once(s.pods.pod(step.Pod).UID, sentinelLogin, server.runID+password, func() error {
			return server.sentinel.Monitor(ctx, step.Addr, max(1, s.group.SentinelConfig.Int(1, "quorum")), password)
		}); err != nil {
			return err
		}
		if err := s.configureSentinel(ctx, step.Pod); !resp.Refused(err) { // The next pass reports a refusal.
			return err
		}
		return nil
	case plan.Forget:
		return server.sentinel.Forget(ctx)
	case plan.FailOver:
		return server.sentinel.FailOver(ctx)
	case plan.HandOver:
		return s.handOver(ctx, server.sentinel, step.Addr)
	}
	return errors.New("no such step")
}

// handOver starts a failover that loses no acknowledged write. Sentinel alone would
// let the old master take writes for seconds after it has promoted a replica.
func (s *session) handOver(ctx context.Context, sentinel *resp.Sentinel, addr string) error {
	// An operator that is stopping finishes the handover.
	ctx = context.WithoutCancel(ctx)
	var master *resp.Redis
	var replicas []*resp.Redis
	for _, n := range s.state.Nodes {
		if n.Addr == addr {
			master = s.servers[n.Name].redis
		} else if n.Redis != nil && n.Follows == addr && n.Linked && !n.Surplus && !n.Terminating {
			replicas = append(replicas, s.servers[n.Name].redis)
		}
	}
	if err := s.lengthenDownAfter(ctx); err != nil {
		return err
	}
	if err := master.StepDown(ctx, replicas, s.writeLimits()); err != nil {
		return err
	}
	// After any other error a failover may be running, so the next plan decides.
	err := sentinel.FailOver(ctx)
	if resp.NoCandidate(err) {
		return errors.Join(err, master.Promote(ctx))
	}
	return err
}

// lengthenDownAfter has the Sentinels sit out the master's pause, and lets them finish the handover should the
// operator be killed. They get the value of the spec back once there is a master again.
func (s *session) lengthenDownAfter(ctx context.Context) error {
	if downAfter(s.group) >= safeDownAfter {
		return nil
	}
	for _, sentinel := range s.state.Sentinels {
		if sentinel.View != nil && sentinel.Master != "" {
			s.configured.forget(s.pods.pod(sentinel.Name).UID, settings)
			if err := s.servers[sentinel.Name].sentinel.Set(ctx, "down-after-milliseconds", strconv.Itoa(safeDownAfter)); err != nil {
				return err
			}
		}
	}
	return nil
}
