package dev

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle-k8s/settle/internal/cli/offline"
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
	const most = 5
	if len(s.lacking) == 0 {
		return nil
	}
	names := strings.Join(s.lacking[:min(len(s.lacking), most)], ", ")
	if len(s.lacking) > most {
		names += fmt.Sprintf(" and %d more", len(s.lacking)-most)
	}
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
