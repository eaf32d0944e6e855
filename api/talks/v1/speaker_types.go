package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Finalizer keeps a Speaker or Proposal until its record has been dealt with.
const Finalizer = "finalizers.talks.kubecon.na"

// Speaker is a person in the call for papers (CFP). Its record there has the ID NAMESPACE-NAME.
// Proposals in other namespaces may use it only if its annotation settle.dev/allow-namespaces
// lists them, separated by commas, or is "*".
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=settle
// +kubebuilder:printcolumn:name="Speaker",type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="Email",type=string,JSONPath=`.spec.email`,priority=1
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Speaker struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what the record should say.
	// +required
	Spec SpeakerSpec `json:"spec,omitzero"`

	// status is what the controller last saw.
	// +optional
	// +default={"observedGeneration":0}
	Status SpeakerStatus `json:"status,omitzero"`
}

// SpeakerSpec describes a speaker.
type SpeakerSpec struct {
	// name is the speaker's full name.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=300
	Name string `json:"name,omitempty"`

	// bio introduces the speaker.
	// +optional
	// +kubebuilder:validation:MaxLength=20000
	Bio *string `json:"bio,omitempty"`

	// email is where the conference reaches the speaker. The CFP takes no speaker
	// without one, so until it is set the Speaker is Stalled.
	// +optional
	// +kubebuilder:validation:MinLength=3
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:XValidation:rule="self.matches('^[^@[:space:]]+@[^@[:space:]]+$')",message="must be an e-mail address, such as name@example.com"
	Email string `json:"email,omitempty"`
}

// SpeakerStatus is the state of a speaker's record.
//
// +kubebuilder:validation:MinProperties=1
type SpeakerStatus struct {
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

	// id is the ID of the record, once this Speaker has one.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=400
	ID string `json:"id,omitempty"`
}

// SpeakerList is a list of Speaker objects.
//
// +kubebuilder:object:root=true
type SpeakerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Speaker `json:"items"`
}
