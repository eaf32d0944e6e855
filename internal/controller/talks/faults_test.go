package talks_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/cfptest"
)

// Each test here is a fault of the KubeCon tutorial's controllers.

func TestALostStatusMakesNoSecondCreate(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		speaker, proposal := newSpeaker("s", "bio"), newProposal("p", "one", "s")
		controller := r.start()
		r.createReady(speaker, proposal)
		controller.Stop()

		r.Edit(proposal, func() { proposal.Spec.Title = "two" })
		speaker.Status, proposal.Status = talksv1.SpeakerStatus{}, talksv1.ProposalStatus{}
		r.must(nil, r.Client.Status().Update(t.Context(), speaker))
		r.must(nil, r.Client.Status().Update(t.Context(), proposal))
		r.start()
		r.WaitReady(speaker)
		r.WaitReady(proposal)
		r.expect(r.title("p"), "two")
		if n := r.proxy.Count(http.MethodPost); n != 2 {
			t.Errorf("%d POSTs, want one for each object", n)
		}
	})
}

func TestAnObjectWhoseRecordIsGoneCanBeDeleted(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		speaker, proposal := newSpeaker("s", "bio"), newProposal("p", "title", "s")
		controller := r.start()
		r.createReady(speaker, proposal)
		controller.Settle()
		r.must(nil, r.cfp.Proposals.Delete(t.Context(), r.id("p")))
		r.must(nil, r.cfp.Speakers.Delete(t.Context(), r.id("s")))
		r.remove(proposal, speaker)
	})
}

func TestRecordsEditedOrDeletedInTheCFPAreRepaired(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		r.options.Interval = 200 * time.Millisecond
		r.start()
		r.createReady(newSpeaker("s", "bio"), newProposal("p", "title", "s"))
		r.must(r.cfp.Speakers.Update(t.Context(), cfp.Speaker{ID: r.id("s"), Name: "Other", Bio: "edited", Email: "x@example.com"}))
		r.must(nil, r.cfp.Proposals.Delete(t.Context(), r.id("p")))
		r.await(r.bio, "s", "bio")
		r.await(r.title, "p", "title")
	})
}

func TestDriftChecksWriteNothingAtRest(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		r.options.Interval = 100 * time.Millisecond
		controller := r.start()
		r.createReady(newSpeaker("s", "bio"), newProposal("p", "title", "s"))
		controller.Settle()
		reads := r.proxy.Count(http.MethodGet)
		r.Eventually(func() error {
			if n := r.proxy.Count(http.MethodGet) - reads; n < 6 {
				return fmt.Errorf("only %d drift checks", n)
			}
			return nil
		})
		if puts, requests := r.proxy.Count(http.MethodPut), controller.Requests(); puts != 0 || len(requests) != 0 {
			t.Errorf("%d PUTs, and to the API server %q", puts, requests.Strings())
		}
	})
}

func TestTheSecondObjectWithAnIDNeverTouchesTheRecord(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		r.addNamespace()
		controller := r.start()
		holder := newSpeaker("b-c", "holder")
		r.createReady(holder)
		rival := func(annotations map[string]string) *talksv1.Speaker {
			s := newSpeaker("c", "rival")
			s.Namespace, s.Annotations = r.other, annotations
			r.Create(s)
			r.awaitTrue(s, "Stalled", "IDTaken", "Speaker "+r.Namespace+"/b-c")
			return s
		}
		r.remove(rival(nil))
		r.remove(rival(holder.Annotations))
		r.remove(rival(map[string]string{"settle.dev/claim-record": r.other + "/c holds " + r.id("b-c")}))

		waiting := rival(nil)
		controller.Stop()
		r.start().Settle()
		r.expect(r.bio("b-c"), "holder")
		if n := r.proxy.Count(http.MethodPost, http.MethodPut, http.MethodDelete); n != 1 {
			t.Errorf("%d writes, want only the holder's POST", n)
		}

		r.remove(holder)
		r.WaitReady(waiting)
		r.expect(r.bio("b-c"), "rival")
	})
}

