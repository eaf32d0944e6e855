package render

import (
	stdcmp "cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/controller/renderer"
)

var update = flag.Bool("update", false, "rewrite the golden files of the newest version")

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

func parse(t *testing.T, spec string) *v1.RedisFailover {
	t.Helper()
	rf := &v1.RedisFailover{}
	must(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &rf.Spec))
	return rf
}

// NAME.golden has what the newest version renders from NAME.yaml. NAME.vN.golden is a copy from when version N was the
// newest, and is never rewritten: a workload of that version must still get the same template.
func TestGoldenFiles(t *testing.T) {
	passwords := Passwords{Current: "hunter2"}
	for _, name := range []string{"testdata/full", "testdata/sidecars"} {
		input, err := os.ReadFile(name + ".yaml")
		must(t, err)
		var rf v1.RedisFailover
		must(t, yaml.UnmarshalStrict(input, &rf))
		g, err := New(&rf, Running{})
		must(t, err)
		got, err := yaml.Marshal(append(g.Children(), g.Deployment(nil), g.StatefulSet(3, passwords, nil)))
		must(t, err)
		if *update {
			must(t, os.WriteFile(name+".golden", got, 0o644))
		}
		want, err := os.ReadFile(name + ".golden")
		must(t, err)
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}

		for version := range history.Newest() {
			stored, err := os.ReadFile(fmt.Sprintf("%s.v%d.golden", name, version))
			if version > 0 && errors.Is(err, fs.ErrNotExist) {
				continue // No release had this version.
			}
			must(t, err)
			var children []struct {
				Metadata struct{ Name string }
				Spec     struct{ Template *corev1.PodTemplateSpec }
			}
			must(t, yaml.Unmarshal(stored, &children))
			want, stamp := map[string]corev1.PodTemplateSpec{}, &renderer.Stamp{Version: version}
			for _, child := range children {
				if child.Spec.Template != nil {
					want[child.Metadata.Name] = *child.Spec.Template
				}
			}
			got := map[string]corev1.PodTemplateSpec{"rfr-db": g.StatefulSet(3, passwords, stamp).Spec.Template, "rfs-db": g.Deployment(stamp).Spec.Template}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("an upgrade would restart the pods of %s at version %d (-want +got):\n%s", name, version, diff)
			}
		}
	}
}

func TestNoContainerMustBeNonRootWithNoUserUnlessTheSpecSaysSo(t *testing.T) {
	for settings, want := range map[string]string{
		``:                                       "1000 1000 1000",
		`securityContext: {fsGroup: 5}`:          "1000 1000 image's",
		`securityContext: {}`:                    "1000 1000 image's",
		`securityContext: {runAsUser: 5}`:        "5 5 5",
		`securityContext: {runAsNonRoot: true}`:  "1000 1000 image's-if-not-root",
		`securityContext: {runAsNonRoot: false}`: "image's image's image's",
		`securityContext: {fsGroup: 5}, containerSecurityContext: {runAsUser: 7}`:                  "7 1000 image's",
		`securityContext: {fsGroup: 5}, containerSecurityContext: {readOnlyRootFilesystem: false}`: "1000 1000 image's",
		`securityContext: {fsGroup: 5}, containerSecurityContext: {runAsNonRoot: true}`:            "image's-if-not-root 1000 image's",
	} {
		pods := "{exporter: {enabled: true}, extraContainers: [{name: sidecar}], " + settings + "}"
		g, err := New(parse(t, "redis: "+pods+", sentinel: "+pods), Running{})
		must(t, err)
		for _, pod := range []corev1.PodSpec{g.StatefulSet(1, Passwords{}, nil).Spec.Template.Spec, g.Deployment(nil).Spec.Template.Spec} {
			user := func(c corev1.Container) string {
				if id := stdcmp.Or(c.SecurityContext.RunAsUser, pod.SecurityContext.RunAsUser); id != nil {
					return fmt.Sprint(*id)
				} else if *stdcmp.Or(c.SecurityContext.RunAsNonRoot, pod.SecurityContext.RunAsNonRoot, new(false)) {
					return "image's-if-not-root"
				}
				return "image's"
			}
			if got := user(pod.Containers[0]) + " " + user(pod.Containers[1]) + " " + user(pod.Containers[2]); got != want {
				t.Errorf("with {%s}, the users of %s, its exporter and a sidecar are %s; want %s", settings, pod.Containers[0].Name, got, want)
			}
			for _, c := range pod.InitContainers {
				if user(c) != user(pod.Containers[1]) {
					t.Errorf("with {%s}, %s has the user %s", settings, c.Name, user(c))
				}
			}
		}
	}
}

func TestEveryContainerOfARedisPodGetsTheVariablesAndANewPassword(t *testing.T) {
	g, err := New(parse(t, `redis: {initContainers: [{name: restore}], extraContainers: [{name: backup, env: [{name: REDIS_USER, value: mine}]}]}`), Running{})
	must(t, err)
	pod := g.StatefulSet(1, Passwords{}.Change("new", time.Now()), nil).Spec.Template
	for _, c := range append(pod.Spec.InitContainers, pod.Spec.Containers...) {
		got := map[string]string{}
		for _, v := range c.Env {
			got[v.Name] += v.Value
		}
		_, hasPassword := got["REDIS_PASSWORD"]
		if !hasPassword || got["REDIS_ADDR"] != "redis://127.0.0.1:6379" || got["REDIS_PORT"] != "6379" || (got["REDIS_USER"] == "mine") != (c.Name == "backup") || got["REDIS_USER"] == "" {
			t.Errorf("%s has %v", c.Name, got)
		}
	}
	if pod.Annotations[passwordAnnotation] == "" {
		t.Error("the sidecar would go on with the former password")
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
	g, _ := New(&v1.RedisFailover{}, Running{})
	now := time.Now()
	p := ReadPasswords(g.Secret(Passwords{Current: "a"}.Change("b", now).Change("c", now).Change("c", now.Add(time.Hour))))
	got := [][]string{p.Known(), g.Accepted(p, now), g.Accepted(p, now.Add(301*time.Second)), g.Accepted(Passwords{}.Change("a", now), now)}
	if diff := cmp.Diff([][]string{{"c", "b", "a"}, {"c", "b"}, {"c"}, {"a"}}, got); diff != "" {
		t.Error(diff)
	}
}
