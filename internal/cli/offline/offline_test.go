package offline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/yamltext"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/needs"
)

const header = "apiVersion: apps.settle.dev/v1\nkind: MyApp\nmetadata: {name: %s}\nspec:\n  image: web:1\n"

func renderText(text string) ([]*unstructured.Unstructured, error) {
	objects, err := manifest.Parse("app.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return renderObjects(objects)
}

func renderObjects(objects []manifest.Object) ([]*unstructured.Unstructured, error) {
	input, err := Load(objects, "")
	if err != nil {
		return nil, err
	}
	children, _, err := input.Render()
	return children, err
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnInvalidAppNamesItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"replica: 3":                                                  "replicas",
		"replicas: -1":                                                "greater than or equal to 0",
		"env: [{name: A}, {name: A}]":                                 "Duplicate",
		"disruption: {maxUnavailable: 0}":                             "block every drain",
		"resources: {requests: {cpu: lots}}":                          "should match",
		"resources: {requests: {cpu: 1e999999}}":                      "should match",
		"resources: {requests: {cpu: true}}":                          "cpu",
		"resources: {requests: {cpu: {}}}":                            "cpu",
		"resources: {requests: {cpu: []}}":                            "cpu",
		"metrics: {port: 99999999999}":                                "2147483647",
		"allowTo: [{cidr: 10.0.0.7/16}]":                              "first address of a range",
		"allowTo: [{cidr: example.com}]":                              "first address of a range",
		"allowTo: [{cidr: 10.0.0.0/8, namespace: a}]":                 "set cidr, or else",
		"allowTo: [{}]":                                               "at least 1",
		"service: {headless: true, type: NodePort}":                   "a headless Service",
		"service: {externalTrafficPolicy: Local}":                     "needs the type",
		"ports: [{port: 1, service: false, servicePort: 2}]":          "no effect with service: false",
		"ports: [{port: 1}, {port: 2, name: b}]":                      "a name of its own",
		"mounts: [{path: /a, claim: c, optional: true}]":              "for a configMap or a secret",
		"mounts: [{path: /a, secret: s, csi: {driver: d}}]":           "exactly one of",
		"autoscale: {external: true, behavior: {}}":                   "no effect with external",
		"sidecars: [{name: s, size: huge}]":                           "choose from",
		"sidecars: [{name: s, resources: {limits: {cpu: 1e999999}}}]": "should match",
		"size: huge":                           "choose from",
		"className: absent":                    "add its file",
		"podTemplate: {spec: {hostPID: true}}": "allowHostAccess",
	} {
		_, err := renderText(fmt.Sprintf(header, "web") + "  " + line + "\n")
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "app.yaml:6") || !strings.Contains(text, want) {
			t.Errorf("%s: got %v, want line 6 and %q", line, err, want)
		}
	}
}

func TestAClassGivesItsSidecarsAnImageAndNoPortOfAService(t *testing.T) {
	for sidecar, want := range map[string]string{
		"{name: s, image: s, ports: [{port: 1, service: false}]}": "<nil>",
		"{name: s}": "needs an image",
		"{name: s, image: s, ports: [{port: 1}]}": "set service: false",
	} {
		_, err := renderText("{apiVersion: apps.settle.dev/v1, kind: AppClass, metadata: {name: c}, spec: {sidecars: [" + sidecar + "]}}")
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", sidecar, err, want)
		}
	}
}

func TestTheOrderOfTheInputDoesNotMatter(t *testing.T) {
	a, b := fmt.Sprintf(header, "a"), fmt.Sprintf(header, "b")
	first, err := renderText(a + "---\n" + b)
	check(t, err)
	second, err := renderText(b + "---\n" + a)
	check(t, err)
	if diff := cmp.Diff(first, second); diff != "" || len(first) != 6 {
		t.Errorf("%d children: %s", len(first), diff)
	}
	if _, err := renderText(a + "---\n" + a); !strings.Contains(fmt.Sprint(err), "also at app.yaml:1") {
		t.Errorf("an app given twice: got %v", err)
	}
}

