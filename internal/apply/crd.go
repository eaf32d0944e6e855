package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// InstallCRDs applies the definitions and returns when their kinds are served and discoverable.
//
// For the next two seconds the API server delays every POST of such a kind, but no server-side apply.
func InstallCRDs(ctx context.Context, cfg *rest.Config, crds ...*apiextensionsv1.CustomResourceDefinition) error {
	client, err := apiextensionsclient.NewForConfig(cfg)
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, crd := range crds {
		group.Go(func() error {
			if err := applyCRD(groupCtx, client.CustomResourceDefinitions(), crd); err != nil {
				return fmt.Errorf("installing CRD %s: %w", crd.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := AwaitCRDs(ctx, cfg, crds...); err != nil {
		return err
	}
	var warming sync.WaitGroup
	for _, crd := range crds {
		warming.Go(func() { warmUp(ctx, client.RESTClient(), crd) })
	}
	warming.Wait()
	return nil
}

// warmUp makes the API server fill a kind's watch cache. The server does that on first use, and until then
// tells informers to retry in a second. The wait is short, because the cache cannot fill while a conversion webhook is down.
func warmUp(ctx context.Context, client rest.Interface, crd *apiextensionsv1.CustomResourceDefinition) {
	_ = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, 2*time.Second, true, func(ctx context.Context) (bool, error) {
		return !slices.ContainsFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return v.Served && apierrors.IsTooManyRequests(client.Get().AbsPath("/apis", crd.Spec.Group, v.Name, crd.Spec.Names.Plural).
				Param("resourceVersion", "0").Param("fieldSelector", "metadata.name=none").MaxRetries(0).Do(ctx).Error())
		}), nil
	})
}

func applyCRD(ctx context.Context, client apiextensionsclient.CustomResourceDefinitionInterface, crd *apiextensionsv1.CustomResourceDefinition) error {
	body, err := json.Marshal(&apiextensionsv1.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: crd.Name, Labels: crd.Labels, Annotations: crd.Annotations},
		Spec:       crd.Spec,
	})
	if err != nil {
		return err
	}
	_, err = client.Patch(ctx, crd.Name, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: "settle", Force: new(true)})
	return err
}

// AwaitCRDs returns when the kinds of definitions that were already applied are discoverable.
func AwaitCRDs(ctx context.Context, cfg *rest.Config, crds ...*apiextensionsv1.CustomResourceDefinition) error {
	client, err := clientset.NewForConfig(cfg)
	if err != nil {
		return err
	}
	disco := client.Discovery()
	pending := slices.Clone(crds)
	nextCheck := time.Now().Add(time.Second)
	err = wait.PollUntilContextTimeout(ctx, 25*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		// An error is ignored: if the unavailable group is that of a CRD, the CRD stays pending.
		_, all, _ := disco.ServerGroupsAndResources()
		pending = slices.DeleteFunc(pending, func(crd *apiextensionsv1.CustomResourceDefinition) bool { return discoverable(disco, all, crd) })
		if len(pending) == 0 || time.Now().Before(nextCheck) {
			return len(pending) == 0, nil
		}
		nextCheck = time.Now().Add(time.Second)
		live, err := client.ApiextensionsV1().CustomResourceDefinitions().Get(ctx, pending[0].Name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		if c := apihelpers.FindCRDCondition(live, apiextensionsv1.NamesAccepted); c != nil && c.Status == apiextensionsv1.ConditionFalse {
			return false, fmt.Errorf("its names clash with another CRD's: %s", c.Message)
		}
		return false, nil
	})
	if err != nil && len(pending) > 0 {
		return fmt.Errorf("waiting for CRD %s to be served: %w", pending[0].Name, err)
	}
	return err
}

// discoverable checks both forms of discovery, which the server updates one after the other.
func discoverable(disco discovery.DiscoveryInterface, all []*metav1.APIResourceList, crd *apiextensionsv1.CustomResourceDefinition) bool {
	for _, version := range crd.Spec.Versions {
		if !version.Served {
			continue
		}
		groupVersion := crd.Spec.Group + "/" + version.Name
		lists := func(list *metav1.APIResourceList) bool {
			return list.GroupVersion == groupVersion &&
				slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == crd.Spec.Names.Plural })
		}
		if !slices.ContainsFunc(all, lists) {
			return false
		}
		if list, err := disco.ServerResourcesForGroupVersion(groupVersion); err != nil || !lists(list) {
			return false
		}
	}
	return true
}
