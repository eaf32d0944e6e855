package main

import (
	"strings"
	"testing"
)

func TestHistoryShowsWhoChangedWhatAndUndoTakesItBack(t *testing.T) {
	s := inNamespace(t)
	const app = " -n $NS myapp/web"
	const first = `image: "web:1", env: [{name: TOKEN, value: first-token}, {name: SAME, value: "same-value <&>"}]`
	s.runsApp(first)
	s.run("settle rollout history"+app, 0, `1 \(current\) +Succeeded +\w+ +web:1 +kubectl`)
	s.run("settle rollout undo"+app, 1, "never been changed")
	s.apply(myApp("web", `image: "web:invalid", size: unknown`))
	s.run("settle rollout history"+app, 0, `1 \(current\) +Succeeded +\w+ +web:1 +<none>`)
	s.runsApp(first)

	s.run("kubectl annotate"+app+" kubernetes.io/change-cause=fix\x1b[2Jit", 0)
	second := s.file(myApp("web", `image: "web:2", env: [{name: TOKEN, value: second-token}, {name: SAME, value: "same-value <&>"}],
  podTemplate: {spec: {containers: [{name: app, env: [{name: DEEP, value: deep-token}]}]}}`))
	s.run("kubectl apply --server-side --force-conflicts --field-manager pipeline -n $NS -f "+second, 0)
	s.run("settle rollout status"+app, 0, "revision 2 is rolled out")
	s.run("settle rollout history"+app, 0, `1 +Succeeded`, `2 \(current\) +Succeeded +\w+ +web:2 +pipeline +fix\\x1b\[2Jit`)
	diff := s.run("settle rollout history --revision 2"+app, 0, `-  image: web:1`, `\+  image: web:2`, `-    value: \(hidden value 1\)\n\+    value: \(hidden value 2\)`)
	if list := s.run("settle rollout history -o json"+app, 0, `"manager": "pipeline"`); strings.Contains(diff+list, "-token") || strings.Contains(diff+list, "same-value") {
		t.Errorf("a value shows in\n%s%s", diff, list)
	}
	s.run("settle rollout history --revision 2 --show-env"+app, 0, `\+    value: second-token`)
	s.run("settle rollout history --revision 9"+app, 1, "there is no revision 9")
	s.run("settle rollout undo --to-revision 9"+app, 1, "there is no revision 9")
	s.run("settle rollout undo --to-revision 2"+app, 1, "has revision 2 already")

	s.run("settle rollout undo"+app, 0, "revision 1 runs until the spec changes")
	s.run("kubectl apply --server-side --force-conflicts --field-manager pipeline -n $NS -f "+second, 0)
	s.run("settle diff -n $NS -f "+s.file(myApp("web", `image: "web:2", replicas: 3`)), 1, "stays at revision 1 until its spec changes")
	s.run("settle rollout restart"+app, 0, "the pods have been replaced")
	s.run("kubectl get -n $NS deployment/web -o jsonpath={.spec.template}", 0, `"image":"web:1"`, "restartedAt")
	s.eventually("settle rollout status --timeout 0"+app, 1, `stalled \(RolledBack\)`)
	s.run("settle rollout retry"+app, 0)
	s.run("settle rollout status"+app, 0, "revision 3 is rolled out")

	s.apply(myApp("web", `image: "web:4", size: unknown`))
	s.run("settle rollout undo"+app, 1, "newest spec has not been rolled out, and revision 3 still runs")
	s.run("settle release"+app, 0)
	s.run("kubectl get -n $NS controllerrevisions", 0, "No resources")
	s.run("settle rollout undo"+app, 2, "not found")
	s.run("settle rollout undo -n $NS deployment/web", 2, "name one app")
	for _, command := range []string{"rollout undo", "rollout status", "rollout restart", "wait"} {
		s.run("settle "+command+" --timeout -1s"+app, 2, `"--timeout" flag: it must not be negative`)
	}
	s.run("settle run --job report --start-timeout 0"+app, 2, "--start-timeout must be positive")
	s.run("settle rollout sideways", 2, "unknown command")
}

func TestTheToolsTellACanaryThatWaitsFromOneThatHasFailed(t *testing.T) {
	s := inNamespace(t)
	const app, canary = " -n $NS myapp/web", `rollout: {canary: {steps: [10, 75], verify: {command: [smoke]}}}, `
	s.runsApp(canary + `image: "web:1"`)
	s.run("settle rollout promote"+app, 1, "no canary is under way")
	s.run("settle diff -n $NS -f "+s.file(myApp("web", canary+`image: "web:2"`)), 1, "goes through its canary first")

	s.apply(myApp("web", canary+`image: "web:2"`))
	const waiting = `step 1 of 2 with 33% of the ready pods \(1 of 3\); the command has passed`
	s.eventually("settle rollout status --timeout 0"+app, 1, `timed out after 0s \(AwaitingPromotion\)`, waiting)
	s.run("settle wait --timeout 0"+app, 1, "timed out", "progressing.*AwaitingPromotion")
	s.run("settle tree"+app, 1, waiting, "Deployment/web-canary-")
	s.run("settle release"+app, 1, "in the middle of a rollout")
	s.run("settle rollout abort"+app, 0, "revision 1 stays")
	s.run("settle wait"+app, 1, "is stalled", "CanaryAborted")
	s.run("settle rollout promote"+app, 1, "settle rollout retry")
	s.run("settle rollout retry"+app, 0)
	status := s.start("settle rollout status" + app)
	s.must(status.shows("AwaitingPromotion: the canary of revision 3 is at step 1"))
	s.run("settle rollout promote"+app, 0, "goes past step 1")
	s.must(status.shows("AwaitingPromotion: .* step 2 of 2 with 50%"))
	s.run("settle rollout promote"+app, 0)
	s.must(status.ends(0, "revision 3 is rolled out"))

	s.apply(myApp("web", canary+`image: "web:sim-fail"`))
	s.run("settle rollout status"+app, 1, `stalled \(CanaryFailed\)`)
	s.run("settle tree"+app, 1, "CanaryFailed", "Root cause: .*web-verify-1-.*exit code 1")
}

func TestRunNamesWhatKeepsTheCommandFromStarting(t *testing.T) {
	s := inNamespace(t)
	const run = "settle run -n $NS myapp/web "
	s.run(run+"-- true", 2, "not found")
	s.runsApp(`image: "web:sim-fail", jobs: [{name: report, schedule: "@yearly", env: [{name: A, valueFrom: {secretKeyRef: {name: gone, key: a}}}]}]`)
	s.run(run, 2, "nothing to run")
	s.run(run+"--job other", 2, "there is no job named other")
	s.run(run+"--job report --start-timeout 8s", 2, `did not start within 8s: CreateContainerConfigError: secret "gone" not found`, "deleted Job")
	s.run(run+"-- false", 1, "the log may be incomplete", "deleted Job")
	s.eventually("kubectl get -n $NS jobs", 0, "No resources")
}
