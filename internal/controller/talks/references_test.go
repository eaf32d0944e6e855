package talks_test

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/cfptest"
)

func TestTheTutorialsManifestsBecomeReadyInEitherOrder(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		r.start()
		for _, kinds := range [][]string{{"speaker", "proposal"}, {"proposal", "speaker"}} {
			var objects []client.Object
			for _, kind := range kinds {
				data, err := os.ReadFile("../../../../shared/data/cfp/talks_v1_" + kind + ".yaml")
				if errors.Is(err, fs.ErrNotExist) {
					t.Skip("the tutorial's manifests are not beside the repository")
				}
				obj := &unstructured.Unstructured{}
				r.must(nil, errors.Join(err, yaml.Unmarshal(data, obj)))
				if kind == "proposal" {
					r.must(nil, unstructured.SetNestedField(obj.Object, r.Namespace, "spec", "speakerRef", "namespace"))
				}
				r.Create(obj)
				r.WaitUntil(obj, "have a status", func() bool { return obj.Object["status"] != nil })
				objects = append(objects, obj)
			}
			for _, obj := range objects {
				r.WaitReady(obj)
			}
			r.expect(r.bio("speaker-sample"), "I am a test speaker")
			r.expect(r.title("proposal-sample"), "Kubernetes: The Good Parts")
			for _, obj := range objects {
				r.Delete(obj)
			}
			r.WaitGone(objects[0])
			r.WaitGone(objects[1])
			r.expect(r.bio("speaker-sample"), absent)
			r.expect(r.title("proposal-sample"), absent)
		}
	})
}

func TestASpeakerIsHeldUntilNoRecordNeedsIt(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		speaker, first, second := newSpeaker("s", "bio"), newProposal("p1", "title", "s"), newProposal("p2", "title", "s")
		r.start()
		r.createReady(speaker, first, second)
		r.Delete(speaker)
		r.awaitTrue(speaker, "Reconciling", "InUse", "used by Proposal p1, Proposal p2")

		// Its record still names the old speaker.
		r.Edit(second, func() { second.Spec.SpeakerRef.Name = "next" })
		r.awaitTrue(second, "Reconciling", "SpeakerNotFound", "")
		r.remove(first)
		r.awaitTrue(speaker, "Reconciling", "InUse", "used by Proposal p2")
		r.expect(r.bio("s"), "bio")

		r.Create(newSpeaker("next", "bio"))
		r.WaitGone(speaker)
		r.expect(r.bio("s"), absent)
	})
}

func TestDeletingTheNamespaceFinishesAndLeavesOnlyWhatIsFinal(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		r.addNamespace()
		r.start()
		shared, guest := newSpeaker("shared", "bio"), newProposal("guest", "title", "shared")
		shared.Annotations = map[string]string{settle.AllowNamespacesAnnotation: "*"}
		guest.Namespace, guest.Spec.SpeakerRef.Namespace = r.other, &r.Namespace
		r.createReady(newSpeaker("s1", "bio"), newSpeaker("s2", "bio"), shared, guest,
			final(newProposal("final", "title", "s1")), newProposal("draft1", "title", "s1"), newProposal("draft2", "title", "s2"))

		r.remove(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.Namespace}})
		got := []string{r.title("final"), r.bio("s1"), r.title("draft1"), r.title("draft2"), r.bio("s2"), r.bio("shared")}
		if want := []string{"title", "bio", absent, absent, absent, absent}; !slices.Equal(got, want) {
			t.Errorf("the CFP has %q, want %q", got, want)
		}
	})
}

