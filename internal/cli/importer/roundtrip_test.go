package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/cli/yamltext"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/manifest"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatal(...any)
	Errorf(string, ...any)
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// roundTrip imports, prints, reads and renders, and checks that all that
// the originals said is still said. It returns the printed text and the number of apps.
func roundTrip(t tester, originals []manifest.Object) (text string, result *Result, apps int) {
	t.Helper()
	result, err := FromFiles(originals, "")
	check(t, err)
	var documents []string
	for _, obj := range result.Objects {
		data, err := yamltext.Compact(obj)
		check(t, err)
		documents = append(documents, string(data))
	}
	text = strings.Join(documents, "---\n")
	printed, err := manifest.Parse("output", []byte(text))
	check(t, err)
	input, err := offline.Load(printed, "")
	check(t, err)
	after, _, err := input.Render()
	check(t, err)
	for _, other := range input.Others {
		after = append(after, other.Unstructured)
	}

	var before []*unstructured.Unstructured
	for _, o := range originals {
		before = append(before, o.Desired())
	}
	for _, was := range before {
		same := slices.DeleteFunc(slices.Clone(after), func(u *unstructured.Unstructured) bool {
			return u.GetKind() != was.GetKind() || u.GetName() != was.GetName()
		})
		if len(same) != 1 {
			t.Fatal(fmt.Sprintf("there are %d of %s %s in\n%s", len(same), was.GetKind(), was.GetName(), text))
		}
		old, now := facts(t, was, before), facts(t, same[0], after)
		for _, fact := range slices.Sorted(maps.Keys(old)) {
			noted := fact == ".automountServiceAccountToken" && strings.Contains(strings.Join(result.Notes, "\n"), was.GetName()+" gets automountServiceAccountToken false")
			if old[fact] != now[fact] && !noted {
				t.Errorf("%s %s: %s was %s and is %q, in\n%s", was.GetKind(), was.GetName(), fact, old[fact], now[fact], text)
			}
		}
		for fact := range now {
			if _, had := old[fact]; !had && (strings.Contains(fact, "ecurityContext") || strings.Contains(fact, "resources.limits")) {
				t.Errorf("%s %s: it was tightened by %s", was.GetKind(), was.GetName(), fact)
			}
		}
	}
	return text, result, len(input.Apps)
}

