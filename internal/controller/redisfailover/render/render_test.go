package render

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A change to a pod template in the golden file restarts users' pods on upgrade.
func TestGoldenFile(t *testing.T) {
	input, err := os.ReadFile("testdata/full.yaml")
	must(t, err)
	var rf v1.RedisFailover
	must(t, yaml.UnmarshalStrict(input, &rf))
	g, err := New(&rf)
	must(t, err)
	got, err := yaml.Marshal(append(g.Children(), g.StatefulSet(3, Passwords{Current: "hunter2"})))
	must(t, err)
	if *update {
		must(t, os.WriteFile("testdata/full.golden", got, 0o644))
	}
	want, err := os.ReadFile("testdata/full.golden")
	must(t, err)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnyTextStaysOneArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := Line{"name", rapid.SliceOfN(rapid.OneOf(rapid.String(), rapid.StringMatching(`["'\\ \nx4]*`)), 1, 3).Draw(t, "args")}
		back, err := parseLine(line.String())
		if err != nil || !slices.Equal(back.Args, line.Args) || strings.ContainsAny(line.String(), "\r\n") {
			t.Fatalf("%s reads as %q: %v", line, back.Args, err)
		}
	})
}

func TestBadLinesAreRefusedByNumberAndLeftOut(t *testing.T) {
	for line, want := range map[string]string{
		`"PORT" 1`: "spec.redis.port", `user "default" nopass`: "spec.auth", `"requirepass" hunter2`: "spec.auth", "rename-command a b": "customCommandRenames",
		`hz "5`: "quote", "hz": "a name and a value", "replica-priority 0": "1 or more", "save 1": "pairs", `"hz\nport" 1`: "a name and a value",
	} {
		config, err := redisConfig([]string{"hz 5", line})
		if text := fmt.Sprint(err); !strings.Contains(text, "customConfig[1]") || !strings.Contains(text, want) || strings.Contains(text, "hunter2") || len(config) != 2 {
			t.Errorf("%s gives %v and %v", line, config, err)
		}
	}
}

func TestTheFormerPasswordIsTakenForAWhileAndKnownForLonger(t *testing.T) {
	g, _ := New(&v1.RedisFailover{})
	now := time.Now()
	p := ReadPasswords(g.Secret(Passwords{Current: "a"}.Change("b", now).Change("c", now).Change("c", now.Add(time.Hour))))
	got := [][]string{p.Known(), g.Accepted(p, now), g.Accepted(p, now.Add(301*time.Second)), g.Accepted(Passwords{}.Change("a", now), now)}
	if diff := cmp.Diff([][]string{{"c", "b", "a"}, {"c", "b"}, {"c"}, {"a"}}, got); diff != "" {
		t.Error(diff)
	}
}