func TestAFolderLosesOnlyItsOwnFiles(t *testing.T) {
	dir := t.TempDir()
	write := func(text string) error {
		children, err := renderText(text)
		check(t, err)
		_, err = WriteFolder(dir, children)
		return err
	}
	app := fmt.Sprintf(header, "web")
	check(t, write(app+"  port: 80\n"))
	service, err := os.ReadFile(filepath.Join(dir, "web_service.yaml"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "copy.yaml"), service, 0o644))
	check(t, write(app))
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if diff := cmp.Diff([]string{"copy.yaml", "web_deployment.yaml", "web_poddisruptionbudget.yaml", "web_serviceaccount.yaml"}, names); diff != "" {
		t.Error(diff)
	}

	check(t, os.WriteFile(filepath.Join(dir, "web_service.yaml"), []byte("mine"), 0o644))
	if err := write(app + "  port: 80\n"); !strings.Contains(fmt.Sprint(err), "not written by settle render") {
		t.Errorf("someone else's file: got %v", err)
	}
}

func TestTheShopIsTheOnlineBoutique(t *testing.T) {
	originals, err := manifest.Reader{}.Read(needs.Data(t, "apps/online-boutique"))
	check(t, err)
	shop, err := manifest.Reader{}.Read(filepath.Join(needs.Root(), "examples/shop"))
	check(t, err)
	children, err := renderObjects(shop)
	check(t, err)
	essentials := func(objects []*unstructured.Unstructured) map[string]any {
		out := map[string]any{}
		for _, u := range objects {
			containers, _, _ := unstructured.NestedSlice(u.Object, "spec", "template", "spec", "containers")
			if len(containers) == 0 {
				continue
			}
			c := containers[0].(map[string]any)
			ports, _ := c["ports"].([]any)
			for i, port := range ports {
				ports[i] = port.(map[string]any)["containerPort"]
			}
			for _, field := range []string{"image", "env", "ports", "readinessProbe", "livenessProbe", "resources"} {
				out[u.GetName()+" "+field] = c[field]
			}
		}
		return out
	}
	var want []*unstructured.Unstructured
	for _, o := range originals {
		want = append(want, o.Unstructured)
	}
	if diff := cmp.Diff(essentials(want), essentials(children)); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkRenderScales reports the cost of 10,000 apps as a multiple of that of 1,000.
func BenchmarkRenderScales(b *testing.B) {
	cost := func(apps int) float64 {
		var text strings.Builder
		for i := range apps {
			fmt.Fprintf(&text, "---\n"+header+"  port: 80\n", fmt.Sprint("app", i))
		}
		start := time.Now()
		children, err := renderText(text.String())
		check(b, err)
		for _, child := range children {
			_, err := yamltext.Block(child)
			check(b, err)
		}
		return time.Since(start).Seconds()
	}
	cost(1)
	var small, large float64
	for b.Loop() {
		small, large = small+cost(1000), large+cost(10000)
	}
	b.ReportMetric(large/small, "ratio")
}

func TestLongListsAreRefusedBeforeValidation(t *testing.T) {
	args := "[" + strings.Repeat("a,", 20_001) + "]"
	for text, want := range map[string]string{
		fmt.Sprintf(header, "web") + "  args: " + args: "app.yaml:6: MyApp web: spec.args: it has 20001 items",
		"{apiVersion: apps.settle.dev/v1, kind: AppClass, metadata: {name: c}, spec: {pod: {tolerations: [" + strings.Repeat("{},", 20_001) + "]}}}": "app.yaml:1: AppClass c: spec.pod.tolerations: it has 20001 items",
	} {
		objects, err := manifest.Parse("app.yaml", []byte(text))
		check(t, err)
		if err := Admit(objects[0], &v1.MyApp{}); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}

func TestAClaimOfAnUnknownVersionIsNotDecoded(t *testing.T) {
	_, err := renderText(`{apiVersion: v2, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {resources: {requests: {storage: "1e-9999x"}}}}`)
	check(t, err)
}