// facts flattens what an object means into paths and values. It resolves what
// may be spelled in several ways: volume names, target ports, quantities, inherited security settings and sidecars.
func facts(t tester, u *unstructured.Unstructured, all []*unstructured.Unstructured) map[string]string {
	out := map[string]string{}
	obj, err := offline.Scheme.New(u.GroupVersionKind())
	if err != nil {
		flatten("", u.Object, out)
		return out
	}
	check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, obj))
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		pod := &obj.Spec.Template.Spec
		for _, c := range render.Containers(pod) {
			s := render.EffectiveContext(pod, c)
			s.Privileged, s.ReadOnlyRootFilesystem = unless(s.Privileged, false), unless(s.ReadOnlyRootFilesystem, false)
			c.SecurityContext = &s
		}
		if s := pod.SecurityContext; s != nil {
			s.RunAsUser, s.RunAsGroup, s.RunAsNonRoot, s.SeccompProfile = nil, nil, nil, nil
		}
		pod.InitContainers = slices.DeleteFunc(pod.InitContainers, func(c corev1.Container) bool {
			if out["order"] += c.Name + " "; !isSidecar(c) {
				return false
			}
			out["order"], c.RestartPolicy = strings.TrimSuffix(out["order"], c.Name+" "), nil
			pod.Containers = append(pod.Containers, c)
			return true
		})
		for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
			for _, env := range c.Env {
				out["order of env in "+c.Name] += env.Name + " "
			}
			for i, m := range c.VolumeMounts {
				source, _ := json.Marshal(pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name })].VolumeSource)
				c.VolumeMounts[i].Name = string(source)
			}
		}
		for _, c := range render.Containers(pod) {
			if c.ImagePullPolicy == "" {
				c.ImagePullPolicy = corev1.PullAlways
				if strings.Contains(c.Image, ":") && !strings.HasSuffix(c.Image, ":latest") {
					c.ImagePullPolicy = corev1.PullIfNotPresent
				}
			}
		}
		reset(&pod.RestartPolicy, corev1.RestartPolicyAlways)
		pod.Volumes, pod.ServiceAccountName = nil, cmp.Or(pod.ServiceAccountName, "default")
		if !slices.ContainsFunc(all, func(u *unstructured.Unstructured) bool { return u.GetKind() == "HorizontalPodAutoscaler" }) {
			obj.Spec.Replicas = cmp.Or(obj.Spec.Replicas, new(int32(1)))
		}
	case *corev1.Service:
		for i := range obj.Spec.Ports {
			obj.Spec.Ports[i].TargetPort = targetOf(t, obj, obj.Spec.Ports[i], all)
		}
	case *autoscalingv2.HorizontalPodAutoscaler:
		// The only container of a pod stands for the pod.
		for i, metric := range obj.Spec.Metrics {
			if m := metric.ContainerResource; m != nil && hasOneContainer(obj.Spec.ScaleTargetRef.Name, all) {
				obj.Spec.Metrics[i] = autoscalingv2.MetricSpec{Type: "Resource", Resource: &autoscalingv2.ResourceMetricSource{Name: m.Name, Target: m.Target}}
			}
		}
	case *corev1.ServiceAccount:
		obj.AutomountServiceAccountToken = cmp.Or(obj.AutomountServiceAccountToken, new(true))
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	check(t, err)
	delete(fields, "status")
	flatten("", fields, out)
	maps.DeleteFunc(out, func(path, value string) bool {
		label, isLabel := strings.CutPrefix(path, ".metadata.labels.")
		return isDefault.MatchString(path+"="+value) || isLabel && render.IsTracking(label) // A note names those labels.
	})
	return out
}

// isDefault matches the values that the API server fills in.
var isDefault = regexp.MustCompile(`(Probe\.(periodSeconds=10|failureThreshold=3|successThreshold=1|timeoutSeconds=1)|` +
	`\.(protocol=TCP|httpGet.scheme=HTTP|fieldRef.apiVersion=v1|revisionHistoryLimit=10|dnsPolicy=ClusterFirst))$`)

func hasOneContainer(deployment string, all []*unstructured.Unstructured) bool {
	return slices.ContainsFunc(all, func(u *unstructured.Unstructured) bool {
		containers, _, _ := unstructured.NestedSlice(u.Object, "spec", "template", "spec", "containers")
		return u.GetKind() == "Deployment" && u.GetName() == deployment && len(containers) == 1
	})
}

func targetOf(t tester, s *corev1.Service, port corev1.ServicePort, all []*unstructured.Unstructured) intstr.IntOrString {
	for _, u := range all {
		if u.GetKind() != "Deployment" {
			continue
		}
		var d appsv1.Deployment
		check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &d))
		for _, c := range render.Containers(&d.Spec.Template.Spec) {
			for _, p := range c.Ports {
				if p.Name != "" && p.Name == port.TargetPort.StrVal && selects(&metav1.LabelSelector{MatchLabels: s.Spec.Selector}, d.Spec.Template.Labels) {
					return intstr.FromInt32(p.ContainerPort)
				}
			}
		}
	}
	return cmp.Or(port.TargetPort, intstr.FromInt32(port.Port))
}

func flatten(path string, value any, out map[string]string) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, field := range value {
			flatten(path+"."+key, field, out)
		}
	case []any:
		for i, item := range value {
			key := fmt.Sprint(i)
			if m, ok := item.(map[string]any); ok && m["containerPort"] != nil {
				key = fmt.Sprint(m["containerPort"], cmp.Or[any](m["protocol"], "TCP"))
			} else if ok {
				key = fmt.Sprint(cmp.Or[any](m["mountPath"], m["port"], m["name"], i))
			}
			flatten(path+"["+key+"]", item, out)
		}
	default:
		out[path] = fmt.Sprint(value)
	}
}
