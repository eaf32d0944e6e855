package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle-k8s/settle/internal/manifest"
)

// DefaultWebhookPort is where controller-runtime serves webhooks.
const DefaultWebhookPort = 9443

// Install is the Deployment among the setup's objects that would run the controller in a real cluster. A shake
// runs the controller as a process in its place.
type Install struct {
	Deployment manifest.Object
	// Namespace and Account name the service account.
	Namespace, Account string
	Container          corev1.Container

	pod   corev1.PodTemplateSpec
	setup []manifest.Object
}

// decode converts an object to its Go type.
func decode[T any](o manifest.Object) (*T, error) {
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed); err != nil {
		return nil, o.Errorf("", "%v", err)
	}
	return typed, nil
}

// Installs returns one for each Deployment in the setup. Those that look like a controller's come first.
func Installs(setup []manifest.Object) (installs []*Install, err error) {
	for _, o := range setup {
		if IDOf(o.Unstructured).Kind != "deployment.apps" {
			continue
		}
		deployment, err := decode[appsv1.Deployment](o)
		if err != nil {
			return nil, err
		}
		pod := deployment.Spec.Template
		containers := slices.DeleteFunc(slices.Clone(pod.Spec.Containers), func(c corev1.Container) bool { return c.Name == "kube-rbac-proxy" })
		if len(containers) == 0 {
			continue
		}
		main := cmp.Or(pod.Annotations["kubectl.kubernetes.io/default-container"], "manager")
		install := &Install{
			Deployment: o, Namespace: cmp.Or(o.GetNamespace(), "default"), Account: cmp.Or(pod.Spec.ServiceAccountName, "default"),
			Container: containers[max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == main }))],
			pod:       pod, setup: setup,
		}
		if controllerNames.MatchString(o.GetName()) {
			installs = slices.Insert(installs, 0, install)
		} else {
			installs = append(installs, install)
		}
	}
	return installs, nil
}

var controllerNames = regexp.MustCompile(`(manager|operator|controller)$`)

// ServiceAccount returns the account as NAMESPACE/NAME.
func (in *Install) ServiceAccount() string { return in.Namespace + "/" + in.Account }

// find returns the object of the setup with this kind and name in the install's namespace.
func (in *Install) find(kind, name string) (manifest.Object, bool) {
	i := slices.IndexFunc(in.setup, func(o manifest.Object) bool {
		return o.GetKind() == kind && o.GetName() == name && cmp.Or(o.GetNamespace(), "default") == in.Namespace
	})
	if i < 0 {
		return manifest.Object{}, false
	}
	return in.setup[i], true
}

// values returns the data of a ConfigMap or Secret of the setup, or nil.
func (in *Install) values(kind, name string) map[string]string {
	o, found := in.find(kind, name)
	values := map[string]string{}
	if !found {
		return nil
	} else if kind == "ConfigMap" {
		if configMap, err := decode[corev1.ConfigMap](o); err == nil {
			values = configMap.Data
		}
	} else if secret, err := decode[corev1.Secret](o); err == nil { // The API server reports a wrong one when it is applied.
		for key, value := range secret.Data {
			values[key] = string(value)
		}
		maps.Copy(values, secret.StringData)
	}
	return values
}

var references = regexp.MustCompile(`\$\([\w.-]+\)`)

// Expand replaces each $(NAME) as the kubelet does in a container's arguments and environment.
func Expand(text string, env map[string]string) string {
	return references.ReplaceAllStringFunc(text, func(reference string) string {
		if value, found := env[reference[2:len(reference)-1]]; found {
			return value
		}
		return reference
	})
}

