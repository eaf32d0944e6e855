package myapp

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
	"github.com/settle-k8s/settle/internal/controller/renderer"
)

// Consent returns the value of [settle.OwnerAnnotation] that hands an object to an app.
func Consent(app, childKind, child string) string {
	return settle.Consent(v1.SchemeGroupVersion.WithKind("MyApp").GroupKind(), app, childKind, child)
}

// isOurs reports whether the operator has applied a Deployment, as opposed to one that is missing or has yet to be adopted.
func isOurs(d *appsv1.Deployment) bool {
	return d != nil && d.Labels[settle.ControllerLabel] == render.Controller
}

// StampOf returns the stamp that an app's Deployment, which may be nil, is to be rendered with. An adoption rolls the pods out anyway.
func StampOf(app *v1.MyApp, live *appsv1.Deployment) *renderer.Stamp {
	if live != nil && !isOurs(live) {
		return nil
	}
	return renderer.Stored(app, stampName, live)
}

// carryOver adjusts a release's Deployment for where it comes from.
func (r *run) carryOver(v *rendered, d *appsv1.Deployment) {
	if v.ClassRevision != builtinRevision {
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, revisionAnnotation, v.ClassRevision)
	}
	// An autoscaler would take a while to start from one pod, and never starts from none.
	if least := v.app.MinReplicas(); least > 0 && (r.live == nil || *r.live.Spec.Replicas == 0) {
		d.Spec.Replicas = &least
	}
	if update := d.Spec.Strategy.RollingUpdate; update != nil && r.isAdopting() && !render.IsNone(update.MaxSurge) {
		update.MaxUnavailable = new(intstr.FromInt32(0))
	}
}

// isAdopting reports the rollout that an adoption starts. The team did not ask for it, so it takes no pod away first.
func (r *run) isAdopting() bool {
	return r.live != nil && r.app.Spec.Existing != nil && r.app.Status.Image == ""
}
