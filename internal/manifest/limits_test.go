package manifest

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestAHugeQuantityIsRefusedInEveryBuiltinKind(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(deployment, "image: b", `resources: {limits: {cpu: "1e-99999"}}`, 1):                        "f.yaml:18: Deployment web: spec.template.spec.containers[1].resources.limits.cpu must be a quantity",
		`{apiVersion: v1, kind: PersistentVolumeClaim, status: {capacity: {storage: "1e99999"}}}`:                   "status.capacity.storage must be a quantity",
		`{"apiVersion": "v1", "kind": "ResourceQuotaList", "items": [{"spec": {"hard": {"pods": " 1E-0099999"}}}]}`: "spec.hard.pods must be a quantity",
	} {
		_, err := Parse("f.yaml", []byte(text))
		wantError(t, err, want)
	}
	mustParse(t, strings.Replace(deployment, "image: b", `env: [{name: COMMIT, value: "12e4567890"}]`, 1))
}

func TestAHugeObjectIsRefusedBeforeItFillsTheMemory(t *testing.T) {
	const n = 5_000_000
	for name, c := range map[string]struct {
		text     string
		mostMiB  uint64
		wantLine int
	}{
		"flow":  {clean + "---\napiVersion: v1\nkind: A\nargs: [" + strings.Repeat("a,", n) + "]", 100, 9},
		"block": {"apiVersion: v1\nkind: A\nvolume: {items: []}\nargs:\n" + strings.Repeat("- a\n", n), 100, 1},
		"JSON":  {`{"apiVersion": "v1", "kind": "A", "args": [` + strings.Repeat(`"a",`, n) + `"a"]}`, 400, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Parse("f.yaml", []byte(c.text))
			runtime.ReadMemStats(&after)
			wantError(t, err, fmt.Sprintf("f.yaml:%d: the object is larger than the limit of 3 MiB", c.wantLine))
			if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > c.mostMiB {
				t.Errorf("it allocated %d MiB, want at most %d", used, c.mostMiB)
			}
		})
	}
}

func TestManyObjectsMayExceedTheLimitOfOne(t *testing.T) {
	one := `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "` + strings.Repeat("x", 1<<20) + `"}}`
	for name, text := range map[string]string{
		"documents":   strings.Repeat("---\n"+one+"\n", 4),
		"YAML List":   "apiVersion: v1\nkind: List\nitems:\n" + strings.Repeat("- "+one+"\n", 4),
		"YAML array":  "# four\n" + strings.Repeat("- "+one+"\n", 4),
		"JSON stream": strings.Repeat(one, 4),
		"JSON array":  "[" + strings.Repeat(one+",", 3) + one + "]",
		"JSON List":   `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Repeat(one+",", 3) + one + "]}",
	} {
		if objects, err := Parse("f.yaml", []byte(text)); len(objects) != 4 {
			t.Errorf("%s: got %d objects and %v", name, len(objects), err)
		}
	}
}
