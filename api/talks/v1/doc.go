// Package v1 holds Speaker and Proposal, which stand for records in a conference's call for papers (CFP).
//
// +kubebuilder:object:generate=true
// +groupName=talks.kubecon.na
// +groupGoName=Talks
package v1
