package redisfailover

import (
	"cmp"
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/plan"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/resp"
)

const (
	conditionAvailable = "Available"

	reasonSimulated  = "Simulated"
	messageSimulated = "the pods are on simulated nodes, so no Redis runs"
)

func (h healed) record(pass *settle.Pass, rf *v1.RedisFailover) {
	rf.Status.Master = cmp.Or(h.Master, rf.Status.Master)
	rf.Status.ReadyRedis, rf.Status.ReadySentinels = new(int32(h.InSync)), new(int32(h.Agreed))
	switch {
	case h.Master != "":
		pass.SetCondition(conditionAvailable, metav1.ConditionTrue, "HasMaster", h.Master+" is the master")
	case h.simulated:
		pass.SetCondition(conditionAvailable, metav1.ConditionFalse, reasonSimulated, messageSimulated)
	case rf.Spec.BootstrapNode != nil:
		rf.Status.Master = ""
		pass.SetCondition(conditionAvailable, metav1.ConditionFalse, "Bootstrapping", "every Redis follows spec.bootstrapNode, and takes no writes")
	default:
		pass.SetCondition(conditionAvailable, metav1.ConditionFalse, cmp.Or(h.Reason, plan.NoMaster), cmp.Or(h.Message, "there are no pods yet"))
	}
}

// explain turns the plan's reason into an error, with the first cause that a pod gives.
func (s *session) explain(p plan.Plan) error {
	switch p.Reason {
	case "":
		return nil
	case plan.SplitBrain:
		return settle.Stalled(p.Reason, "%s", p.Message)
	}
	for _, pod := range s.pods.all() {
		cause := trouble(pod)
		if server := s.servers[pod.Name]; server != nil && resp.Refused(server.err) {
			cause = server.err.Error()
		} else if server != nil && server.err != nil {
			cause = "it runs but does not answer the operator"
		}
		if cause != "" {
			return settle.Waiting(p.Reason, "%s (%s: %s)", p.Message, pod.Name, cause)
		}
	}
	return settle.Waiting(p.Reason, "%s", p.Message)
}

// trouble says what keeps a pod from running, unless it only needs more time.
func trouble(pod *corev1.Pod) string {
	for _, t := range settle.PodTroubles(pod) {
		switch t.Cause {
		case settle.PodUnscheduled:
			return t.Reason
		case settle.ContainerCannotStart:
			return fmt.Sprintf("%s in container %s", t.Reason, t.Container.Name)
		}
	}
	return ""
}

// awaitPods returns nil once the Services lead to pods of the StatefulSet as it has just been applied.
func awaitPods(ctx context.Context, pass *settle.Pass, g *render.Group, observed *appsv1.StatefulSet, h healed) error {
	set, err := settle.Child[appsv1.StatefulSet](ctx, pass, g.RedisName())
	if err != nil {
		return err
	}
	if set == nil || observed == nil || observed.Status.ObservedGeneration != set.Generation || len(h.pods.redis) != int(h.replicas) {
		return settle.Waiting(settle.ReasonProgressing, "waiting for StatefulSet %s", g.RedisName())
	}
	for i, pod := range h.pods.redis {
		if pod == nil || h.pods.outdated(pod) {
			return settle.Waiting(settle.ReasonProgressing, "waiting for pod %s-%d to be made", set.Name, i)
		}
	}
	for _, pod := range h.pods.all() {
		if !hasCondition(pod, corev1.PodReady) {
			return settle.Waiting(settle.ReasonProgressing, "waiting for pod %s: %s", pod.Name, cmp.Or(trouble(pod), "it is not ready"))
		}
	}
	if h.simulated {
		return awaitSimulatedChildren(ctx, pass, g, set)
	}
	return nil
}

// awaitSimulatedChildren does what the library's summary of the children would, since Simulated takes its place.
func awaitSimulatedChildren(ctx context.Context, pass *settle.Pass, g *render.Group, set *appsv1.StatefulSet) error {
	d, err := settle.Child[appsv1.Deployment](ctx, pass, g.SentinelName())
	if err := cmp.Or(err, pass.Ready(ctx, settle.Object(set))); err != nil {
		return err
	}
	// A Deployment that has yet to be pruned, or that has passed its deadline, is waited for too.
	if d != nil && (g.Sentinels() == 0 || pass.Ready(ctx, settle.Object(d)) != nil) {
		return settle.Waiting(settle.ReasonProgressing, "waiting for Deployment %s", d.Name)
	}
	return settle.Waiting(reasonSimulated, messageSimulated)
}
