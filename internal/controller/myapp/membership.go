package myapp

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// ClassOf returns the class of this name, or for "" the default, or nil. It must not be changed.
func ClassOf(ctx context.Context, from client.Reader, className string) (*v1.AppClass, error) {
	var classes v1.AppClassList
	if err := from.List(ctx, &classes, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing AppClasses: %w", err)
	}
	return render.ClassOf(className, classes.Items), nil
}

// classOf returns the class of a spec of the app, which may be nil, and the name by which the spec or the namespace asks for it.
func (r *run) classOf(ctx context.Context, spec *v1.MyAppSpec) (class *v1.AppClass, name string, err error) {
	namespace, key := namespaceMetadata(), client.ObjectKey{Name: r.app.Namespace}
	if spec.ClassName == "" {
		// The cache may show a new app before its new namespace.
		if err = r.client.Get(ctx, key, namespace); apierrors.IsNotFound(err) {
			err = r.reader.Get(ctx, key, namespace)
		}
		if err != nil {
			return nil, "", fmt.Errorf("reading the namespace: %w", err)
		}
	}
	name = render.ClassName(spec, namespace.Labels)
	class, err = ClassOf(ctx, r.client, name)
	return class, name, err
}

func namespaceMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}}
}

// namespaceLabels returns those of each namespace. They belong to the cache, and must not be changed.
func (c *controller) namespaceLabels(ctx context.Context) (map[string]map[string]string, error) {
	var namespaces metav1.PartialObjectMetadataList
	namespaces.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NamespaceList"))
	if err := c.client.List(ctx, &namespaces, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing namespaces: %w", err)
	}
	labels := map[string]map[string]string{}
	for _, namespace := range namespaces.Items {
		labels[namespace.Name] = namespace.Labels
	}
	return labels, nil
}

// fleet is all apps, and those of one class among them. They belong to the cache, and must not be changed.
type fleet struct {
	all             []v1.MyApp
	own             []*v1.MyApp
	namespaceLabels map[string]map[string]string
}

// fleetOf finds the apps of a class. The name "" stands for the built-in values, which no app has while there is a default class.
func (c *controller) fleetOf(ctx context.Context, className string) (f fleet, err error) {
	fallback, err := ClassOf(ctx, c.client, "")
	if err != nil || className == "" && fallback != nil {
		return f, err
	}
	if f.namespaceLabels, err = c.namespaceLabels(ctx); err != nil {
		return f, err
	}
	var apps v1.MyAppList
	if err := c.client.List(ctx, &apps, client.UnsafeDisableDeepCopy); err != nil {
		return f, fmt.Errorf("listing apps: %w", err)
	}
	f.all = apps.Items
	for i := range f.all {
		app := &f.all[i]
		name := render.ClassName(&app.Spec, f.namespaceLabels[app.Namespace])
		if app.DeletionTimestamp == nil && (name == className || name == "" && fallback != nil && fallback.Name == className) {
			f.own = append(f.own, app)
		}
	}
	return f, nil
}

func (c *controller) appsOfClass(ctx context.Context, class client.Object) []reconcile.Request {
	isDefault := ptr.Deref(class.(*v1.AppClass).Spec.Default, false)
	labels, _ := c.namespaceLabels(ctx) // As in appsWhere.
	return c.appsWhere(ctx, "", func(app *v1.MyApp) bool {
		name := render.ClassName(&app.Spec, labels[app.Namespace])
		return name == class.GetName() || name == "" && isDefault
	})
}

func (c *controller) appsOfNamespace(ctx context.Context, namespace client.Object) []reconcile.Request {
	return c.appsWhere(ctx, namespace.GetName(), func(app *v1.MyApp) bool { return app.Spec.ClassName == "" })
}
