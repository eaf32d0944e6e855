// Package renderer keeps an upgrade of the operator from restarting pods.
//
// Each fix to a kind's pod templates makes a new [Version] of that kind's renderer, and comes with a
// function that undoes it. A workload carries a [Stamp], which names the version that made its template.
// [History.Apply] keeps that version for as long as it gives the same template. When the spec changes the
// template, the pods are replaced anyway, and the workload moves to the newest version.
//
// The parent keeps a copy of each stamp, for a restore that brings it back before its workloads.
package renderer

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/lru"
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

// Apply turns the newest version's template into the one that a workload with the stored stamp, which may be nil,
// is to have now. It returns that template's stamp.
//
// A workload of the first release has no digest. Its live template cannot stand in for one, since admission webhooks may
// have changed that. So it counts as unchanged: a wrong guess then delays a fix, and restarts nothing.
func (h History[In]) Apply(stored *Stamp, in In, template *corev1.PodTemplateSpec) Stamp {
	if stored != nil && stored.Version < h.Newest() {
		older := template.DeepCopy()
		for _, undo := range slices.Backward(h[stored.Version:]) {
			undo(in, older)
		}
		if digest := Digest(older); stored.digest == "" || stored.digest == digest {
			*template = *older
			return Stamp{stored.Version, digest}
		}
	}
	return Stamp{h.Newest(), Digest(template)}
}

// Stamp says which version rendered a workload's template, and what it gave.
type Stamp struct {
	Version Version
	// digest is empty if the template is not known.
	digest string
}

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
	return cmp.Or(Parse(workload.GetAnnotations()[Annotation]), copied, &Stamp{})
}

// Digest is a hash of a template. It leaves out null and empty fields, since a later version of k8s.io/api may write other ones.
func Digest(template *corev1.PodTemplateSpec) string {
	// A pod template, and what was decoded from one, can always be encoded.
	data, _ := json.Marshal(template)
	key := sha256.Sum256(data)
	if digest, found := recentDigests.Get(key); found {
		return digest.(string)
	}
	var decoded any
	_ = json.Unmarshal(data, &decoded)
	prune(decoded)
	data, _ = json.Marshal(decoded)
	sum := sha256.Sum256(data)
	digest := fmt.Sprintf("%x", sum[:8])
	recentDigests.Add(key, digest)
	return digest
}

// recentDigests holds digests by a hash of the whole template, since each step of a rollout renders the same one again.
var recentDigests = lru.New(2048)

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
