package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func object(kind, name, fields string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s}, %s}", kind, name, fields)
}

func withSpec(document, fields string) string {
	return strings.Replace(document, "spec: {", "spec: {"+fields+", ", 1)
}

func withMetadata(document, fields string) string {
	return strings.Replace(document, "metadata: {", "metadata: {"+fields+", ", 1)
}

func appClass(name, spec string) string {
	return "{apiVersion: apps.settle.dev/v1, kind: AppClass, metadata: {name: " + name + "}, spec: {" + spec + "}}"
}

// content returns what the namespace's objects are meant to be, without what controllers and kubectl record.
func (s shell) content() string {
	s.Helper()
	var list struct{ Items []map[string]any }
	s.must(json.Unmarshal([]byte(s.run("kubectl get -n $NS -o json myapps,deployments,services,configmaps,secrets,cronjobs,ingresses,pdb,hpa,pods -l !pod-template-hash", 0)), &list))
	var lines []string
	for _, item := range list.Items {
		metadata := item["metadata"].(map[string]any)
		annotations, _ := metadata["annotations"].(map[string]any)
		item["metadata"], item["status"] = []any{metadata["name"], metadata["labels"], metadata["ownerReferences"], annotations["note"]}, nil
		if metadata["name"] != "kube-root-ca.crt" {
			lines = append(lines, fmt.Sprint(item))
		}
	}
	return strings.Join(lines, "\n")
}

// childIsRefused waits until the operator has dealt with the namespace's apps.
func (s shell) childIsRefused() bool {
	s.Helper()
	var conditions string
	s.must(poll(func() bool {
		conditions = s.run("kubectl get -n $NS myapps -o json", 0)
		var apps struct {
			Items []struct {
				Metadata struct{ Generation int }
				Status   struct {
					ObservedGeneration int
					Conditions         []struct{ Type, Status string }
				}
			}
		}
		s.must(json.Unmarshal([]byte(conditions), &apps))
		for _, app := range apps.Items {
			if app.Status.ObservedGeneration != app.Metadata.Generation || !regexp.MustCompile(`\{(Ready|Stalled|Paused) True`).MatchString(fmt.Sprint(app.Status.Conditions)) {
				return false
			}
		}
		return true
	}))
	return strings.Contains(conditions, `"reason": "InvalidChild"`)
}

