package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle-k8s/settle/internal/cli/wait"
	"github.com/settle-k8s/settle/internal/kube"
)

func statefulSetOf(name, spec, image string) string {
	return "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: " + name + "}, spec: {" + spec + " selector: {matchLabels: {app: " + name + "}}," +
		" template: {metadata: {labels: {app: " + name + "}}, spec: {" + runs(image) + "}}}}"
}

func shortLivedJob(name, image string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {name: " + name + "}, spec: {ttlSecondsAfterFinished: 0, backoffLimit: 0, template: {spec: {restartPolicy: Never, " + runs(image) + "}}}}"
}

func TestWaitKnowsHowARemovedJobEnded(t *testing.T) {
	s := inNamespace(t)
	good, bad := s.start("settle wait -n $NS job/good configmap/last"), s.start("settle wait -n $NS job/bad --timeout 1h")
	s.must(good.shows("Job/good +missing"))
	s.must(bad.shows("Job/bad +missing"))
	s.apply(shortLivedJob("good", "x"), shortLivedJob("bad", "x:sim-fail"))
	s.must(good.shows("Job/good +ready .*removed since"))
	s.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: last}}")
	s.must(good.ends(0))
	s.must(bad.ends(1, "BackoffLimitExceeded.*removed since"))
	// A Job that was never seen proves nothing.
	s.run("settle wait -n $NS job/good --timeout 0", 1, "missing")

	// Unless it is known to have been applied, as it is to dev.
	config, err := clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	s.must(err)
	client, err := kube.Connect(t.Context(), config)
	s.must(err)
	jobs, err := client.Kinds.Named("job")
	s.must(err)
	waiter := wait.Waiter{Client: client, Progress: io.Discard, Report: io.Discard, Applied: true}
	s.must(waiter.Until(t.Context(), []wait.Target{{Kind: jobs, Namespace: s.namespace, Name: "good"}}, patience))
	if waiter.Until(t.Context(), []wait.Target{{Kind: jobs, Namespace: s.namespace, Name: "bad"}}, 0) == nil {
		t.Error("a Job that failed and was removed passes")
	}
}

func TestWaitPassesNothingWithoutEvidence(t *testing.T) {
	s := inNamespace(t)
	s.apply(
		statefulSetOf("vault", "updateStrategy: {type: OnDelete},", "x:sim-crash"),
		"{apiVersion: apps.settle.dev/v1, kind: MyApp, metadata: {name: web}, spec: {image: 'x:sim-crash'}}",
		"{apiVersion: batch/v1, kind: Job, metadata: {name: later}, spec: {suspend: true, template: {spec: {restartPolicy: Never, "+runs("x")+"}}}}",
		crd("Batch", `{name: v1, storage: true, served: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
  spec: {type: object, x-kubernetes-preserve-unknown-fields: true}, status: {type: object, properties: {url: {type: string}, observedGeneration: {type: string}}}}}}}`, ""),
	)
	s.eventually("settle wait -n $NS sts/vault --timeout 0", 1, "Root cause: Pod/vault-0: CrashLoopBackOff")
	s.run("settle wait -n $NS job/later --timeout 0", 1, "Job/later +paused")
	s.eventually("settle tree -n $NS myapp/web", 1, "Root cause: Pod/")
	s.run("kubectl label -n $NS myapp/web reconciler=ignore", 0)
	s.eventually("settle wait -n $NS myapp/web --timeout 0", 1, "MyApp/web +paused", "Root cause: Pod/web-")

	s.eventually("kubectl get batchs", 0)
	s.apply("{apiVersion: example.com/v1, kind: Batch, metadata: {name: b, labels: {only: this}}, spec: {}}")
	s.run(`kubectl patch -n $NS batch/b --subresource=status --type=merge -p {"status":{"observedGeneration":"1"}}`, 0)
	s.run(`kubectl patch -n $NS batch/b --type=merge -p {"spec":{"size":2}}`, 0)
	s.run("settle wait -n $NS batch/b --timeout 0", 1, "generation 2 has not been observed")
	s.run("settle check -n $NS -l only=this", 1, "StatusLags")
	s.run(`kubectl patch -n $NS batch/b --type=merge -p {"spec":{"suspend":true}}`, 0)
	s.run("settle check -n $NS -l only=this", 0)
}

