package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BeforeRollout is a migration.
//
// +kubebuilder:validation:XValidation:rule="has(self.command) && size(self.command) > 0 || has(self.args) && size(self.args) > 0",message="set command or args, or the Job would run the app itself"
type BeforeRollout struct {
	// command replaces the app's command and args.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// args replaces the app's args.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// timeoutSeconds is how long it may run before it counts as failed. The default is 600.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds int64 `json:"timeoutSeconds,omitempty"`
}

// Job is a task on a schedule. A run is skipped while the one before it is still going.
type Job struct {
	// name makes the CronJob's name, APP-NAME.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=50
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name,omitempty"`

	// schedule is in cron format, such as "0 3 * * *" or "@hourly".
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self.matches('^(@.+|[^ ]+( +[^ ]+){4})$')",message="use five fields, such as '0 3 * * *', or a word such as @daily"
	Schedule string `json:"schedule,omitempty"`

	// timeZone is a name such as Europe/Berlin. The default is that of the control plane, usually UTC.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// command replaces the app's command and args.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// args replaces the app's args.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// suspend starts no further runs.
	// +optional
	Suspend *bool `json:"suspend,omitempty"`

	// timeoutSeconds is how long a run may take, with its retries, before it counts as failed. By default there is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	TimeoutSeconds int64 `json:"timeoutSeconds,omitempty"`

	// retries is how often a run is tried again after a failure. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Retries *int32 `json:"retries,omitempty"`

	// size names a preset of CPU and memory, in place of the app's size and resources.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Size string `json:"size,omitempty"`

	// resources overrides single values of the job's size, or else of the app's resources.
	// +optional
	Resources *Resources `json:"resources,omitempty"`

	// env sets environment variables, over those of the app.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=1000
	Env []corev1.EnvVar `json:"env,omitempty"`
}

// JobResult says how a run has ended.
//
// +kubebuilder:validation:Enum=Succeeded;Failed
type JobResult string

const (
	// JobSucceeded is the result of a run that has completed.
	JobSucceeded JobResult = "Succeeded"
	// JobFailed is the result of a run that has failed, has run out of time, or was deleted before its end.
	JobFailed JobResult = "Failed"
)

// JobStatus shows how the last run of a job has ended.
type JobStatus struct {
	// name is the job's.
	// +required
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name,omitempty"`

	// lastResult is Succeeded or Failed. It is absent until a run has ended.
	// +optional
	LastResult JobResult `json:"lastResult,omitempty"`

	// lastScheduleTime is when the latest run was due.
	// +optional
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`

	// lastSuccessfulTime is when a run has last completed.
	// +optional
	LastSuccessfulTime *metav1.Time `json:"lastSuccessfulTime,omitempty"`
}
