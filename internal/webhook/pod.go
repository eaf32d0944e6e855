package webhook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// EnforceLabel, on a namespace, names the AppClass whose rules its pods must follow. Empty is the default class.
const EnforceLabel = "apps.settle.dev/enforce-class"

func (r readers) reviewPod(ctx context.Context, req admission.Request) (admission.Response, error) {
	var pod, old corev1.Pod
	if err := json.Unmarshal(req.Object.Raw, &pod); err != nil {
		return admission.Response{}, fmt.Errorf("decoding the pod: %w", err)
	}
	if len(req.OldObject.Raw) > 0 {
		if err := json.Unmarshal(req.OldObject.Raw, &old); err != nil {
			return admission.Response{}, fmt.Errorf("decoding the old pod: %w", err)
		}
	}
	var namespace corev1.Namespace
	if err := r.live.Get(ctx, client.ObjectKey{Name: req.Namespace}, &namespace); err != nil {
		return admission.Response{}, fmt.Errorf("reading the namespace: %w", err)
	}
	className, enforced := namespace.Labels[EnforceLabel]
	if !enforced {
		return admission.Allowed(""), nil
	}
	class, err := r.classOf(ctx, className)
	switch {
	case err != nil:
		return admission.Response{}, err
	case class == nil: // A restore may bring it back after the pods.
		return admission.Allowed("").WithWarnings(fmt.Sprintf("the pod was not checked: the namespace's label %s=%s matches no AppClass", EnforceLabel, className)), nil
	case class.Spec.Rules == nil:
		return admission.Allowed(""), nil
	}
	var refusals, warnings []string
	for _, f := range podFaults(class.Spec.Rules, &pod.Spec, &old.Spec) {
		if text := fmt.Sprintf("%s (rules.%s)", f.text, f.rule); render.Enforces(class.Spec.Rules, f.rule) {
			refusals = append(refusals, text)
		} else {
			warnings = append(warnings, fmt.Sprintf("a rule of AppClass %s is broken, but not enforced: %s", class.Name, text))
		}
	}
	if len(refusals) > 0 {
		return admission.Denied(fmt.Sprintf("AppClass %s refuses the pod: %s", class.Name, strings.Join(refusals[:min(len(refusals), maxFindings)], "; "))), nil
	}
	return admission.Allowed("").WithWarnings(warnings[:min(len(warnings), maxFindings)]...), nil
}

// fault is one way in which a pod breaks a rule.
type fault struct{ rule, text string }

// classOf asks the API server too if the cache has no such class, which may be a moment old.
func (r readers) classOf(ctx context.Context, name string) (*appsv1.AppClass, error) {
	class, err := myapp.ClassOf(ctx, r.cached, name)
	if class == nil && err == nil {
		return myapp.ClassOf(ctx, r.live, name)
	}
	return class, err
}

// podFaults checks only what differs from old, so that a pod from before the rules can still be debugged and mended.
func podFaults(rules *appsv1.Rules, pod, old *corev1.PodSpec) (faults []fault) {
	checkImage := func(field, image string) {
		if !render.ImageAllowed(rules.Registries, image) {
			faults = append(faults, fault{"registries", fmt.Sprintf("%s: %s is not from one of %v", field, image, rules.Registries)})
		}
	}
	checkContainers := func(list string, containers, before []corev1.Container) {
		for i, c := range containers {
			field, isNew := fmt.Sprintf("spec.%s[%d]", list, i), i >= len(before)
			if isNew || c.Image != before[i].Image {
				checkImage(field+".image", c.Image)
			}
			if isNew || !equality.Semantic.DeepEqual(c.Resources, before[i].Resources) {
				faults = slices.Concat(faults,
					missing(field+".resources.requests", "requiredRequests", rules.RequiredRequests, c.Resources.Requests),
					missing(field+".resources.limits", "requiredLimits", rules.RequiredLimits, c.Resources.Limits))
			}
		}
	}
	checkContainers("initContainers", pod.InitContainers, old.InitContainers)
	checkContainers("containers", pod.Containers, old.Containers)
	// Ephemeral containers never change, and Kubernetes lets them have no resources.
	for i, c := range pod.EphemeralContainers {
		if !slices.ContainsFunc(old.EphemeralContainers, func(was corev1.EphemeralContainer) bool { return was.Name == c.Name }) {
			checkImage(fmt.Sprintf("spec.ephemeralContainers[%d].image", i), c.Image)
		}
	}
	for i, volume := range pod.Volumes {
		if volume.Image != nil && i >= len(old.Volumes) {
			checkImage(fmt.Sprintf("spec.volumes[%d].image.reference", i), volume.Image.Reference)
		}
	}
	return faults
}

func missing(field, rule string, required []corev1.ResourceName, have corev1.ResourceList) (faults []fault) {
	for _, name := range required {
		if quantity := have[name]; quantity.IsZero() {
			faults = append(faults, fault{rule, fmt.Sprintf("%s.%s: set it above zero", field, name)})
		}
	}
	return faults
}
