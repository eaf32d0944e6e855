package operator_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	k8sappsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	databasesv1 "github.com/settle-k8s/settle/api/databases/v1"
	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/internal/cfp/cfptest"
	"github.com/settle-k8s/settle/settletest"
)

const podSetSize = 3

// parents returns one object of every namespaced kind. A new kind belongs here.
func parents() []client.Object {
	redisPods := databasesv1.PodSettings{Replicas: 1, Image: goodImage, Resources: newContainer("", goodImage).Resources}
	return []client.Object{
		&appsv1.MyApp{ObjectMeta: named("web"), Spec: appsv1.MyAppSpec{
			Image: goodImage, Port: 8080, ClassName: className,
			Mounts:    []appsv1.Mount{{Path: "/config", ConfigMap: "settings"}, {Path: "/keys", Secret: "keys"}, {Path: "/data", Claim: "data"}},
			Autoscale: &appsv1.Autoscale{Min: 2, Max: 4, CPU: 80},
			Expose:    []appsv1.Expose{{Host: "web.example.com"}},
			AllowFrom: []appsv1.Peer{{App: "front"}},
			Jobs:      []appsv1.Job{{Name: "report", Schedule: "0 0 29 2 *"}},
		}},
		&demov1alpha1.PodSet{ObjectMeta: named("set"), Spec: demov1alpha1.PodSetSpec{
			Replicas: new(int32(podSetSize)), Template: &corev1.PodTemplateSpec{Spec: newPod("", goodImage).Spec},
		}},
		&talksv1.Proposal{ObjectMeta: named("talk"), Spec: talksv1.ProposalSpec{Title: "Title", SpeakerRef: talksv1.SpeakerRef{Name: "speaker"}}},
		&talksv1.Speaker{ObjectMeta: named("speaker"), Spec: talksv1.SpeakerSpec{Name: "Example Speaker", Email: "speaker@example.com"}},
		&databasesv1.RedisFailover{ObjectMeta: named("cache"), Spec: databasesv1.RedisFailoverSpec{
			Redis: databasesv1.RedisSettings{PodSettings: redisPods}, Sentinel: databasesv1.SentinelSettings{PodSettings: redisPods},
		}},
	}
}

// references are what the parents use and do not own.
func references() []client.Object {
	return []client.Object{
		&corev1.ConfigMap{ObjectMeta: named("settings"), Data: map[string]string{"colour": "blue"}},
		&corev1.Secret{ObjectMeta: named("keys"), StringData: map[string]string{"key": "value"}},
		&corev1.PersistentVolumeClaim{ObjectMeta: named("data"), Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		}},
	}
}

func TestANamespaceIsRestoredInAnyOrder(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name                       string
		seeds                      []uint64 // 0 is Velero's own order.
		operatorFirst, staleOwners bool
	}{
		{"operator running", []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, true, false},
		{"operator started later", []uint64{0, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20}, false, false},
		{"stale owners, operator running", []uint64{21, 22}, true, true},
		{"stale owners, operator started later", []uint64{23, 24}, false, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			stop := r.start()
			r.installWebhooks()
			r.Create(slices.Concat(references(), parents())...)
			r.awaitReady()
			// A Deployment that the operator makes anew must not count from zero. With stale
			// owners the first ReplicaSet would be collected, and rightly not made again.
			if !tc.staleOwners {
				r.changeSettings()
			}
			template := r.deployment().Spec.Template
			saved, refill := r.Backup(), r.saveCFP()

			for i, seed := range tc.seeds {
				t.Logf("seed %d", seed)
				stop()
				r.Wipe()
				if i > 0 {
					refill()
				}
				writes := r.cfp.Count(http.MethodPost, http.MethodPut)
				backup := &settletest.Backup{Objects: slices.Clone(saved.Objects), StaleOwners: tc.staleOwners}
				if seed != 0 {
					backup.Shuffle(seed)
				}
				if tc.operatorFirst {
					stop = r.start()
				}
				for _, err := range r.Restore(backup) {
					// Kubernetes refuses a pod whose service account it has just collected. The ReplicaSet makes another.
					if !tc.staleOwners || refusal(err, "service account") != nil {
						t.Errorf("seed %d: %v", seed, err)
					}
				}
				if !tc.operatorFirst {
					r.expectBare(tc.staleOwners)
					stop = r.start()
				}

				r.Eventually(func() error { return r.compare(saved, r.awaitReady()) })
				if diff := cmp.Diff(template, r.deployment().Spec.Template); diff != "" {
					t.Errorf("seed %d changed the pod template:\n%s", seed, diff)
				}
				if n := r.cfp.Count(http.MethodPost, http.MethodPut) - writes; n != 0 {
					t.Errorf("seed %d: %d writes to the CFP", seed, n)
				}
				r.deleteParents()
			}
		})
	}
}

// awaitReady returns the parents' UIDs.
func (r *rig) awaitReady() (uids []types.UID) {
	r.t.Helper()
	for _, parent := range parents() {
		if _, redis := parent.(*databasesv1.RedisFailover); redis {
			r.WaitCondition(parent, "Ready", metav1.ConditionFalse, "Simulated")
		} else {
			r.WaitReady(parent)
		}
		uids = append(uids, parent.GetUID())
	}
	return uids
}

func (r *rig) deployment() *k8sappsv1.Deployment {
	deployment := &k8sappsv1.Deployment{}
	r.Get("web", deployment)
	return deployment
}

