package redisfailover

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/needs"
	"github.com/settle-k8s/settle/settletest"
)

var cluster = func() *settletest.Cluster {
	scheme := runtime.NewScheme()
	utilruntime.Must(v1.AddToScheme(scheme))
	return settletest.New(settletest.Options{CRDs: config.CRDs("redisfailover"), Scheme: scheme})
}()

func TestMain(m *testing.M) { cluster.Main(m) }

func start(env *settletest.Env) *settletest.Controller {
	return env.Run(func(mgr manager.Manager) error { return Setup(mgr, settle.Options{}) },
		settletest.WithRules(config.Rules("redisfailover")...),
		settletest.WithManager(func(o *manager.Options) { o.Cache = settle.CacheOptions(Filtered()...) }))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func failover(t *testing.T, name, spec string) *v1.RedisFailover {
	rf := &v1.RedisFailover{ObjectMeta: named(name)}
	must(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &rf.Spec))
	return rf
}

func awaitSimulated(env *settletest.Env, rf *v1.RedisFailover) {
	env.WaitCondition(rf, "Ready", metav1.ConditionFalse, reasonSimulated)
}

func TestPublishedManifestsGiveRestrictedPodsAndThenRest(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join(needs.Data(t, "redisfailover"), "*.yaml"))
	env := cluster.Namespace(t)
	namespace := &corev1.Namespace{ObjectMeta: named(env.Namespace)}
	env.Edit(namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	controller := start(env)
	var names []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		for document := range strings.SplitSeq(string(text), "---\n") {
			obj := &unstructured.Unstructured{}
			must(t, yaml.Unmarshal([]byte(document), &obj.Object))
			if obj.GetKind() == "RedisFailover" {
				obj.SetName(strings.TrimSuffix(filepath.Base(path), ".yaml"))
				names = append(names, obj.GetName())
			} else if obj.GetKind() != "Secret" {
				continue
			}
			obj.SetNamespace(env.Namespace)
			must(t, env.Client.Create(t.Context(), obj, client.FieldValidation(metav1.FieldValidationStrict)))
		}
	}
	if len(names) == 0 || len(names) != len(paths) {
		t.Fatalf("%d objects in %d files", len(names), len(paths))
	}
	for _, name := range names {
		awaitSimulated(env, &v1.RedisFailover{ObjectMeta: named(name)})
	}

	controller.Stop()
	if writes := start(env).Settle().Writes(); len(writes) > 0 {
		t.Errorf("a restart wrote %q", writes.Strings())
	}
}

func TestTheAPIServerRefusesWhatWouldTakeControl(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	cases := map[string]string{
		`redis: {customConfig: ["hz 5\nport 1"]}`:                    "one line",
		`sentinel: {customConfig: [auth-pass x]}`:                    "the operator sets this",
		`redis: {customCommandRenames: [{from: CONFIG}]}`:            "instead of disabling",
		`redis: {customCommandRenames: [{from: ping, to: p}]}`:       "under one name",
		`redis: {storage: {keepAfterDeletion: true}}`:                "set persistentVolumeClaim",
		`bootstrapNode: {host: a, port: "70000"}`:                    "1 to 65535",
		`bootstrapNode: {host: redis.example, allowSentinels: true}`: "IP address",
	}
	for _, name := range []string{"port", " BIND", "dir", "replicaof", "slaveof", "include", "requirepass", "masterauth", "user  default"} {
		cases[`redis: {customConfig: ["`+name+` x"]}`] = "the operator sets this"
	}
	refuses := func(name, spec, want string) {
		rf := failover(t, name, spec)
		rf.Namespace = env.Namespace
		if err := env.Client.Create(t.Context(), rf, client.DryRunAll); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: want %q, got %v", spec, want, err)
		}
	}
	for spec, want := range cases {
		refuses("db", spec, want)
	}
	refuses(strings.Repeat("x", 49), "", "48 characters")
}

func TestNoRedisStartsBeforeItsPasswordExists(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start(env)
	rf, secret := failover(t, strings.Repeat("x", 48), "auth: {secretPath: auth}"), &corev1.Secret{ObjectMeta: named("auth")}
	env.Create(rf)
	env.WaitCondition(rf, "Reconciling", metav1.ConditionTrue, "")
	env.Create(secret)
	env.WaitCondition(rf, "Reconciling", metav1.ConditionTrue, "NoPassword")
	if err := env.Client.Get(t.Context(), client.ObjectKey{Namespace: env.Namespace, Name: "rfr-" + rf.Name}, &appsv1.StatefulSet{}); !apierrors.IsNotFound(err) {
		t.Fatalf("looking for a StatefulSet: %v", err)
	}
	env.Edit(secret, func() { secret.StringData = map[string]string{"password": "pw"} })
	awaitSimulated(env, rf)

	env.Delete(secret)
	env.WaitUntil(rf, "miss its Secret", func() bool { return strings.Contains(fmt.Sprint(rf.Status.Conditions), "Secret auth") })
	if env.Get("rfr-"+rf.Name+"-passwords", secret); !strings.Contains(string(secret.Data["auth.conf"]), "requirepass pw\n") {
		t.Errorf("a Redis that restarts now reads %q", secret.Data["auth.conf"])
	}
}