// Each row is a series of files. The exit status that diff owes for each comes from applying it afterwards.
func TestDiffAgreesWithKubectlApply(t *testing.T) {
	t.Parallel()
	type step struct {
		files string
		// first is a command that someone else runs before.
		first string
		// shows is in the output, so that a row cannot pass for another reason than its own.
		shows string
	}
	web := deployment("web", runs("x"))
	env := func(list string) string {
		return deployment("web", "containers: [{name: main, image: x, env: ["+list+"]}]")
	}
	service := func(spec string) string { return object("Service", "s", "spec: {"+spec+"}") }
	jobs := func(schedule string) string {
		return myApp("web", `image: "x:1", replicas: 1, jobs: [{name: j, schedule: "`+schedule+`"}]`)
	}
	app := func(spec string) string { return myApp("web", `image: "x:1", replicas: 1`+spec) }
	for name, row := range map[string]struct {
		flags string
		steps []step
	}{
		"keys of another manager": {steps: []step{
			{files: object("ConfigMap", "c", "data: {a: x, b: x}")},
			{files: object("ConfigMap", "c", "data: {a: x, b: x}"), first: `kubectl patch -n $NS cm/c -p {"data":{"theirs":"x"}}`},
			{files: withMetadata(object("ConfigMap", "c", "data: {a: x}"), "annotations: null"), shows: `(?m)^-  b: x\n   theirs: x`},
			{files: object("ConfigMap", "c", "data: {a: "+strings.Repeat("x", 300<<10)+"}"), shows: "annotations: Too long"},
		}},
		"a workload": {steps: []step{
			{files: withMetadata(web, "labels: {a: b}")},
			{files: web, shows: `(?m)^-    a: b`},
			{files: withSpec(web, "strategy: {type: Recreate}"), shows: `\+    type: Recreate`},
			{files: strings.ReplaceAll(web, "app: web", "app: other"), shows: `spec.selector: field is immutable`},
			{files: withSpec(web, "replcas: 2"), shows: `did you mean "replicas"`},
		}},
		"a repeated env name": {steps: []step{
			{files: env("{name: A, value: a}, {name: A, value: b}"), shows: "create Deployment"},
			{files: env("{name: A, value: a}, {name: A, value: b}")},
		}},
		"new objects": {steps: []step{
			{files: service("ports: [{port: 99999}]"), shows: `\.yaml:2: Service s: spec.ports\[0\].port: Invalid value: 99999`},
			{files: "{apiVersion: example.org/v1, kind: Absent, metadata: {name: a}}", shows: "has no kind Absent"},
			{files: "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}", shows: "generateName"},
			{files: withMetadata(service("ports: [{port: 80}]"), "namespace: elsewhere"), shows: "--namespace says"},
			{files: join(object("ServiceAccount", "a", "secrets: []"), object("Pod", "p", "spec: {serviceAccountName: a, "+runs("x")+"}")), shows: "needs ServiceAccount a"},
		}},
		"a Secret": {steps: []step{
			{files: object("Secret", "s", "stringdata: {a: hunter2}"), shows: `did you mean "stringData"`},
			{files: object("Secret", "s", "stringData: {a: hunter2}")},
			{files: object("Secret", "s", "data: {a: aHVudGVyMg==}")},
			{files: object("Secret", "s", "stringdata: {a: hunter3}"), shows: `did you mean "stringData"`},
			{files: object("Secret", "s", "data: {a: hunter3!}")},
			{files: object("Secret", "s", "type: example.com/other, stringData: {a: hunter2}"), shows: "type: field is immutable"},
		}},
		"server-side": {flags: "--server-side ", steps: []step{
			{files: object("ConfigMap", "c", "data: {a: x, b: x}")},
			{files: object("ConfigMap", "c", "data: {a: x}"), shows: `(?m)^-  b: x`},
			{files: object("ConfigMap", "c", "data: {a: x}"), first: `kubectl patch -n $NS cm/c -p {"data":{"a":"z"}}`, shows: "conflict with"},
		}},
		"an app's jobs": {steps: []step{
			{files: jobs("61 * * * *"), shows: "would refuse its CronJob web-j: spec.schedule"},
			{files: jobs("1 1 1 1 *"), shows: "create CronJob"},
			{files: jobs("1 1 1 1 *")},
			{files: jobs("1 25 1 1 *"), shows: "would refuse its CronJob web-j: spec.schedule"},
			{files: app(""), shows: "prune CronJob"},
		}},
		"an app's Deployment": {steps: []step{
			{files: app("")},
			{files: app(""), first: "kubectl annotate -n $NS deployment/web note=theirs"},
			{files: app(", rollout: {strategy: Recreate}"), shows: `(?s)\+    type: Recreate`},
			{files: app(", podTemplate: {spec: {hostname: Not_Valid}}"), shows: "would refuse its Deployment web: spec.template.spec.hostname"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := inNamespace(t)
			before := s.content()
			for i, step := range row.steps {
				if step.first != "" {
					s.run(step.first, 0)
					before = s.content()
				}
				arguments := row.flags + "-n $NS -f " + s.file(join(step.files))
				diff := s.start("settle diff " + arguments)
				<-diff.done
				apply := s.start("kubectl apply " + arguments)
				<-apply.done
				refused := !apply.cmd.ProcessState.Success() || strings.Contains(step.files, "MyApp") && s.childIsRefused()
				after, want := s.content(), 0
				if refused {
					want = 2
				} else if after != before {
					want = 1
				}
				before = after
				if err := diff.ends(want, step.shows); err != nil {
					t.Errorf("step %d: %.3000v\nkubectl says: %.1000s", i, err, apply)
				}
				if leak := regexp.MustCompile(`hunter|aHVudGVy|settle\.dev/(releases|hash|template|renderer|sources|owner)`).FindString(diff.String()); leak != "" {
					t.Errorf("step %d shows %s:\n%s", i, leak, diff)
				}
			}
		})
	}
}

func TestDiffChecksObjectsInANamespaceThatTheFilesBring(t *testing.T) {
	s := inNamespace(t)
	namespace := "{apiVersion: v1, kind: Namespace, metadata: {name: $NS-new}}"
	inIt := func(document string) string { return withMetadata(document, "namespace: $NS-new") }
	s.run("settle diff -f "+s.file(join(namespace, inIt(myApp("web", "image: x")))), 1, `create Deployment \S+-new/web`)
	s.run("settle diff -f "+s.file(join(namespace, inIt(object("Service", "s", "spec: {ports: [{port: 99999}]}")))), 2, "99999")
	s.run("settle diff -f "+s.file(join(inIt(myApp("web", "image: x")), namespace)), 2, `namespaces "\S+-new" not found`)
}

func TestDiffFollowsWhatAnAppIsRenderedFrom(t *testing.T) {
	s := inNamespace(t)
	app := myApp("web", `image: "x:1", envFrom: [{configMapRef: {name: extra, optional: true}}]`)
	s.run("kubectl apply -n $NS -f "+s.file(join(app)), 0)
	s.run("settle wait -n $NS myapp/web", 0)
	diff := func(document string, status int, patterns ...string) string {
		return s.run("settle diff -n $NS -f "+s.file(document), status, patterns...)
	}
	extra := object("ConfigMap", "extra", "data: {A: b}")
	diff(extra, 1, "restarts its pods, for a change to ConfigMap extra")
	diff("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all}, spec: {selector: {}, minAvailable: 1}}", 1, `prune PodDisruptionBudget \S+/web`)

	s.run("kubectl label -n $NS myapp/web reconciler=ignore", 0)
	if out := diff(join(extra, strings.Replace(app, "x:1", "x:2", 1)), 1, "is paused"); strings.Contains(out, "Deployment") || strings.Contains(out, "restarts") {
		t.Errorf("a paused app changes:\n%s", out)
	}
	diff(app, 0)
}

func TestDiffOfANewAppNeedsNoRightToMakeItsChildren(t *testing.T) {
	s := inNamespace(t)
	s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS}, rules: [
  {apiGroups: ["*"], resources: ["*"], verbs: [get, list]}, {apiGroups: [apps.settle.dev], resources: [myapps], verbs: [create]},
  {apiGroups: [""], resources: [namespaces], verbs: [create]}]}`)
	s.run("kubectl create clusterrolebinding $NS --clusterrole $NS --user $NS", 0)
	s.eventually("settle diff --as $NS -n $NS -f "+s.file(myApp("web", "image: x")), 1, "create Deployment", "kind Deployment could not be checked")

	// With no dry run to refuse it, the misspelt field would be printed with its value.
	secret := withMetadata(object("Secret", "s", "stringdata: {a: hunter2}"), "namespace: $NS-new")
	if out := s.run("settle diff --as $NS -f "+s.file(join(object("Namespace", "$NS-new", "spec: {}"), secret)), 2, "stringData"); strings.Contains(out, "hunter") {
		t.Errorf("a password is in\n%s", out)
	}
}

// It has a cluster of its own, since a default class concerns every app.
func TestDiffSumsUpAChangeOfClass(t *testing.T) {
	const settings = "pod: {labels: {team: a}}, alwaysAllowFrom: [{podSelector: {}}]"
	class := appClass("main", "default: true, "+settings)
	s := ownDev(t, "-f "+shell{TB: t}.file(join(class, appClass("other", ""),
		myApp("a", `image: "x:1"`), myApp("b", `image: "x:1", replicas: 3, expose: [{host: b.test}]`), myApp("c", `image: "x:1", className: other`))))

	noDefault := s.file(appClass("main", "default: false, "+settings))
	s.run("settle diff --summary -f "+noDefault, 1, `apps changed: +2\n`, `pods restarted: +5\n`, `objects deleted: +0\n`)
	s.run("settle diff --summary -f "+s.file(class), 0, `apps changed: +0\n`)
	s.run("settle diff --summary -f "+s.file(myApp("b", `image: "x:1", replicas: 3`))+" --server-side --field-manager settle-dev", 1, `objects deleted: +1\n`)
	s.run("settle diff --summary -f "+s.file(withSpec(class, "rules: {maxReplicas: 2}")), 1, `apps stalled: +1\n`)

	type app struct {
		Name          string
		PodsRestarted int
	}
	type change struct{ Action, Kind, Name, App string }
	type report struct {
		Summary struct{ AppsChanged int }
		Apps    []app
		Changes []change
	}
	var got report
	s.must(json.Unmarshal([]byte(s.run("settle diff -o json -f "+noDefault, 1)), &got))
	want := report{Apps: []app{{"a", 2}, {"b", 3}}, Changes: []change{{"change", "AppClass", "main", ""}, {"change", "Deployment", "a", "a"}, {"change", "Deployment", "b", "b"}}}
	want.Summary.AppsChanged = 2
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	s.run("kubectl label appclass/main reconciler=ignore", 0)
	s.run("settle diff --summary -f "+s.file(strings.Replace(class, "team: a", "team: b", 1)), 1, `apps changed: +0\n`)
}
