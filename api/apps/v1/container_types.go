package v1

import corev1 "k8s.io/api/core/v1"

// Container is an init container, or what a sidecar has in common with one.
type Container struct {
	// name is the container's name, which no other container of the pod may have.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name,omitempty"`

	// image is the container image. The default is the app's.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^\S+$`
	Image string `json:"image,omitempty"`

	// imagePullPolicy is Always, IfNotPresent or Never, as in a container.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// workingDir replaces the image's working directory, as in a container.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	WorkingDir string `json:"workingDir,omitempty"`

	// command replaces the image's entrypoint, as in a container.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// args replaces the image's arguments, as in a container.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// env sets environment variables, as in a container. The container does not get the app's.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=1000
	Env []corev1.EnvVar `json:"env,omitempty"`

	// envFrom takes environment variables from ConfigMaps and Secrets, as in a container.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// mounts puts files and storage into the container.
	// +optional
	// +listType=map
	// +listMapKey=path
	// +kubebuilder:validation:MaxItems=100
	Mounts []Mount `json:"mounts,omitempty"`

	// size names a preset of CPU and memory. By default an init container has the app's CPU and memory,
	// and a sidecar requests 10m of CPU and 32Mi of memory, and may use 128Mi.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Size string `json:"size,omitempty"`

	// resources overrides single values of the size.
	// +optional
	Resources *Resources `json:"resources,omitempty"`

	// security sets how the container is confined.
	// +optional
	Security *ContainerSecurity `json:"security,omitempty"`

	// inJobs set to false leaves the container out of the pods of jobs and migrations. The default is true.
	// +optional
	InJobs *bool `json:"inJobs,omitempty"`
}

// Sidecar is a container that runs beside the app.
type Sidecar struct {
	Container `json:",inline"`

	// ports lists what the sidecar listens on. They join the app's ports in the Service.
	// +optional
	// +listType=map
	// +listMapKey=port
	// +listMapKey=protocol
	// +kubebuilder:validation:MaxItems=50
	Ports []Port `json:"ports,omitempty"`

	// health says how to tell that the sidecar works. With a path or a startup probe, the app starts only once
	// that has passed. The default is a readiness probe that connects to its first TCP port in the Service.
	// +optional
	Health *Health `json:"health,omitempty"`
}