func TestAProposalWaitsForItsSpeakerWithNoRetries(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		// Only a watch can start the next pass.
		r.options.MinBackoff, r.options.MaxBackoff, r.options.Interval = time.Hour, time.Hour, time.Hour
		controller := r.start()
		proposal := newProposal("p", "title", "s")
		r.Create(proposal)
		r.awaitTrue(proposal, "Reconciling", "SpeakerNotFound", "Speaker s")
		controller.Settle()
		if log := controller.Log(); strings.Contains(log, "Reconciler error") || r.proxy.Count() != 0 {
			t.Errorf("waiting cost %d calls, or an error", r.proxy.Count())
		}
		r.Create(newSpeaker("s", "bio"))
		r.WaitReady(proposal)
	})
}

func TestLongTextAndOrdinaryAddressesAreAccepted(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		speaker, proposal := newSpeaker("s", ""), newProposal("p", strings.Repeat("é", 300), "s")
		speaker.Spec.Email, proposal.Spec.Abstract = "first_last+cfp@mail.example.com", strings.Repeat("🎤<\n", 6666)
		r.start()
		r.createReady(speaker, proposal)
		r.expect(r.title("p"), proposal.Spec.Title)
	})
}

func TestASpeakerWithNoEmailStallsWithoutCalls(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		speaker, proposal := newSpeaker("s", "bio"), newProposal("p", "title", "s")
		speaker.Spec.Email = ""
		r.start()
		r.Create(speaker, proposal)
		r.awaitTrue(speaker, "Stalled", "EmailMissing", "spec.email")
		r.awaitTrue(proposal, "Reconciling", "SpeakerNotReady", "Speaker s")
		if n := r.proxy.Count(); n != 0 {
			t.Errorf("%d calls", n)
		}
		r.Edit(speaker, func() { speaker.Spec.Email = "speaker@example.com" })
		r.WaitReady(proposal)
	})
}

func TestAFinalProposalCannotBeEdited(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		controller := r.start()
		proposal := newProposal("p", "one", "s")
		r.createReady(newSpeaker("s", "bio"), proposal)
		r.Edit(proposal, func() { final(proposal) })
		r.WaitReady(proposal)
		if proposal.Status.Submission != talksv1.SubmissionFinal || proposal.Status.LastUpdate == nil {
			t.Errorf("status: %+v", proposal.Status)
		}
		controller.Settle()
		for _, edit := range []func(*talksv1.ProposalSpec){
			func(s *talksv1.ProposalSpec) { s.Title = "two" },
			func(s *talksv1.ProposalSpec) { s.Final = nil },
		} {
			edited := proposal.DeepCopy()
			edit(&edited.Spec)
			if err := r.Client.Update(t.Context(), edited); err == nil || !strings.Contains(err.Error(), "a final proposal cannot be changed") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestAProposalThatBecameFinalInTheCFPStallsUntilTheSpecMatches(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		controller := r.start()
		proposal := newProposal("p", "one", "s")
		r.createReady(newSpeaker("s", "bio"), proposal)
		controller.Settle()
		record, err := r.cfp.Proposals.Get(t.Context(), r.id("p"))
		r.must(record, err)
		record.Final, record.Submission.Status = true, cfp.Final
		r.must(r.cfp.Proposals.Update(t.Context(), *record))

		r.Edit(proposal, func() { final(proposal).Spec.Title = "two" })
		r.awaitTrue(proposal, "Stalled", "Final", "make the spec match")
		r.expect(r.title("p"), "one")
		r.Edit(proposal, func() { proposal.Spec.Title = "one" })
		r.WaitReady(proposal)
	})
}

func TestAFinalProposalThatTheCFPRefusedCanBeCorrected(t *testing.T) {
	t.Parallel()
	r := newRig(t, cfptest.Tutorial)
	proposal := final(newProposal("p", "title", "typo"))
	proposal.Spec.Type = talksv1.ProposalTypeKeynote
	r.start()
	r.Create(newSpeaker("s", "bio"), proposal)
	r.WaitCondition(proposal, "Ready", metav1.ConditionFalse, "SpeakerNotFound")
	r.Edit(proposal, func() { proposal.Spec.SpeakerRef.Name = "s" })
	r.awaitTrue(proposal, "Stalled", "Refused", "unknown type keynote")
	r.awaitTrue(proposal, "CreateFailed", "Refused", "")
	r.Edit(proposal, func() { proposal.Spec.Type = talksv1.ProposalTypeTalk })
	if r.WaitReady(proposal); meta.FindStatusCondition(proposal.Status.Conditions, "CreateFailed") != nil {
		t.Errorf("CreateFailed went stale: %v", proposal.Status.Conditions)
	}
}
