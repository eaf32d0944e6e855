package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

const clean = `apiVersion: v1
kind: ConfigMap
metadata:
  name: café
data:
  text: |
    one
    two
`

func mustParse(t testing.TB, text string) []Object {
	t.Helper()
	objects, err := Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v\nwant one with %q", err, want)
	}
}

func TestFilesAsPeopleSaveThemGiveTheSameObject(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return encoded
	}
	asJSON := `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"caf\u00e9"},"data":{"text":"one\ntwo\n"}}`
	want := mustParse(t, clean)[0].Object
	for name, text := range map[string]string{
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":               bom + clean,
		"BOM after cat":     "# first file\n---\n" + bom + clean,
		"UTF-16 LE":         utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE no mark": utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"empty documents":   "---\n# nothing\n---\n" + clean + "---\n...\n",
		"JSON":              asJSON,
		"JSON with tabs":    strings.ReplaceAll(asJSON, ",", ",\n\t"),
		"JSON array":        "[" + asJSON + "]",
		"List":              `{"apiVersion":"v1","kind":"List","items":[` + asJSON + `]}`,
		"typed list":        "apiVersion: v1\nkind: ConfigMapList\nitems:\n- {metadata: {name: café}, data: {text: \"one\\ntwo\\n\"}}",
		"merge key":         strings.Replace(clean, "  name: café", "  <<: [{name: café}, {name: other}]", 1),
		"harmless repeat":   clean + "kind: ConfigMap\n",
		"kubectl get":       strings.Replace(clean, "metadata:", "status: {}\nmetadata:\n  uid: u\n  resourceVersion: '7'\n  ownerReferences: [{uid: o}]\n  annotations: {kubectl.kubernetes.io/last-applied-configuration: x}", 1),
	} {
		t.Run(name, func(t *testing.T) {
			objects := mustParse(t, text)
			if len(objects) != 1 {
				t.Fatalf("got %d objects", len(objects))
			}
			if diff := cmp.Diff(want, objects[0].Desired().Object); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBadInputNamesItsLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for name, test := range map[string]struct{ text, want string }{
		"tab":                        {"kind: A\nmetadata:\n\tname: a\n", "f.yaml:3: indented with a tab"},
		"no-break space":             {"kind: A\nmetadata:\n\u00a0\u00a0name: a\n", "f.yaml:3: indented with no-break spaces"},
		"no-break space after a key": {"kind: A\nname:\u00a0a\nspec: {}\n", "f.yaml:2: a no-break space"},
		"Latin-1":                    {"kind: A\nname: caf\xe9\n", "f.yaml:2: this line is not UTF-8"},
		"template":                   {"kind: A\nname: {{ .Values.name }}\n", "f.yaml:2: this looks like a template"},
		"merge conflict":             {"kind: A\n<<<<<<< HEAD\na: 1\n=======\n", "f.yaml:2: an unresolved merge conflict"},
		"missing ---":                {clean + strings.Replace(clean, "café", "b", 1), `f.yaml:11: "metadata" is set twice`},
		"misspelt kind":              {"apiVersion: v1\nKind: Pod\n", `f.yaml:2: unknown field "Kind": did you mean "kind"?`},
		"no version":                 {"kind: Pod\n", "f.yaml:1: apiVersion is missing"},
		"stray document":             {clean + "---\nhello\n", "f.yaml:10: not a Kubernetes object"},
		"JSON cut short":             {"{\n\"kind\": \"Pod\",\n\"spec\": {", "f.yaml:3: invalid JSON"},
		"starred secret":             {"kind: Secret\npassword: *hunter2\n", "f.yaml:2: a value starts with *"},
		"tagged secret":              {"kind: Secret\npassword: !hunter2\n", "f.yaml:2: a value starts with !"},
		"alias bomb":                 {bomb, "aliases expand past the limit"},
		"long text bomb":             {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]", "aliases expand past the limit"},
		"alias cycle":                {"a: &a [*a]\n", "nested deeper than"},
		"deep YAML":                  {"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested deeper than"},
		"very deep JSON":             {strings.Repeat("[", 1<<20), "nested deeper than"},
		"infinite number":            {"a: .inf\n", "f.yaml:1: not a number"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse("f.yaml", []byte(test.text))
			wantError(t, err, test.want)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the error shows a secret: %v", err)
			}
		})
	}
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: &labels
    app: web
    app.kubernetes.io/name: web
spec:
  replicas: 2
  template:
    metadata:
      labels:
        <<: *labels
    spec:
      containers:
      - name: a
      - name: b
        image: b
`

func TestLineOf(t *testing.T) {
	o := mustParse(t, "# comment\n---\n"+deployment)[0]
	for path, want := range map[string]int{
		"":               3,
		".spec.replicas": 11,
		"metadata.labels[app.kubernetes.io/name]": 9,
		"metadata.labels.app.kubernetes.io/name":  9,
		"spec.template.metadata.labels.app":       8,
		"spec.template.spec.containers[1].image":  20,
		"spec.template.spec.containers[1].absent": 19,
		"spec.template.spec.containers[9].image":  17,
	} {
		if got := o.LineOf(path); got != want {
			t.Errorf("LineOf(%q) = %d, want %d", path, got, want)
		}
	}
}

func TestCheckFindsTyposInGoTypes(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{"replicas", "replcas", `f.yaml:9: Deployment web: unknown field "spec.replcas": did you mean "replicas"?`},
		{"image: b", "Image: b", `f.yaml:18: Deployment web: unknown field "spec.template.spec.containers[1].Image": did you mean "image"?`},
		{"image: b", "volumes: []", "it belongs one level further out"},
		{"spec:\n  replicas: 2", "replicas: 2\nspec:", `it belongs under "spec"`},
		{"replicas: 2", "replicas: two", "f.yaml:9: Deployment web: spec.replicas must be a whole number, not text"},
		{"image: b", "env: [{name: A, value: yes}]", "env[0].value must be text: put the value in quotes"},
		{"image: b", "resources: {limits: {memory: 1GB}}", "memory must be a quantity"},
		{"  name: web\n", "", "f.yaml:3: Deployment: metadata.name is missing"},
	} {
		wantError(t, NewSchemas(scheme.Scheme).Check(mustParse(t, strings.Replace(deployment, test.old, test.new, 1))...), test.want)
	}
	if err := NewSchemas(scheme.Scheme).Check(mustParse(t, deployment+"status: {fromTheFuture: 1}")...); err != nil {
		t.Error(err)
	}
}

func TestCheckFindsTyposInCustomResources(t *testing.T) {
	objects := mustParse(t, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sites.example.com}
spec:
  group: example.com
  names: {kind: Site}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              hosts: {type: array, items: {type: object, properties: {port: {x-kubernetes-int-or-string: true}}}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.com/v1
kind: Site
metadata: {name: a, lables: {}}
spec:
  extra: {anything: [1]}
  hosts: [{port: http}, {prot: 80}]
`)
	crds, err := CRDs(objects)
	if err != nil {
		t.Fatal(err)
	}
	want := `f.yaml:22: Site a: unknown field "metadata.lables": did you mean "labels"?
f.yaml:25: Site a: unknown field "spec.hosts[1].prot": did you mean "port"?`
	if diff := cmp.Diff(want, fmt.Sprint(NewSchemas(scheme.Scheme, crds...).Check(objects...))); diff != "" {
		t.Error(diff)
	}
}

