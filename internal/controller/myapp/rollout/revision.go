package rollout

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/renderer"
)

const (
	// OutcomeAnnotation and EvidenceAnnotation are on a revision whose canary has failed or was aborted, or that was rolled back.
	// The end of an ordinary rollout costs no write: the next revision records it, in Stable or in Failure.
	OutcomeAnnotation  = "settle.dev/outcome"
	EvidenceAnnotation = "settle.dev/evidence"
	// OutcomeGenerationAnnotation is the generation that the app had when that outcome was recorded.
	OutcomeGenerationAnnotation = "settle.dev/outcome-generation"

	// CauseAnnotation, on an app, says why it was changed.
	CauseAnnotation = "kubernetes.io/change-cause"
)

// Release is all that an app's children are rendered from. It is a stored format.
type Release struct {
	Spec          *v1.MyAppSpec    `json:"spec,omitempty"`
	Settings      v1.Settings      `json:"settings,omitzero"`
	ClassRevision string           `json:"classRevision,omitempty"`
	SharedClaims  []string         `json:"sharedClaims,omitempty"`
	ConfigChanges int              `json:"configChanges,omitempty"`
	Renderer      renderer.Version `json:"renderer,omitempty"`
}

// Identity is the same for two releases that are one revision.
func (r Release) Identity() string {
	return digest(Release{Spec: unscaled(r.Spec), Settings: r.Settings, ConfigChanges: r.ConfigChanges})
}

// SpecDigest is the same for two specs of an app that differ only in replicas.
func SpecDigest(app string, spec *v1.MyAppSpec) string {
	return digest(map[string]*v1.MyAppSpec{app: unscaled(spec)})
}

func unscaled(spec *v1.MyAppSpec) *v1.MyAppSpec {
	spec = new(*spec)
	spec.Replicas = nil
	return spec
}

func digest[T any](value T) string {
	data, err := json.Marshal(value)
	utilruntime.Must(err)
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}

// Source is a ConfigMap or Secret as the pods got it. The zero value is an optional source that was absent. It is a stored format.
type Source struct {
	UID     types.UID `json:"uid,omitempty"`
	Version string    `json:"version,omitempty"`
	// Digest is keyed, so that no one can guess a Secret from it. Key says which key was used.
	Key    string `json:"key,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// Sources are those of a release, by KIND/NAME.
type Sources map[string]Source

// ChangedSince names the sources whose content is known to differ from what it was.
func (s Sources) ChangedSince(before Sources) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(id string) bool {
		old, known := before[id]
		return !known || s[id].Digest == old.Digest || s[id].Key != old.Key && old.Digest != ""
	})
}

// Revision is what an app has run. It is the data of a ControllerRevision, and so a stored format.
type Revision struct {
	Number  int64 `json:"-"`
	Release `json:",inline"`
	Sources Sources     `json:"sources,omitempty"`
	Time    metav1.Time `json:"time,omitzero"`
	// Manager is the field manager that changed the spec, and Cause the app's CauseAnnotation at that time.
	Manager string `json:"manager,omitempty"`
	Cause   string `json:"cause,omitempty"`
	// Stable is the last revision that had been rolled out in full when this one began, if there was one.
	Stable int64 `json:"stableRevision,omitempty"`
	// Failure is the one that the app's status showed when this revision began.
	Failure v1.Failure `json:"failure,omitzero"`
	// AppUID and AppGeneration say which version of the app this revision was made from.
	AppUID        types.UID `json:"appUID,omitempty"`
	AppGeneration int64     `json:"appGeneration,omitempty"`

	// Outcome and Evidence come from the two annotations, or else from a Failure that names this revision.
	Outcome  v1.RolloutPhase `json:"-"`
	Evidence string          `json:"-"`
	// OutcomeGeneration comes from its annotation. It is 0 unless a canary or a rollback has ended the revision.
	OutcomeGeneration int64 `json:"-"`
}

// RevisionName returns the name of a ControllerRevision. It ends in a way that those of StatefulSets and DaemonSets cannot.
func RevisionName(app string, number int64) string { return fmt.Sprintf("%s.revision-%d", app, number) }

// Object returns the revision as it is stored. It leaves out replicas, since scaling makes no revision.
func (r Revision) Object(app *v1.MyApp) *appsv1.ControllerRevision {
	r.Spec = unscaled(r.Spec)
	// The keys must be sorted. A strategic merge patch, such as the garbage collector's, sorts them, and is refused if that changes the bytes.
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&r)
	utilruntime.Must(err)
	data, err := json.Marshal(fields)
	utilruntime.Must(err)
	return &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, Name: RevisionName(app.Name, r.Number)},
		Revision:   r.Number, Data: runtime.RawExtension{Raw: data},
	}
}

// History is the stored revisions of an app, oldest first.
type History []Revision

// HistoryOf decodes the app's revisions among these objects. It leaves out those that it cannot read.
func HistoryOf(app *v1.MyApp, objects []*appsv1.ControllerRevision) (h History) {
	for _, obj := range objects {
		r := Revision{Number: obj.Revision, Outcome: v1.RolloutPhase(obj.Annotations[OutcomeAnnotation]), Evidence: obj.Annotations[EvidenceAnnotation]}
		r.OutcomeGeneration, _ = strconv.ParseInt(obj.Annotations[OutcomeGenerationAnnotation], 10, 64)
		if obj.Name == RevisionName(app.Name, obj.Revision) && json.Unmarshal(obj.Data.Raw, &r) == nil && r.Spec != nil {
			h = append(h, r)
		}
	}
	slices.SortFunc(h, func(a, b Revision) int { return cmp.Compare(a.Number, b.Number) })
	for _, later := range h {
		h.noteFailure(later.Failure)
	}
	h.noteFailure(app.Status.Failure)
	return h
}

func (h History) noteFailure(f v1.Failure) {
	if r := h.Find(f.Revision); r != nil {
		r.Outcome, r.Evidence = cmp.Or(r.Outcome, v1.RolloutFailed), cmp.Or(r.Evidence, f.Evidence)
	}
}

// Find returns the revision with this number, or nil.
func (h History) Find(number int64) *Revision {
	if i := slices.IndexFunc(h, func(r Revision) bool { return r.Number == number }); i >= 0 {
		return &h[i]
	}
	return nil
}

// Newest returns the last revision, or the zero value.
func (h History) Newest() Revision {
	if len(h) == 0 {
		return Revision{}
	}
	return h[len(h)-1]
}

// Surplus returns the numbers of the oldest revisions, which must go for only limit to stay. Those that are needed stay in any case.
func (h History) Surplus(limit int, needed ...int64) (numbers []int64) {
	for _, r := range h {
		if len(h)-len(numbers) > limit && !slices.Contains(needed, r.Number) {
			numbers = append(numbers, r.Number)
		}
	}
	return numbers
}
