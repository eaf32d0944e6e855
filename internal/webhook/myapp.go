package webhook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	appsv1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

const (
	// maxFindings bounds the warnings about an app and the faults of a pod in one reply.
	maxFindings = 10
	// maxLookups and lookupTimeout keep an app with many references from slowing its own apply.
	maxLookups    = 50
	lookupTimeout = 2 * time.Second
)

// reviewApp never refuses. An app may be applied, or restored, before its class and its references.
func (r readers) reviewApp(ctx context.Context, req admission.Request) (admission.Response, error) {
	var app appsv1.MyApp
	if err := json.Unmarshal(req.Object.Raw, &app); err != nil {
		return admission.Response{}, fmt.Errorf("decoding the app: %w", err)
	}
	var namespace corev1.Namespace
	if app.Spec.ClassName == "" {
		if err := r.live.Get(ctx, client.ObjectKey{Name: req.Namespace}, &namespace); client.IgnoreNotFound(err) != nil {
			return admission.Response{}, fmt.Errorf("reading the namespace: %w", err)
		}
	}
	className := render.ClassName(&app.Spec, namespace.Labels)
	class, err := r.classOf(ctx, className)
	if err != nil {
		return admission.Response{}, err
	}
	warnings := advice(&app.Spec)
	if class == nil && className != "" {
		warnings = append(warnings, fmt.Sprintf("spec.className: AppClass %s does not exist; the app waits for it", className))
		return admission.Allowed("").WithWarnings(warnings...), nil
	}
	rendered, err := render.New(&app, ptr.Deref(class, appsv1.AppClass{}).Spec.Settings)
	if err == nil {
		warnings = append(warnings, r.missingReferences(ctx, rendered)...)
		warnings = append(rendered.Warnings(class), warnings...)
		err = rendered.Check(class)
	}
	if err != nil {
		warnings = slices.Insert(warnings, 0, "the app will be Stalled: "+err.Error())
	}
	return admission.Allowed("").WithWarnings(warnings[:min(len(warnings), maxFindings)]...), nil
}

// advice names what works but will hurt.
func advice(spec *appsv1.MyAppSpec) (warnings []string) {
	_, tag, _ := strings.Cut(spec.Image[strings.LastIndex(spec.Image, "/")+1:], ":")
	if !strings.Contains(spec.Image, "@") && (tag == "" || tag == "latest") {
		warnings = append(warnings, "spec.image: with :latest or no tag, pods may run different code and a push rolls nothing out; name a version")
	}
	const single = ": one pod means downtime whenever its node is drained or fails; use 2 or more"
	switch autoscale := spec.Autoscale; {
	case autoscale == nil && ptr.Deref(spec.Replicas, 2) == 1:
		warnings = append(warnings, "spec.replicas"+single)
	case autoscale != nil && autoscale.Min == 1:
		warnings = append(warnings, "spec.autoscale.min"+single)
	}
	return warnings
}

// missingReferences reads metadata only, and says nothing of what it cannot read in time.
func (r readers) missingReferences(ctx context.Context, app *render.App) []string {
	references := referencesOf(app)
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	warnings := make([]string, len(references))
	workqueue.ParallelizeUntil(ctx, 8, len(references), func(i int) {
		ref := references[i]
		obj := &metav1.PartialObjectMetadata{}
		obj.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(ref.kind))
		if apierrors.IsNotFound(r.live.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: ref.name}, obj)) {
			warnings[i] = fmt.Sprintf("%s %s does not exist yet, and the app needs it", ref.kind, ref.name)
		}
	})
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

type reference struct{ kind, name string }

func referencesOf(app *render.App) (references []reference) {
	add := func(kind, name string) {
		if ref := (reference{kind, name}); name != "" && len(references) < maxLookups && !slices.Contains(references, ref) {
			references = append(references, ref)
		}
	}
	if account := app.Spec.ServiceAccount; account != nil {
		add("ServiceAccount", account.Name)
	}
	for _, source := range render.Sources(&app.Pod.Spec) {
		if !source.Optional {
			add(source.Kind, source.Name)
		}
	}
	for _, claim := range render.Claims(&app.Pod.Spec) {
		add("PersistentVolumeClaim", claim)
	}
	return references
}
