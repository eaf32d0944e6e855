package myapp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

const (
	// sourcesAnnotation, on the Deployment, maps KIND/NAME to a sourceRecord.
	sourcesAnnotation = "settle.dev/sources"
	// CounterAnnotation, on the pod template, counts the changes to those sources.
	// The app has a copy, for a restore that brings it back before its Deployment.
	CounterAnnotation = "settle.dev/config-changes"
)

// sourceRecord is a ConfigMap or Secret as the pods last got it. The zero value
// is an optional source that was absent.
type sourceRecord struct {
	UID     types.UID `json:"uid,omitempty"`
	Version string    `json:"version,omitempty"`
	Key     string    `json:"key,omitempty"`
	Digest  string    `json:"digest,omitempty"`
}

// trackConfig makes d roll out if the content of a source differs from what live
// records. missing is a waiting error for the first required source that is not there.
func (c *controller) trackConfig(ctx context.Context, pass *settle.Pass, a *render.App, d, live *appsv1.Deployment) (missing, err error) {
	before, now := map[string]sourceRecord{}, map[string]sourceRecord{}
	counter, _ := strconv.Atoi(a.Annotations[CounterAnnotation])
	if live != nil {
		// What cannot be read gives a new baseline.
		_ = json.Unmarshal([]byte(live.Annotations[sourcesAnnotation]), &before)
		counter, _ = strconv.Atoi(live.Spec.Template.Annotations[CounterAnnotation])
	}
	changed := false
	for _, source := range render.Sources(&a.Pod.Spec) {
		id := source.Kind + "/" + source.Name
		old, known := before[id]
		record, err := c.observe(ctx, pass, a, source, old)
		absent := apierrors.IsNotFound(err)
		if absent && !source.Optional && missing == nil {
			missing = err
		}
		switch {
		case err != nil && !absent:
			return nil, err
		case slices.Contains(a.Spec.IgnoreChangesTo, source.ConfigSource):
		case absent:
			// It may be back in a moment, from a restore, and new pods could not start without it.
			if known || source.Optional {
				now[id] = old
			}
		default:
			now[id] = record
			changed = changed || known && record.Digest != old.Digest && (record.Key == old.Key || old.Digest == "")
		}
	}
	if changed {
		counter++
	}
	if counter > 0 {
		metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, CounterAnnotation, strconv.Itoa(counter))
	}
	if len(now) > 0 {
		encoded, err := json.Marshal(now)
		if err != nil {
			return nil, err
		}
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, sourcesAnnotation, string(encoded))
	}
	return missing, nil
}

// keepCounter copies the counter of the applied Deployment to the app.
func (c *controller) keepCounter(ctx context.Context, a *render.App, d *appsv1.Deployment) error {
	counter := d.Spec.Template.Annotations[CounterAnnotation]
	if counter == a.Annotations[CounterAnnotation] || counter == "" {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:%q}}}`, a.UID, CounterAnnotation, counter)
	if err := c.client.Patch(ctx, a.DeepCopy(), client.RawPatch(types.MergePatchType, patch), client.FieldOwner(render.Controller)); err != nil {
		return fmt.Errorf("annotating the app: %w", err)
	}
	return nil
}

// observe returns a source's present record. It reads the content only if the version is not old's.
func (c *controller) observe(ctx context.Context, pass *settle.Pass, a *render.App, source render.Source, old sourceRecord) (sourceRecord, error) {
	var configMap corev1.ConfigMap
	var secret corev1.Secret
	obj, watch := client.Object(&configMap), settle.GetMetadata[corev1.ConfigMap]
	if source.Kind == "Secret" {
		obj, watch = &secret, settle.GetMetadata[corev1.Secret]
	}
	meta, err := watch(ctx, pass, source.Name)
	if err != nil || meta.UID == old.UID && meta.ResourceVersion == old.Version || slices.Contains(a.Spec.IgnoreChangesTo, source.ConfigSource) {
		return old, err
	}
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(meta), obj); err != nil {
		return old, fmt.Errorf("reading %s %s: %w", source.Kind, source.Name, err)
	}
	content, err := json.Marshal(struct {
		Text            map[string]string `json:"text,omitempty"`
		Binary, Secrets map[string][]byte `json:",omitempty"`
	}{configMap.Data, configMap.BinaryData, secret.Data})
	if err != nil {
		return old, err
	}
	record := sourceRecord{UID: obj.GetUID(), Version: obj.GetResourceVersion()}
	// With the name in it, equal digests do not show that two Secrets are equal.
	record.Key, record.Digest, err = c.key.digest(ctx, []byte(a.Namespace+"/"+source.Name+"/"), content)
	return record, err
}
