package controller

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	platformv1 "example.com/platform/api/v1"
	"example.com/platform/cloud"
	"github.com/settle-k8s/settle"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch

// SetupBuckets adds the Bucket controller. Its service assigns the IDs, and each Bucket brings its own account.
func SetupBuckets(mgr manager.Manager, cloudURL string) error {
	buckets := &settle.External[*platformv1.Bucket, cloud.Bucket]{
		Name:       "bucket",
		ID:         bucketName,
		AssignedID: func(have cloud.Bucket) string { return have.ID },
		Same:       func(have, want cloud.Bucket) bool { return have.Versioned == want.Versioned },
		Policy:     func(bucket *platformv1.Bucket) settle.Policy { return settle.Policy(bucket.Spec.Policy) },
		Connect: func(ctx context.Context, pass *settle.Pass, bucket *platformv1.Bucket) (calls settle.Calls[cloud.Bucket], err error) {
			secret, err := settle.Get[corev1.Secret](ctx, pass, bucket.Spec.Credentials)
			if err != nil {
				return calls, err
			}
			api := cloud.Client{URL: cloudURL, Token: strings.TrimSpace(string(secret.Data["token"]))}
			if api.Token == "" {
				return calls, settle.Stalled("TokenMissing", "Secret %s has no key token: add it", secret.Name)
			}
			return settle.Calls[cloud.Bucket]{Observe: api.Get, Find: api.Find, Create: api.Create, Update: api.Update, Delete: api.Delete}, nil
		},
	}
	return settle.For(mgr, &platformv1.Bucket{}).
		Manages(buckets).
		Run(func(ctx context.Context, pass *settle.Pass, bucket *platformv1.Bucket) error {
			have, err := buckets.Sync(ctx, pass, cloud.Bucket{Name: bucketName(bucket), Versioned: bucket.Spec.Versioned})
			if have != nil {
				bucket.Status.ID = have.ID
			}
			return err
		})
}

func bucketName(bucket *platformv1.Bucket) string { return bucket.Namespace + "/" + bucket.Name }
