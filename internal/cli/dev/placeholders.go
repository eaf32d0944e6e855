package dev

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/manifest"
)

// placeholderLabel marks an object that dev made up.
const placeholderLabel = "settle.dev/placeholder"

// placeholder stands in for something that the files count on, and that their real cluster has.
type placeholder struct {
	// name is as in "the Secret default/db", and detail continues a sentence that ends with it.
	name, detail string
	make         func(context.Context) error
}

// objectPlaceholder returns a placeholder that is made by applying an object.
func (s *session) objectPlaceholder(name, detail string, obj client.Object) placeholder {
	return placeholder{name, detail, func(ctx context.Context) error { return s.applier().Apply(ctx, obj) }}
}

// provide makes up what the items need and the cluster lacks. Without SkipUnknown it only notes what that is.
func (s *session) provide(ctx context.Context, items []item) error {
	specs := s.specs(items)
	secrets, secretsErr := s.missingSecrets(ctx, items)
	classes, classesErr := s.missingClasses(ctx, specs)
	pools, poolsErr := s.missingPools(ctx, specs)
	if err := errors.Join(secretsErr, classesErr, poolsErr); err != nil {
		return err
	}
	for _, p := range slices.Concat(secrets, classes, s.missingSchedulers(items), s.missingBalancers(items), pools) {
		if !s.SkipUnknown {
			s.lacking = append(s.lacking, p.name)
			continue
		}
		if err := p.make(ctx); err != nil {
			return fmt.Errorf("making a placeholder for %s: %w", p.name, err)
		}
		s.sayOnce("Made a placeholder for %s%s.", p.name, p.detail)
	}
	return nil
}

// suggestion names what SkipUnknown would have made up, or is nil.
func (s *session) suggestion() error {
	if len(s.lacking) == 0 {
		return nil
	}
	names := status.Summarize(s.lacking, 5)
	return fmt.Errorf("this cluster lacks %s: if your real cluster has what is missing, pass --skip-unknown to make it up", names)
}

// specs returns the objects that say what the items' pods and volumes need. For a MyApp that is its pod,
// in which the app and its class come together. A kind that has no controller here needs nothing.
func (s *session) specs(items []item) []*unstructured.Unstructured {
	var specs []*unstructured.Unstructured
	var apps []manifest.Object
	for _, i := range items {
		switch {
		case i.kind.Kind == "MyApp" || i.kind.Kind == "AppClass":
			apps = append(apps, i.source)
		case s.NoOperator || s.files.serves(i.kind.GroupVersionKind):
			specs = append(specs, i.object)
		}
	}
	in, err := offline.Load(apps, s.Namespace)
	if err != nil {
		return specs // The API server will say what is wrong with the app.
	}
	for _, app := range in.Apps {
		if a, err := in.Prepare(app.MyApp); err == nil {
			if pod, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&a.Pod); err == nil {
				specs = append(specs, &unstructured.Unstructured{Object: pod})
			}
		}
	}
	return specs
}

// eachMap visits every map in a JSON value, outermost first and in a stable order.
func eachMap(value any, visit func(map[string]any)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachMap(item, visit)
		}
	case map[string]any:
		visit(value)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			eachMap(value[key], visit)
		}
	}
}

// missingSchedulers finds the other schedulers that pods name. No container runs, so
// even one that is among the files would never place them.
func (s *session) missingSchedulers(items []item) []placeholder {
	pods := map[string][]map[string]any{}
	for _, i := range items {
		if !s.files.serves(i.kind.GroupVersionKind) {
			continue
		}
		eachMap(i.object.Object["spec"], func(fields map[string]any) {
			if name, _ := fields["schedulerName"].(string); name != "" && name != corev1.DefaultSchedulerName {
				pods[name] = append(pods[name], fields)
			}
		})
	}
	var missing []placeholder
	for _, name := range slices.Sorted(maps.Keys(pods)) {
		missing = append(missing, placeholder{"the scheduler " + name, ": its pods name the default scheduler instead", func(context.Context) error {
			for _, pod := range pods[name] {
				pod["schedulerName"] = corev1.DefaultSchedulerName
			}
			return nil
		}})
	}
	return missing
}

// balancerStatus has an address from the range for documentation that the cluster's own load balancer uses.
const balancerStatus = `{"status":{"loadBalancer":{"ingress":[{"ip":"203.0.113.255"}]}}}`

// missingBalancers finds the Services that name a load balancer class, which the cluster's own load balancer leaves alone.
func (s *session) missingBalancers(items []item) []placeholder {
	var missing []placeholder
	for _, i := range items {
		class, _, _ := unstructured.NestedString(i.object.Object, "spec", "loadBalancerClass")
		if i.kind.GroupKind().String() != "Service" || class == "" || i.object.GetName() == "" {
			continue
		}
		missing = append(missing, placeholder{"the load balancer class " + class, fmt.Sprintf(": %s has an address", i), func(ctx context.Context) error {
			if err := s.send(ctx, []item{i}); err != nil {
				return err
			}
			_, err := s.client.Typed.CoreV1().Services(i.object.GetNamespace()).
				Patch(ctx, i.object.GetName(), types.MergePatchType, []byte(balancerStatus), metav1.PatchOptions{FieldManager: fieldManager}, "status")
			return err
		}})
	}
	return missing
}
