package controller

import (
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	platformv1 "example.com/platform/api/v1"
	"example.com/platform/cloud"
	"github.com/settle-k8s/settle"
)

func TestABucketIsMadeOnceInItsOwnAccountAndRepaired(t *testing.T) {
	t.Parallel()
	service := httptest.NewServer(cloud.NewServer())
	t.Cleanup(service.Close)
	env, api := cluster.Namespace(t), cloud.Client{URL: service.URL, Token: "ours"}
	expect := func(want ...cloud.Bucket) {
		t.Helper()
		if got, err := api.List(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("the account has %v, %v; want %v", got, err, want)
		}
	}
	controller := env.Run(func(mgr manager.Manager) error { return SetupBuckets(mgr, service.URL) }, withRole)
	bucket := &platformv1.Bucket{ObjectMeta: named("photos"), Spec: platformv1.BucketSpec{Credentials: "cloud", Versioned: true}}
	secret := &corev1.Secret{ObjectMeta: named("cloud")}
	env.Create(secret, bucket)
	env.WaitCondition(bucket, settle.ConditionStalled, metav1.ConditionTrue, "TokenMissing")
	env.Edit(secret, func() { secret.StringData = map[string]string{"token": api.Token + "\n"} })
	env.WaitReady(bucket)
	made := cloud.Bucket{ID: bucket.Status.ID, Name: env.Namespace + "/photos", Versioned: true}
	expect(made)

	if _, err := api.Update(t.Context(), made, cloud.Bucket{}); err != nil {
		t.Fatal(err)
	}
	controller.Advance(5 * time.Minute)
	expect(made)

	controller.Restore()
	env.WaitReady(bucket)
	expect(made)

	env.Delete(secret)
	env.WaitCondition(bucket, settle.ConditionReady, metav1.ConditionFalse, "SecretNotFound")
	env.Delete(bucket)
	env.WaitGone(bucket)
	expect()
}
