package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/settle-k8s/settle/internal/redistest"
)

const claim = `storage: {persistentVolumeClaim: {spec: {}}}, `

func TestSettingsThatLoseDataAreRefusedUnlessTheyAreInForce(t *testing.T) {
	const isNew = "-"
	for _, tc := range []struct{ running, spec, refusal, risk string }{
		{isNew, `customConfig: [replica-read-only no]`, "acknowledge writes", ""},
		{``, `customConfig: ['SLAVE-READ-ONLY "No"']`, "acknowledge writes", ""},
		{`customConfig: [replica-read-only no]`, `customConfig: [replica-read-only no, hz 5]`, "", "acknowledge writes"},
		{`customConfig: [replica-read-only no]`, `customConfig: [replica-read-only yes]`, "", ""},
		{isNew, `customConfig: [slave-ignore-maxmemory no]`, "evict", ""},
		{isNew, `customConfig: [repl-diskless-load flush-before-load]`, "drop its data", ""},
		{isNew, claim + `customConfig: [shutdown-on-sigterm now nosave]`, "last snapshot", ""},
		{isNew, claim + `customConfig: [shutdown-on-sigterm nosave, appendonly yes]`, "", ""},
		{isNew, claim + `customConfig: ['save ""']`, "", "save nothing"},
		{isNew, `customConfig: ['save ""', shutdown-on-sigterm nosave]`, "", ""},
		{isNew, claim + `customConfig: [dbfilename a.rdb, databases 1]`, "", ""},
		{claim, claim + `customConfig: [appenddirname a]`, `must stay "appendonlydir"`, ""},
		{claim + `customConfig: [dbfilename a.rdb]`, claim, `must stay "a.rdb"`, ""},
		{``, `customConfig: [dbfilename a.rdb, databases 20]`, "", ""},
		{`customConfig: [databases 20]`, ``, `must stay "20"`, ""},

		{isNew, `customCommandRenames: [{from: multi, to: m}]`, "MULTI in spec.redis.customCommandRenames is sent", ""},
		{isNew, `customCommandRenames: [{from: del}]`, "usual name", ""},
		{isNew, `customCommandRenames: [{from: eval, to: e}]`, "usual name", ""},
		{isNew, `customCommandRenames: [{from: eval}, {from: flushall, to: f}, {from: incr}]`, "", ""},
		{isNew, `customCommandRenames: [{from: config, to: "it's"}]`, "quote", ""},
		{``, `customCommandRenames: [{from: incr, to: i}]`, "running group", ""},
		{``, `customCommandRenames: [{from: flushall}]`, "running group", ""},
		{``, `customCommandRenames: [{from: JSON.SET, to: j}]`, "running group", ""},
		{``, `customCommandRenames: [{from: keys}, {from: config, to: c}]`, "", ""},
		{`customCommandRenames: [{from: flushall, to: f}]`, ``, "running group", ""},
		{`customCommandRenames: [{from: flushall}]`, ``, "", ""},
		{`customCommandRenames: [{from: multi, to: m}]`, `customCommandRenames: [{from: multi, to: m}, {from: keys}]`, "", "MULTI"},
		{`customCommandRenames: [{from: multi, to: m}]`, ``, "", ""},
	} {
		var running Running
		if tc.running != isNew {
			// The release accepted every line.
			before := parse(t, "redis: {"+tc.running+"}")
			g, _ := New(before, Running{})
			g.RedisConfig, _ = redisConfig(before.Spec.Redis.CustomConfig)
			running = ReadRunning(g.redisConfigMap(), g.StatefulSet(1, Passwords{}, nil))
		}
		g, err := New(parse(t, "redis: {"+tc.spec+"}"), running)
		risks := strings.Join(g.Risks, "; ")
		if (err == nil) != (tc.refusal == "") || !strings.Contains(fmt.Sprint(err), tc.refusal) || (risks == "") != (tc.risk == "") || !strings.Contains(risks, tc.risk) {
			t.Errorf("from {%s} to {%s}: got the error %v and the risks %q; want %q and %q", tc.running, tc.spec, err, risks, tc.refusal, tc.risk)
		}
		if err != nil && len(g.RedisConfig) > 1 {
			t.Errorf("with {%s}, the servers would be sent %v", tc.spec, g.RedisConfig)
		}
	}
}

func TestEveryWriteCommandOfRedisIsKnown(t *testing.T) {
	redistest.OnEachVersion(t, func(t *testing.T, program string) {
		c := redis.NewClient(&redis.Options{Addr: redistest.Serve(t, program, "")})
		defer c.Close()
		commands, err := c.Do(t.Context(), "ACL", "CAT", "write").StringSlice()
		if err != nil || len(commands) < 50 {
			t.Fatalf("got %q and %v", commands, err)
		}
		for _, command := range commands {
			if name, _, _ := strings.Cut(strings.ToUpper(command), "|"); !replicated(name) && name != "CLUSTER" {
				t.Errorf("%s could be renamed in a running group", name)
			}
		}
	})
}