// changeSettings rolls the app out once, so that its pod template holds more than the spec gives.
func (r *rig) changeSettings() {
	deployment, settings := r.deployment(), &corev1.ConfigMap{ObjectMeta: named("settings")}
	before := deployment.Spec.Template
	r.Edit(settings, func() { settings.Data["colour"] = "green" })
	r.WaitUntil(deployment, "roll out", func() bool {
		s := deployment.Status
		return !cmp.Equal(before, deployment.Spec.Template) && s.ObservedGeneration == deployment.Generation && s.UpdatedReplicas == s.Replicas
	})
}

// expectBare checks that the restore has left the operator something to do.
func (r *rig) expectBare(staleOwners bool) {
	var app appsv1.MyApp
	if r.Get("web", &app); len(app.Status.Conditions) > 0 || !staleOwners && len(r.deployment().OwnerReferences) > 0 {
		r.t.Error("the restore brought back a status or an owner reference")
	}
}

// saveCFP returns a function that puts the records back, after the deletion of their objects.
func (r *rig) saveCFP() func() {
	api, ctx := cfptest.Client(r.t, r.cfp.URL), r.t.Context()
	speaker, speakerErr := api.Speakers.Get(ctx, r.Namespace+"-speaker")
	talk, talkErr := api.Proposals.Get(ctx, r.Namespace+"-talk")
	must(r.t, errors.Join(speakerErr, talkErr))
	return func() {
		_, speakerErr := api.Speakers.Create(ctx, *speaker)
		_, talkErr := api.Proposals.Create(ctx, *talk)
		must(r.t, errors.Join(speakerErr, talkErr))
	}
}

// objects returns what the namespace holds now. It leaves out restored EndpointSlices with no endpoints:
// Kubernetes keeps one as the placeholder of a Service with no pods, and never gives it an owner.
func (r *rig) objects() []*unstructured.Unstructured {
	return slices.DeleteFunc(r.Backup().Objects, func(obj *unstructured.Unstructured) bool {
		endpoints, _, _ := unstructured.NestedSlice(obj.Object, "endpoints")
		return obj.GetKind() == "EndpointSlice" && metav1.GetControllerOf(obj) == nil && len(endpoints) == 0
	})
}

// ownedByKubernetes are the kinds that Kubernetes' own controllers make for the children. After a restore
// they adopt such an object, or delete it if it is an EndpointSlice. That can happen after the parents are
// ready, and it never happens once the parents are deleted.
var ownedByKubernetes = []string{"Pod", "ReplicaSet", "ControllerRevision", "EndpointSlice"}

// compare checks that the namespace has the saved children, that they and what Kubernetes makes for them
// are owned again, and that nothing rolled out.
func (r *rig) compare(saved *settletest.Backup, parentUIDs []types.UID) error {
	summary := func(objects []*unstructured.Unstructured, isParent func(*metav1.OwnerReference) bool) map[string]int {
		counts := map[string]int{}
		for _, obj := range objects {
			switch owner := metav1.GetControllerOf(obj); {
			case obj.GetKind() == "Pod" && owner != nil && isParent(owner):
				counts["pods of "+owner.Name]++
			case owner == nil && slices.Contains(ownedByKubernetes, obj.GetKind()):
				counts[obj.GetKind()+" "+obj.GetName()+", with no owner"]++
			case obj.GetKind() == "Pod" && owner.Kind == "StatefulSet":
				// The ControllerRevision itself may be missing: a StatefulSet uses one with a stale owner, and does not notice when that is collected.
				counts["pods of revision "+obj.GetLabels()[k8sappsv1.StatefulSetRevisionLabel]]++
			case obj.GetKind() == "ReplicaSet":
				// A rollout would add a template. The name may change: a Deployment takes a ReplicaSet with a stale owner for a hash collision.
				template, _, _ := unstructured.NestedMap(obj.Object, "spec", "template")
				unstructured.RemoveNestedField(template, "metadata", "labels", k8sappsv1.DefaultDeploymentUniqueLabelKey)
				counts[fmt.Sprint("ReplicaSets of ", template)] = 1
			case owner != nil && isParent(owner):
				counts[obj.GetKind()+" "+obj.GetName()]++
			}
		}
		return counts
	}
	want := summary(saved.Objects, func(owner *metav1.OwnerReference) bool {
		return slices.ContainsFunc(parents(), func(p client.Object) bool {
			gvk, _ := r.Client.GroupVersionKindFor(p)
			return gvk.Kind == owner.Kind
		})
	})
	got := summary(r.objects(), func(owner *metav1.OwnerReference) bool { return slices.Contains(parentUIDs, owner.UID) })
	if want["pods of set"] != podSetSize || want["Deployment web"] != 1 {
		r.t.Fatalf("the backup lacks children: %v", want)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("children (-saved +now):\n%s", diff)
	}
	return nil
}

// deleteParents checks that only the references stay, and no record.
func (r *rig) deleteParents() {
	r.t.Helper()
	for _, parent := range parents() {
		r.Delete(parent)
	}
	for _, parent := range parents() {
		r.WaitGone(parent)
	}
	r.Eventually(func() error {
		var left []string
		for _, obj := range r.objects() {
			left = append(left, obj.GetKind()+" "+obj.GetName())
		}
		if len(left) != len(references()) {
			return fmt.Errorf("the namespace still has %q", left)
		}
		return nil
	})
	// A proposal cannot outlast its speaker.
	if speaker, err := cfptest.Client(r.t, r.cfp.URL).Speakers.Get(r.t.Context(), r.Namespace+"-speaker"); speaker != nil || err != nil {
		r.t.Errorf("the CFP still has %v: %v", speaker, err)
	}
}
