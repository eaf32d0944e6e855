package kustomize

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAFaultyKustomizationIsExplainedWithoutItsSecrets(t *testing.T) {
	t.Parallel()
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: hunter2}\n"
	for name, c := range map[string]struct{ kustomization, file, want string }{
		"no kustomization":   {"", secret, "give plain manifests to -f"},
		"missing file":       {"resources: [absent.yaml]", "", `absent\.yaml: no such file`},
		"misspelt field":     {"resourcs: [a.yaml]", "", `unknown field "resourcs"`},
		"file outside":       {"resources: [../outside.yaml]", "", "is not in or below"},
		"Helm":               {"helmCharts: [{name: c}]", "", "pipe `kustomize build --enable-helm`"},
		"plugin":             {"generators: [a.yaml]", "apiVersion: example.com/v1\nkind: Vault\nmetadata: {name: v}\ntoken: hunter2", "uses a plugin"},
		"literal":            {"secretGenerator: [{name: s, literals: [a=hunter2, hunter3]}]", "", "KEY=VALUE"},
		"repeated literal":   {"secretGenerator: [{name: s, literals: [a=hunter2, a=hunter3]}]", "", "repeats the key"},
		"env file":           {"secretGenerator: [{name: s, envs: [a.yaml]}]", "A=hunter2\xff", "utf8"},
		"no name":            {"resources: [a.yaml]", strings.Replace(secret, "name: s", "", 1), "missing metadata.name"},
		"no kind":            {"resources: [a.yaml]", strings.Replace(secret, "kind: Secret", "", 1), "missing kind"},
		"syntax":             {"resources: [a.yaml]", secret + "type: a: hunter2", `line 5.*a\.yaml`},
		"patch that is text": {"resources: [a.yaml]\npatches: [{patch: hunter2}]", secret, "patch"},
		"patch of nothing":   {"patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: t}, stringData: {a: hunter2}}'}]", "", `Secret.*t\.`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "k")
			if err := os.Mkdir(dir, 0o700); err != nil {
				t.Fatal(err)
			}
			for file, content := range map[string]string{"kustomization.yaml": c.kustomization, "a.yaml": c.file, "../outside.yaml": secret} {
				if content == "" {
					continue
				}
				if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			_, err := Builder{}.Build(dir)
			if err == nil || !strings.HasPrefix(err.Error(), dir+": ") || !regexp.MustCompile(c.want).MatchString(err.Error()) || strings.Contains(err.Error(), "hunter") {
				t.Errorf("got %v, want %q and no password", err, c.want)
			}
		})
	}
}
