// Package renderer keeps an upgrade of the operator from restarting pods.
//
// Each fix to a kind's pod templates makes a new [Version] of that kind's renderer, and comes with a
// function that undoes it. A workload carries a [Stamp], which names the version that made its template.
// [Choose] keeps that version for as long as it gives the same template. When the spec changes the
// template, the pods are replaced anyway, and the workload moves to the newest version.
//
// The parent keeps a copy of each stamp, for a restore that brings it back before its workloads.
package renderer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Annotation holds a workload's stamp. The parent's copy is in this annotation with "-" and a name for the workload.
const Annotation = "settle.dev/renderer"

// Version counts the fixes to a kind's pod templates. Version 0 is that of the first release, which wrote no stamps.
type Version int

// History lists a kind's fixes, oldest first. Each function undoes one fix in a template that was rendered from In.
// It is a stored format: add to its end, and never change what an older version gives.
type History[In any] []func(In, *corev1.PodTemplateSpec)

// Newest is the version that has every fix.
func (h History[In]) Newest() Version { return Version(len(h)) }

// At returns a copy of the newest version's template, as an older version gives it.
func (h History[In]) At(v Version, in In, newest *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template := newest.DeepCopy()
	for _, undo := range slices.Backward(h[min(v, h.Newest()):]) {
		undo(in, template)
	}
	return template
}

// Stamp says which version rendered a workload's template, and what it gave.
type Stamp struct {
	Version Version
	// digest is empty if the template is not known.
	digest string
}

// NewStamp returns the stamp of a template that this version rendered.
func NewStamp(v Version, template *corev1.PodTemplateSpec) Stamp { return Stamp{v, Digest(template)} }

// String is the value of the annotation, such as "2/9f86d081884c7d65".
func (s Stamp) String() string { return fmt.Sprintf("%d/%s", s.Version, s.digest) }

// Parse is the reverse of [Stamp.String]. It returns nil for any other text.
func Parse(text string) *Stamp {
	number, digest, found := strings.Cut(text, "/")
	version, err := strconv.ParseUint(number, 10, 16)
	if !found || err != nil {
		return nil
	}
	return &Stamp{Version(version), digest}
}

// Stored returns the stamp of a workload, or else the copy that its parent keeps under this name.
// workload is nil if it does not exist, and the result is nil if it never did.
func Stored[W any, P interface {
	*W
	client.Object
}](parent client.Object, name string, workload P) *Stamp {
	copied := Parse(parent.GetAnnotations()[Annotation+"-"+name])
	if workload == nil {
		return copied
	}
	if own := Parse(workload.GetAnnotations()[Annotation]); own != nil {
		return own
	}
	if copied != nil {
		return copied
	}
	return &Stamp{}
}

// Choose returns the version that a workload with this stamp is to have now. render gives its template from the present spec.
//
// A workload of the first release has no digest. Its live template cannot stand in for one, since admission webhooks may
// have changed that. So it counts as unchanged: a wrong guess then delays a fix, and restarts nothing.
func Choose(stored *Stamp, newest Version, render func(Version) *corev1.PodTemplateSpec) Version {
	if stored != nil && stored.Version < newest && (stored.digest == "" || stored.digest == Digest(render(stored.Version))) {
		return stored.Version
	}
	return newest
}

// Save copies the stamps of the workloads, by name, to their parent. Call it once they are applied.
func Save(ctx context.Context, c client.Writer, parent client.Object, workloads map[string]client.Object) error {
	var patch struct {
		Metadata struct {
			// With the UID, the patch fails on a newer parent of this name.
			UID         types.UID         `json:"uid"`
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.UID, patch.Metadata.Annotations = parent.GetUID(), map[string]string{}
	for name, workload := range workloads {
		if key, stamp := Annotation+"-"+name, workload.GetAnnotations()[Annotation]; parent.GetAnnotations()[key] != stamp {
			patch.Metadata.Annotations[key] = stamp
		}
	}
	if len(patch.Metadata.Annotations) == 0 {
		return nil
	}
	data, err := json.Marshal(patch)
	if err == nil {
		err = c.Patch(ctx, parent.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, data))
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("recording the renderer's version on %s: %w", parent.GetName(), err)
	}
	return nil
}

// Digest is a hash of a template. It leaves out null and empty fields, since a later version of k8s.io/api may write other ones.
func Digest(template *corev1.PodTemplateSpec) string {
	// A pod template, and what was decoded from one, can always be encoded.
	data, _ := json.Marshal(template)
	var decoded any
	_ = json.Unmarshal(data, &decoded)
	prune(decoded)
	data, _ = json.Marshal(decoded)
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}

// prune removes the empty fields from decoded JSON, and reports whether nothing is left.
func prune(value any) (empty bool) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return prune(field) })
		return len(value) == 0
	case []any:
		for _, item := range value {
			prune(item)
		}
		return len(value) == 0
	}
	return value == nil
}