// Environment returns the container's variables for the pod of a replica. One whose source is not in the setup is left out.
func (in *Install) Environment(replica int) map[string]string {
	env := map[string]string{}
	for _, from := range in.Container.EnvFrom {
		var values map[string]string
		if from.ConfigMapRef != nil {
			values = in.values("ConfigMap", from.ConfigMapRef.Name)
		} else if from.SecretRef != nil {
			values = in.values("Secret", from.SecretRef.Name)
		}
		for key, value := range values {
			env[from.Prefix+key] = value
		}
	}
	fields := map[string]string{
		"metadata.namespace": in.Namespace, "metadata.name": fmt.Sprint(in.Deployment.GetName(), "-", replica),
		"spec.serviceAccountName": in.Account, "spec.nodeName": "localhost", "status.podIP": "127.0.0.1", "status.hostIP": "127.0.0.1",
	}
	for key, value := range in.pod.Labels {
		fields["metadata.labels['"+key+"']"] = value
	}
	for key, value := range in.pod.Annotations {
		fields["metadata.annotations['"+key+"']"] = value
	}
	for _, variable := range in.Container.Env {
		value, found := Expand(variable.Value, env), variable.ValueFrom == nil
		switch from := variable.ValueFrom; {
		case found:
		case from.FieldRef != nil:
			value, found = fields[from.FieldRef.FieldPath]
		case from.ConfigMapKeyRef != nil:
			value, found = in.values("ConfigMap", from.ConfigMapKeyRef.Name)[from.ConfigMapKeyRef.Key]
		case from.SecretKeyRef != nil:
			value, found = in.values("Secret", from.SecretKeyRef.Name)[from.SecretKeyRef.Key]
		}
		if found {
			env[variable.Name] = value
		}
	}
	return env
}

// Mount is a volume as the container sees it.
type Mount struct {
	Path string
	// Source is the ConfigMap or Secret that fills it. Its Kind is empty for any other volume, which stays empty.
	Source ID
	// InSetup is false for a source that something else would make, such as a certificate from cert-manager.
	InSetup bool

	subPath string
	items   []corev1.KeyToPath
}

// Mounts returns the container's volumes.
func (in *Install) Mounts() (mounts []Mount) {
	for _, at := range in.Container.VolumeMounts {
		m := Mount{Path: path.Clean("/" + at.MountPath), subPath: at.SubPath}
		for _, volume := range in.pod.Spec.Volumes {
			switch {
			case volume.Name != at.Name:
			case volume.ConfigMap != nil:
				m.Source, m.items = ID{"configmap", in.Namespace, volume.ConfigMap.Name}, volume.ConfigMap.Items
				_, m.InSetup = in.find("ConfigMap", m.Source.Name)
			case volume.Secret != nil:
				m.Source, m.items = ID{"secret", in.Namespace, volume.Secret.SecretName}, volume.Secret.Items
				_, m.InSetup = in.find("Secret", m.Source.Name)
			}
		}
		mounts = append(mounts, m)
	}
	return mounts
}

// IsFile reports whether the mount is one key of its source, and not a folder.
func (m Mount) IsFile() bool { return m.subPath != "" && m.Source.Kind != "" }

// Files returns the files that the data of the source gives, by their absolute paths.
func (m Mount) Files(data map[string][]byte) map[string][]byte {
	files := map[string][]byte{}
	for key, content := range data {
		name := key
		if i := slices.IndexFunc(m.items, func(item corev1.KeyToPath) bool { return item.Key == key }); i >= 0 {
			name = m.items[i].Path
		} else if len(m.items) > 0 {
			continue
		}
		if m.subPath == "" {
			files[path.Join(m.Path, path.Clean("/"+name))] = content
		} else if name == m.subPath {
			files[m.Path] = content
		}
	}
	return files
}

// WebhookPort returns the port of the container to which a port of a Service leads.
func (in *Install) WebhookPort(service string, port int32) int {
	o, _ := in.find("Service", service)
	if o.Unstructured == nil {
		return DefaultWebhookPort
	}
	typed, err := decode[corev1.Service](o)
	if err != nil {
		return DefaultWebhookPort
	}
	for _, p := range typed.Spec.Ports {
		if p.Port != port {
			continue
		}
		if p.TargetPort.Type == intstr.Int {
			return int(cmp.Or(p.TargetPort.IntVal, port))
		}
		for _, named := range in.Container.Ports {
			if strings.EqualFold(named.Name, p.TargetPort.StrVal) {
				return int(named.ContainerPort)
			}
		}
	}
	return DefaultWebhookPort
}
