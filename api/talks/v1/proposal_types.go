package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Proposal is a talk offered to the call for papers (CFP). Its record there has the ID NAMESPACE-NAME.
// A draft follows this object and is deleted with it. A final proposal no longer changes, and
// stays in the CFP when this object is deleted. Its spec can then be edited only while it is
// Stalled, or while the status shows that it has failed to get into the CFP.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=settle
// +kubebuilder:validation:XValidation:rule="!oldSelf.spec.final || self.spec == oldSelf.spec || (has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Stalled' || (c.type == 'Reconciling' && oldSelf.?status.submission.orValue('draft') != 'final')))",message="a final proposal cannot be changed: submit a new Proposal, and ask the conference to withdraw this one",fieldPath=".spec"
// +kubebuilder:printcolumn:name="Title",type=string,JSONPath=`.spec.title`,priority=1
// +kubebuilder:printcolumn:name="Speaker",type=string,JSONPath=`.spec.speakerRef.name`
// +kubebuilder:printcolumn:name="Submission",type=string,JSONPath=`.status.submission`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Proposal struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what the record should say.
	// +required
	Spec ProposalSpec `json:"spec,omitzero"`

	// status is what the controller last saw.
	// +optional
	// +default={"observedGeneration":0}
	Status ProposalStatus `json:"status,omitzero"`
}

// ProposalSpec describes a talk.
//
// +kubebuilder:validation:XValidation:rule="!self.final || (has(self.title) && has(self.abstract))",message="a final proposal needs a title and an abstract"
type ProposalSpec struct {
	// title is the name of the talk. A final proposal needs one.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=300
	Title string `json:"title,omitempty"`

	// abstract says what the talk is about. A final proposal needs one.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=20000
	Abstract string `json:"abstract,omitempty"`

	// type is the format: talk (the default), tutorial, keynote or lightning.
	// +optional
	// +default="talk"
	Type ProposalType `json:"type,omitempty"`

	// final submits the proposal for good. The default is false, a draft.
	// +optional
	// +default=false
	Final *bool `json:"final,omitempty"`

	// speakerRef names the Speaker who gives the talk. The Proposal waits until that is in the CFP.
	// +required
	SpeakerRef SpeakerRef `json:"speakerRef,omitzero"`
}

// ProposalType is the format of a talk.
//
// +kubebuilder:validation:Enum=talk;tutorial;keynote;lightning
type ProposalType string

// The formats.
const (
	ProposalTypeTalk      ProposalType = "talk"
	ProposalTypeTutorial  ProposalType = "tutorial"
	ProposalTypeKeynote   ProposalType = "keynote"
	ProposalTypeLightning ProposalType = "lightning"
)

// SpeakerRef names a Speaker.
type SpeakerRef struct {
	// name is the name of the Speaker object.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')",message="must be the metadata.name of a Speaker"
	Name string `json:"name,omitempty"`

	// namespace is the Speaker's namespace; by default, or if empty, the Proposal's own.
	// A Speaker elsewhere must consent, with the annotation settle.dev/allow-namespaces.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$')",message="must be the name of a namespace"
	Namespace *string `json:"namespace,omitempty"`
}

// Submission says how far a proposal has come.
//
// +kubebuilder:validation:Enum=draft;final
type Submission string

// The states of a submission.
const (
	SubmissionDraft Submission = "draft"
	SubmissionFinal Submission = "final"
)

// ProposalStatus is the state of a proposal's record.
//
// +kubebuilder:validation:MinProperties=1
type ProposalStatus struct {
	// conditions holds Ready and, only while they are true, Reconciling, Stalled, Paused,
	// CreateFailed, UpdateFailed, FetchFailed and DeleteFailed.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation that this status describes. It is 0 until the operator has seen the object.
	// +optional
	// +default=0
	// +kubebuilder:validation:Minimum=0
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// submission is draft or final, as the CFP has it.
	// +optional
	Submission Submission `json:"submission,omitempty"`

	// speakerRef names the Speaker that the record refers to. When the spec names another,
	// this one is still held from deletion until the record has followed.
	// +optional
	SpeakerRef SpeakerRef `json:"speakerRef,omitzero"`

	// lastUpdate is when the record was last written, by the CFP's clock.
	// +optional
	LastUpdate *metav1.Time `json:"lastUpdate,omitempty"`
}

// ProposalList is a list of Proposal objects.
//
// +kubebuilder:object:root=true
type ProposalList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Proposal `json:"items"`
}
