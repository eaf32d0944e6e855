package redisfailover

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
	"github.com/settle-k8s/settle/internal/controller/renderer"
)

// children are those that a pass reads before it writes any. Each is nil if it does not exist.
type children struct {
	set        *appsv1.StatefulSet
	deployment *appsv1.Deployment
	config     *corev1.ConfigMap
}

func readChildren(ctx context.Context, pass *settle.Pass, rf *v1.RedisFailover) (live children, err error) {
	if live.set, err = settle.Child[appsv1.StatefulSet](ctx, pass, "rfr-"+rf.Name); err != nil || live.set != nil && foreignSet(live.set) {
		return live, err
	}
	if live.deployment, err = settle.Child[appsv1.Deployment](ctx, pass, "rfs-"+rf.Name); err != nil {
		return live, err
	}
	live.config, err = settle.Child[corev1.ConfigMap](ctx, pass, "rfr-"+rf.Name)
	return live, err
}

// foreignSet reports whether another operator made the StatefulSet.
func foreignSet(set *appsv1.StatefulSet) bool {
	return set.Spec.Template.Labels[settle.ControllerLabel] != render.Controller
}

// applyChildren applies all but the Secret, each workload from the version of the renderer that restarts none of its pods needlessly.
func applyChildren(ctx context.Context, pass *settle.Pass, g *render.Group, live children, replicas int32, passwords render.Passwords) error {
	stored := renderer.Stored(g, render.Redis, live.set)
	if live.set == nil && g.Claim() != nil && g.RedisConfig.AppendsOnly() {
		// An object that is made again from a copy has the stamp of its former self, whose pods may start empty over a snapshot.
		stored = nil
	}
	set := g.StatefulSet(replicas, passwords, stored)
	if live.set != nil {
		set.Spec.VolumeClaimTemplates = live.set.Spec.VolumeClaimTemplates // They cannot change, so the claims themselves do.
	}
	all, workloads := append(g.Children(), set), map[string]client.Object{render.Redis: set}
	if g.Sentinels() > 0 {
		deployment := g.Deployment(renderer.Stored(g, render.Sentinel, live.deployment))
		all, workloads[render.Sentinel] = append(all, deployment), deployment
	}
	if err := pass.Apply(ctx, settle.Objects(all...)); err != nil {
		return err
	}
	if err := pass.PatchMetadata(ctx, func(_, annotations map[string]string) {
		for name, workload := range workloads {
			annotations[renderer.Annotation+"-"+name] = workload.GetAnnotations()[renderer.Annotation]
		}
	}); err != nil {
		return fmt.Errorf("recording the renderer's version on %s: %w", g.Name, err)
	}
	return nil
}