func TestTreeLooksPastWhatIsNotTheCause(t *testing.T) {
	s := inNamespace(t)
	service := func(name, app, port string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: " + name + "}, spec: {selector: {app: " + app + "}, ports: [{port: 80, targetPort: " + port + "}]}}"
	}
	s.apply(
		deployment("gated", runs("x")+", readinessGates: [{conditionType: example.com/lb}]"), deployment("web", runs("x")), deployment("idle", runs("x")),
		statefulSetOf("db", "", "x:sim-crash"),
		service("fine", "web", "80"), service("typo", "wbe", "80"), service("port", "web", "http"), service("db", "db", "80"), service("idle", "idle", "80"),
		"{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: door}, spec: {defaultBackend: {service: {name: typo, port: {number: 80}}}}}",
	)
	s.run("kubectl scale -n $NS deploy/idle --replicas 0", 0)
	s.eventually("settle tree -n $NS svc/db", 1, `⇢ Pod/db-0`, `Root cause: Pod/db-0: CrashLoopBackOff.*\nLatest`)
	s.apply(statefulSetOf("db", "", "x"))
	s.eventually("settle tree -n $NS deploy/gated", 1, "ReadinessGatesNotReady")
	evicted := strings.TrimSpace(s.run("kubectl get pods -n $NS -l app=gated -o name", 0))
	s.run("kubectl patch -n $NS "+evicted+` --subresource=status --type=merge -p {"status":{"phase":"Failed","reason":"Evicted"}}`, 0)

	s.eventually("settle tree -n $NS svc/fine", 0, `⇢ Pod/web-\S+ +ready`)
	for object, want := range map[string]string{
		"deploy/gated": `Evicted(.*\n)*Root cause: Pod/gated-\S+: ReadinessGatesNotReady`,
		"sts/db":       `Pod/db-0 has an old revision.*kubectl delete pod -n test-\w+ db-0`,
		"svc/port":     `Root cause: Service/port: NoEndpoints: .* port named "http"`,
		"svc/idle":     `Root cause: Service/idle: NoEndpoints: Deployment/idle has no pods`,
		"ingress/door": `Root cause: Service/typo: NoEndpoints: no pod has the labels app=wbe`,
	} {
		s.eventually("settle tree -n $NS "+object, 1, want)
	}
}

// throughProxy returns a shell whose lists of pods have pages of one, and pass through fault first.
func (s shell) throughProxy(fault func(http.ResponseWriter, *http.Request) (answered bool)) shell {
	config, err := clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	s.must(err)
	target, err := url.Parse(config.Host)
	s.must(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(config)
	s.must(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/pods") {
			if r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=500", "limit=1", 1); fault(w, r) {
				return
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	s.Cleanup(server.Close)
	s.kubeconfig = s.file("{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + server.URL + "'}}]}")
	return s
}

func TestCheckNeverPassesWhatItDidNotSee(t *testing.T) {
	s := inNamespace(t)
	pod := func(name, image string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}, spec: {" + runs(image) + "}}"
	}
	s.eventually("kubectl get -n $NS serviceaccount/default", 0)
	s.apply(pod("a", "x"), pod("b", "x:sim-pull-error"))
	s.eventually("settle check -n $NS", 1, `^\S+ pod b +failed.*\n$`)

	// failing refuses the second page so many times.
	failing := func(times int32, code int, reason metav1.StatusReason, resumable bool) shell {
		var count atomic.Int32
		return s.throughProxy(func(w http.ResponseWriter, r *http.Request) bool {
			status := metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(code), Reason: reason}
			token := r.URL.Query().Get("continue")
			if token == "" || count.Add(1) > times {
				return false
			}
			if resumable {
				status.Continue = token
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(code)
			return json.NewEncoder(w).Encode(status) == nil
		})
	}
	failing(1, http.StatusGone, metav1.StatusReasonExpired, true).run("settle check -n $NS", 1, "pod b +failed")
	failing(99, http.StatusGone, metav1.StatusReasonExpired, true).run("settle check -n $NS", 2, "cannot list pods")
	busy := failing(99, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, false)
	busy.run("settle check -n $NS", 2, "cannot list pods")
	busy.run("settle tree -n $NS pod/a", 2, "cannot list pods")
	s.throughProxy(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusInternalServerError)
		return true
	}).run("settle check -n $NS", 2, "warning: cannot list pods", "not known that all is well")

	// Every service account may list ClusterTrustBundles.
	s.run("settle check --as system:serviceaccount:$NS:default", 2, "no kind could be listed")
	s.apply("{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: v}, subjects: [{kind: User, name: viewer}], roleRef: {kind: ClusterRole, name: view}}")
	s.eventually("settle check --as viewer -n $NS,kube-system", 2, `in the namespace "kube-system"`)
	s.run("settle check -f -", 2, "standard input is empty")
}

func TestDirectionCharactersAreEscapedInEveryFormat(t *testing.T) {
	t.Parallel()
	s := shell{TB: t}
	const escaped = `a\u202e\u200f\u061cb`
	app := s.file(`{apiVersion: apps.settle.dev/v1, kind: MyApp, metadata: {name: web}, spec: {image: x, args: ["` + escaped + `"]},
  status: {conditions: [{type: Ready, status: "False", message: "` + escaped + `"}]}}`)
	for line, status := range map[string]int{"settle check": 1, "settle check -o json": 1, "settle render": 0, "settle render -o json": 0} {
		if out := s.run(line+" -f "+app, status); !strings.Contains(out, escaped) {
			t.Errorf("%s prints %+q", line, out)
		}
	}
}
