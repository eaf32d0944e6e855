package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodSet keeps a number of pods running, as a ReplicaSet does.
// Whoever may create one can run pods in its namespace.
//
// +genclient
// +genclient:method=GetScale,verb=get,subresource=scale,result=k8s.io/api/autoscaling/v1.Scale
// +genclient:method=UpdateScale,verb=update,subresource=scale,input=k8s.io/api/autoscaling/v1.Scale,result=k8s.io/api/autoscaling/v1.Scale
// +kubebuilder:object:root=true
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=unapproved, a teaching example"
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:resource:categories=settle
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name becomes a label on the pods: shorten it to 63 characters"
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.replicas`
// +kubebuilder:printcolumn:name="Available",type=integer,JSONPath=`.status.availableReplicas`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PodSet struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says how many pods to run, and which.
	// +required
	Spec PodSetSpec `json:"spec,omitzero"`

	// status is what the controller last saw.
	// +optional
	// +default={"observedGeneration":0}
	Status PodSetStatus `json:"status,omitzero"`
}

// PodSetSpec describes the pods.
//
// +kubebuilder:validation:XValidation:rule="self.?template.metadata.labels.app.hasValue() ? oldSelf.?template.metadata.labels.app.hasValue() && self.template.metadata.labels['app'] == oldSelf.template.metadata.labels['app'] : !oldSelf.?template.metadata.labels.app.hasValue()",message="template.metadata.labels.app selects the pods and cannot change: make a new PodSet"
type PodSetSpec struct {
	// replicas is the number of pods, from 0 to 10000. The default is 1.
	// +optional
	// +default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000
	Replicas *int32 `json:"replicas,omitempty"`

	// template describes new pods; a change leaves existing ones alone. By default they run
	// busybox with "sleep 3600". Pods are selected by their label app, which is the PodSet's
	// name unless the template sets it. A pod that loses that label is released and replaced.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.?spec.restartPolicy.orValue('Always') == 'Always' && !self.?spec.activeDeadlineSeconds.hasValue()",message="pods that end would be replaced for ever: leave out restartPolicy and activeDeadlineSeconds, or use a Job"
	Template *corev1.PodTemplateSpec `json:"template,omitempty"`
}

// PodSetStatus is the state of the pods.
//
// +kubebuilder:validation:MinProperties=1
type PodSetStatus struct {
	// conditions holds Ready and, only while they are true, Reconciling, Stalled and Paused.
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

	// replicas is the number of pods that have not ended and are not being deleted.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`

	// availableReplicas is how many of those are ready.
	// +optional
	// +kubebuilder:validation:Minimum=0
	AvailableReplicas *int32 `json:"availableReplicas,omitempty"`

	// selector is the label selector of the pods, as kubectl and autoscalers take it.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Selector string `json:"selector,omitempty"`
}

// PodSetList is a list of PodSet objects.
//
// +kubebuilder:object:root=true
type PodSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PodSet `json:"items"`
}
