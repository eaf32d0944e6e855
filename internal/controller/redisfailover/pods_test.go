package redisfailover

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/settle-k8s/settle/internal/controller/redisfailover/render"
)

// outdatedLoneRedis has one pod, which is not of its StatefulSet's template.
func outdatedLoneRedis(t *testing.T, spec string, config ...string) (*render.Group, members) {
	rf := failover(t, "db", spec)
	rf.Spec.Redis.CustomConfig = config
	g, err := render.New(rf, render.Running{})
	must(t, err)
	set := g.StatefulSet(1, render.Passwords{}, nil)
	set.Status = appsv1.StatefulSetStatus{UpdateRevision: "new"}
	return g, members{set: set, redis: []*corev1.Pod{{}}}
}

func TestALoneRedisGetsASecondPodUnlessItsDataIsOnAClaim(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		spec   string
		config []string
		want   int32
	}{
		{"redis: {replicas: 1}", nil, 2},
		{withClaim, nil, 1},
		{withClaim, []string{`save ""`}, 2},
		{withClaim, []string{`save ""`, "appendonly yes"}, 1},
	} {
		if g, m := outdatedLoneRedis(t, tc.spec, tc.config...); m.wanted(g) != tc.want {
			t.Errorf("{%s} with %q gets %d pods", tc.spec, tc.config, m.wanted(g))
		}
	}
}

func TestAnElectionWaitsForNoPodThatTheStatefulSetHasNotAskedFor(t *testing.T) {
	t.Parallel()
	g, m := outdatedLoneRedis(t, withClaim)
	g.Spec.Redis.Replicas, m.redis[0] = 2, nil
	if nodes := m.nodes(g); nodes[0].Blank || !nodes[1].Blank {
		t.Errorf("the nodes are %+v", nodes)
	}
}