func TestClaimsGrowAndNeverShrink(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start(env)
	rf, claim := failover(t, "db", withClaim), claimOf("db", 0)
	env.Create(rf)
	awaitSimulated(env, rf)
	resize := func(size string) {
		env.Edit(rf, func() {
			rf.Spec.Redis.Storage.PersistentVolumeClaim.Spec.Resources.Requests["storage"] = resource.MustParse(size)
		})
	}
	resize("2Gi")
	env.WaitUntil(claim, "grow", func() bool { return claim.Status.Capacity.Storage().String() == "2Gi" })
	resize("1Gi")
	env.WaitCondition(rf, "Stalled", metav1.ConditionTrue, "ClaimTooLarge")
	env.Edit(rf, func() { rf.Spec.Redis.Storage = v1.RedisStorage{} })
	env.WaitCondition(rf, "Stalled", metav1.ConditionTrue, "InvalidSpec")
}

func TestAPodThatFitsNoSimulatedNodeIsReplacedOnceTheSpecIsCorrected(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start(env)
	rf := failover(t, "typo", "redis: {replicas: 1, nodeSelector: {disk: sdd}}, sentinel: {replicas: 1}")
	env.Create(rf)
	env.WaitCondition(rf, conditionAvailable, metav1.ConditionFalse, reasonSimulated)
	env.WaitUntil(rf, "name the cause", func() bool { return strings.Contains(fmt.Sprint(rf.Status.Conditions), "rfr-typo-0: Unschedulable") })

	env.Edit(rf, func() { rf.Spec.Redis.NodeSelector = nil })
	awaitSimulated(env, rf)
}

func TestAPodWithCopiedLabelsIsNoMember(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start(env)
	rf := failover(t, "db", "")
	env.Create(rf)
	awaitSimulated(env, rf)
	var d appsv1.Deployment
	env.Get("rfs-db", &d)
	impostor := &corev1.Pod{ObjectMeta: d.Spec.Template.ObjectMeta, Spec: d.Spec.Template.Spec}
	impostor.Name = "impostor"
	env.Create(impostor)
	env.WaitUntil(impostor, "run", func() bool { return hasCondition(impostor, corev1.PodReady) })

	// With it, there would be a Sentinel too many.
	env.Edit(rf, func() { rf.Spec.Redis.Image = "redis:8" })
	awaitSimulated(env, rf)
	var pod corev1.Pod
	if env.Get("rfr-db-0", &pod); pod.Spec.Containers[0].Image != "redis:8" || address(&pod, "redis") != "" {
		t.Errorf("the pod has %s, and would be dialled at %q", pod.Spec.Containers[0].Image, address(&pod, "redis"))
	}
}

func otherOperatorsSet(rf *v1.RedisFailover) *appsv1.StatefulSet {
	labels := map[string]string{"app": "old"}
	set := &appsv1.StatefulSet{ObjectMeta: named("rfr-db"), Spec: appsv1.StatefulSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "redis", Image: "redis:6"}}}},
	}}
	set.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(rf, v1.SchemeGroupVersion.WithKind("RedisFailover"))}
	return set
}

func TestAnotherOperatorsStatefulSetIsLeftAlone(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	rf := failover(t, "db", "")
	env.Create(rf)
	env.Create(otherOperatorsSet(rf))
	controller := start(env)
	env.WaitCondition(rf, "Stalled", metav1.ConditionTrue, "OtherOperator")
	for _, write := range controller.Settle().Writes() {
		if !strings.HasPrefix(write.Resource, "redisfailovers") {
			t.Errorf("it sent %s", write)
		}
	}
}

func TestAnUnsafeSettingStallsUntilItIsRemovedAndARiskIsACondition(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	start(env)
	rf := failover(t, "db", withClaim)
	env.Create(rf)
	awaitSimulated(env, rf)
	for _, edit := range []func(*v1.RedisSettings){
		func(s *v1.RedisSettings) { s.CustomConfig = []string{"replica-read-only no"} },
		func(s *v1.RedisSettings) { s.CustomCommandRenames = []v1.RedisCommandRename{{From: "multi", To: "m"}} },
		func(s *v1.RedisSettings) { s.CustomCommandRenames = []v1.RedisCommandRename{{From: "incr", To: "i"}} },
	} {
		env.Edit(rf, func() { edit(&rf.Spec.Redis) })
		env.WaitCondition(rf, "Stalled", metav1.ConditionTrue, "InvalidSpec")
		env.Edit(rf, func() { rf.Spec.Redis.CustomConfig, rf.Spec.Redis.CustomCommandRenames = nil, nil })
		awaitSimulated(env, rf)
	}
	env.Edit(rf, func() { rf.Spec.Redis.CustomConfig = []string{`save ""`} })
	env.WaitCondition(rf, conditionAtRisk, metav1.ConditionTrue, "UnsafeSetting")
	env.Edit(rf, func() { rf.Spec.Redis.CustomConfig = nil })
	if awaitSimulated(env, rf); meta.FindStatusCondition(rf.Status.Conditions, conditionAtRisk) != nil {
		t.Errorf("the conditions are %v", rf.Status.Conditions)
	}
}