func TestASpeakerInAnotherNamespaceMustConsent(t *testing.T) {
	t.Parallel()
	r := newRig(t, cfptest.Server)
	r.addNamespace()
	controller := r.start()
	proposal := newProposal("p", "title", "s")
	proposal.Namespace, proposal.Spec.SpeakerRef.Namespace = r.other, &r.Namespace
	r.Create(proposal)
	missing := r.WaitCondition(proposal, "Ready", metav1.ConditionFalse, "SpeakerNotFound")
	version := proposal.ResourceVersion

	refusing := newSpeaker("s", "bio")
	refusing.Annotations = map[string]string{settle.AllowNamespacesAnnotation: r.other + "x"}
	r.createReady(refusing)
	controller.Settle()
	if refused := r.WaitCondition(proposal, "Ready", metav1.ConditionFalse, ""); proposal.ResourceVersion != version {
		t.Errorf("refused reads %q, and missing reads %q", refused.Message, missing.Message)
	}
	r.remove(refusing)

	speaker := newSpeaker("s", "bio")
	speaker.Annotations = map[string]string{settle.AllowNamespacesAnnotation: "one, " + r.other}
	r.createReady(speaker)
	r.WaitReady(proposal)
	r.Delete(speaker)
	r.awaitTrue(speaker, "Reconciling", "InUse", "Proposal "+r.other+"/p")
	r.Edit(speaker, func() { delete(speaker.Annotations, settle.AllowNamespacesAnnotation) })
	r.WaitGone(speaker)
}

func TestDraftsInAnotherNamespaceLeaveNoSpeakerBehind(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		r.addNamespace()
		r.start()
		host := func(name string) (*talksv1.Speaker, *talksv1.Proposal) {
			speaker, guest := newSpeaker(name, "bio"), newProposal(name, "title", name)
			speaker.Annotations = map[string]string{settle.AllowNamespacesAnnotation: r.other}
			guest.Namespace, guest.Spec.SpeakerRef.Namespace = r.other, &r.Namespace
			return speaker, guest
		}
		leave := func(speaker *talksv1.Speaker) {
			r.Edit(speaker, func() { delete(speaker.Annotations, settle.AllowNamespacesAnnotation) })
			r.remove(speaker)
		}
		speaker, guest := host("s")
		r.createReady(speaker, guest)
		leave(speaker)
		r.expect(r.bio("s"), absent)
		r.expect(r.title("b-s"), absent)
		speaker, _ = host("s")
		r.createReady(speaker)
		r.await(r.title, "b-s", "title")

		// A draft that no Proposal would write again is not ours to delete.
		r.must(r.cfp.Proposals.Create(t.Context(), cfp.Proposal{ID: r.id("by-hand"), Title: "mine", Type: "talk", SpeakerID: r.id("s"), Submission: cfp.Submission{Status: cfp.Draft}}))
		leave(speaker)
		r.expect(r.bio("s"), "bio")
		r.expect(r.title("by-hand"), "mine")
		r.expect(r.title("b-s"), "title")
	})
}

func TestAGatewaysNotFoundDoesNotEndADeletion(t *testing.T) {
	t.Parallel()
	r := newRig(t, cfptest.Server)
	r.start()
	speaker := newSpeaker("s", "bio")
	r.createReady(speaker)
	r.proxy.Inject(func(w http.ResponseWriter, req *http.Request, _ http.Handler) { http.NotFound(w, req) })
	r.Delete(speaker)
	r.awaitTrue(speaker, "FetchFailed", "Error", "check the CFP's URL")
	r.proxy.Inject(nil)
	r.WaitGone(speaker)
	r.expect(r.bio("s"), absent)
}

func TestTakesOverFromTheTutorialsController(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		kept, deleted, neverCreated := newSpeaker("kept", "new"), newSpeaker("deleted", "new"), newSpeaker("never", "new")
		for _, s := range []*talksv1.Speaker{kept, deleted, neverCreated} {
			s.Finalizers = []string{talksv1.Finalizer}
			if r.Create(s); s != neverCreated {
				s.Status.ID = r.id(s.Name)
				r.must(nil, r.Client.Status().Update(t.Context(), s))
				r.must(r.cfp.Speakers.Create(t.Context(), cfp.Speaker{ID: s.Status.ID, Name: "Old", Bio: "old", Email: "old@example.com"}))
			}
		}
		r.Delete(deleted)
		r.Delete(neverCreated)
		r.start()
		r.WaitReady(kept)
		r.WaitGone(deleted)
		r.WaitGone(neverCreated)
		r.expect(r.bio("kept"), "new")
		r.expect(r.bio("deleted"), absent)
		if n := r.proxy.Count(http.MethodPost); n != 0 {
			t.Errorf("%d POSTs", n)
		}
	})
}