func TestNearestKind(t *testing.T) {
	kinds := []schema.GroupVersionKind{{Version: "v1", Kind: "Service"}, {Group: "apps", Version: "v1", Kind: "Deployment"}}
	for typed, want := range map[[2]string]string{
		{"apps/v1", "Deploymnet"}: "Deployment", {"v1", "Deployment"}: "Deployment", {"extensions/v1beta1", "Deployment"}: "Deployment",
		{"serving.knative.dev/v1", "Service"}: "", {"v1", "Widget"}: "",
	} {
		if got, _ := NearestKind(schema.FromAPIVersionAndKind(typed[0], typed[1]), kinds); got.Kind != want {
			t.Errorf("%v: got %q, want %q", typed, got.Kind, want)
		}
	}
}

func TestReadWalksFoldersAndSaysWhatItSkips(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"b.yaml": clean, "a/deep.YML": deployment, "notes.txt": "[", ".git/x.yaml": "[", "values.yaml": "replicas: 2",
		"chart/Chart.yaml": "", "chart/templates/x.yaml": "{{", "kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	reader := Reader{Stdin: strings.NewReader(clean), Skipped: func(path, _ string) { got = append(got, "skipped "+filepath.Base(path)) }}
	objects, err := reader.Read(dir, "-", filepath.Join(dir, "b.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range objects {
		got = append(got, filepath.Base(o.File))
	}
	want := []string{"skipped chart", "skipped kustomization.yaml", "skipped values.yaml", "deep.YML", "b.yaml", "<stdin>"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	_, err = reader.Read(filepath.Join(dir, "values.yaml"), filepath.Join(dir, "absent"), t.TempDir())
	for _, want := range []string{"values.yaml:1: not a Kubernetes object", "absent: no such file", "holds no .yaml"} {
		wantError(t, err, want)
	}
	if err := os.Truncate(filepath.Join(dir, "b.yaml"), MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	_, err = reader.Read(dir)
	wantError(t, err, "b.yaml: larger than the limit")
}

func TestRealManifestsPassTheCheck(t *testing.T) {
	const dir = "../../../shared/data/apps"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no sample applications in", dir)
	}
	objects, err := Reader{}.Read(dir)
	if err := errors.Join(err, NewSchemas(scheme.Scheme).Check(objects...)); err != nil || len(objects) < 40 {
		t.Fatalf("got %d objects and %v", len(objects), err)
	}
}

// BenchmarkReadAndCheck shows that the cost of an object does not grow with their number.
func BenchmarkReadAndCheck(b *testing.B) {
	asJSON, _ := json.Marshal(mustParse(b, deployment)[0])
	for format, one := range map[string]string{"yaml": deployment + "---\n", "json": string(asJSON) + "\n"} {
		for _, n := range []int{500, 50_000} {
			b.Run(fmt.Sprint(format, "/", n), func(b *testing.B) {
				for text := strings.Repeat(one, n); b.Loop(); {
					if err := NewSchemas(scheme.Scheme).Check(mustParse(b, text)...); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/object")
			})
		}
	}
}
