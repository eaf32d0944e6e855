package dev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/cli/wait"
	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/webhook/local"
)

// item is an object from the files, ready to be sent.
type item struct {
	source manifest.Object
	kind   kube.Kind
	object *unstructured.Unstructured
}

func (i item) String() string {
	return strings.TrimSuffix(kube.Name(i.kind.GroupKind())+"/"+i.object.GetName()+" in "+i.object.GetNamespace(), " in ")
}

// apply sends the objects and returns what to wait for.
func (s *session) apply(ctx context.Context, in input) ([]wait.Target, error) {
	s.lacking = nil
	var crds, others []manifest.Object
	for _, o := range s.withoutGenerated(in.objects) {
		if o.GetKind() == "CustomResourceDefinition" {
			crds = append(crds, o)
		} else {
			others = append(others, o)
		}
	}
	definitions, err := s.plan(crds)
	if err == nil && len(definitions) > 0 {
		if err = s.send(ctx, definitions); err == nil {
			err = apply.AwaitCRDs(ctx, s.cluster.Config, in.crds...)
		}
	}
	if err := cmp.Or(err, s.client.Discover(ctx)); err != nil {
		return nil, err
	}
	items, err := s.plan(others)
	if err != nil {
		return nil, err
	}
	if err := s.deleteReplacedClasses(ctx, items); err != nil {
		return nil, err
	}
	for stage := range apply.Webhooks + 1 {
		err := s.send(ctx, slices.DeleteFunc(slices.Clone(items), func(i item) bool { return apply.StageOf(i.object) != stage }))
		if err == nil && stage == apply.Namespaces {
			err = s.prepareNamespaces(ctx, items)
		} else if err == nil && stage == apply.Prerequisites {
			err = s.provide(ctx, items)
		}
		if err != nil {
			return nil, err
		}
	}
	items = append(definitions, items...)
	s.noteRemoved(items)
	return s.targets(ctx, items), nil
}

// withoutGenerated drops what the controller of another saved object will make again, such as the
// pods in the output of `kubectl get all`.
func (s *session) withoutGenerated(objects []manifest.Object) []manifest.Object {
	served := map[types.UID]bool{}
	for _, o := range objects {
		if o.GetUID() != "" && s.files.serves(o.GroupVersionKind()) {
			served[o.GetUID()] = true
		}
	}
	kept := slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool {
		owner := metav1.GetControllerOfNoCopy(o)
		return owner != nil && served[owner.UID]
	})
	if n := len(objects) - len(kept); n > 0 {
		s.sayOnce("Skipped %d saved objects that their owners will make again.", n)
	}
	return kept
}

// plan finds each object's kind and namespace, and leaves out those that cannot work here.
func (s *session) plan(objects []manifest.Object) ([]item, error) {
	var items []item
	var errs []error
	seen := map[string]item{}
	skipped := map[schema.GroupVersionKind]int{}
	for _, o := range objects {
		kind, err := s.client.Kinds.Exactly(o.GroupVersionKind())
		if err != nil {
			if skipped[o.GroupVersionKind()]++; skipped[o.GroupVersionKind()] == 1 && !s.SkipUnknown {
				errs = append(errs, o.Errorf("kind", "%v (add its CRD with -f, or pass --skip-unknown)", err))
			}
			continue
		}
		i := item{source: o, kind: kind, object: o.Desired()}
		i.object.SetNamespace(kind.Scope(cmp.Or(o.GetNamespace(), s.Namespace)))
		if earlier, twice := seen[i.String()]; twice && o.GetName() != "" {
			if !reflect.DeepEqual(earlier.object, i.object) {
				errs = append(errs, o.Errorf("", "defined again, and differently from %s: keep one", earlier.source.Place()))
			}
			continue
		}
		seen[i.String()] = i
		if i, usable, err := s.rewire(i); err != nil {
			return nil, err
		} else if usable {
			items = append(items, i)
		}
	}
	if s.SkipUnknown {
		for _, kind := range slices.SortedFunc(maps.Keys(skipped), func(a, b schema.GroupVersionKind) int { return cmp.Compare(a.String(), b.String()) }) {
			s.sayOnce("Skipped %d %s (%s): the kind is not known here.", skipped[kind], kind.Kind, kind.GroupVersion())
		}
	}
	return items, errors.Join(errs...)
}

// rewire redirects or skips an object that makes the API server call a Service, because no container serves it here.
func (s *session) rewire(i item) (_ item, usable bool, err error) {
	_, aggregated, _ := unstructured.NestedMap(i.object.Object, "spec", "service")
	switch {
	case i.kind.Kind == "APIService" && aggregated:
		s.sayOnce("Skipped %s: no container runs that could serve it.", i)
		return i, false, nil
	case !local.CallsService(i.object):
	case s.NoOperator:
		endpoint, err := local.Default()
		if err != nil {
			return i, false, err
		}
		i.object = i.object.DeepCopy()
		endpoint.Redirect(i.object)
		s.sayOnce("Webhooks go to https://%s, which should serve the certificate in %s.", endpoint.Addr, endpoint.CertDir)
	case i.kind.Kind == "CustomResourceDefinition":
		i.object = i.object.DeepCopy()
		unstructured.RemoveNestedField(i.object.Object, "spec", "conversion")
		s.sayOnce("Left out the conversion webhook of %s: to serve it yourself, pass --no-operator.", i)
	default:
		s.sayOnce("Skipped %s: no container runs; to serve it yourself, pass --no-operator.", i)
		return i, false, nil
	}
	return i, true, nil
}

// noteRemoved reports the objects that have left the files. It does not delete them, because a file that is
// half saved or briefly moved would lose their data.
func (s *session) noteRemoved(items []item) {
	now := map[string]bool{}
	for _, i := range items {
		now[i.String()] = i.source.GetName() != ""
	}
	for _, name := range slices.Sorted(maps.Keys(s.applied)) {
		if s.applied[name] && !now[name] {
			s.say("%s is no longer in the files, and stays in the cluster until you delete it.", name)
		}
	}
	s.applied = now
}

// targets returns what to wait for. A custom kind that the operator does not serve has no controller
// here, or none before the command starts, so its objects need only exist.
func (s *session) targets(ctx context.Context, items []item) []wait.Target {
	var targets []wait.Target
	for _, i := range items {
		t := wait.Target{Kind: i.kind, Namespace: i.object.GetNamespace(), Name: i.object.GetName()}
		switch {
		case s.files.scheme.Recognizes(i.kind.GroupVersionKind):
		case !s.NoOperator && s.client.OperatorReports(ctx, i.kind):
			t.Expect = health.ExpectStatus
		default:
			t.NoController = true
		}
		targets = append(targets, t)
	}
	return targets
}

const fieldManager = "settle-dev"

func (s *session) applier() apply.Applier {
	return apply.Applier{Client: s.client.Objects, FieldManager: fieldManager}
}

// send applies the items in parallel, and reports warnings and refusals in the order of the files.
func (s *session) send(ctx context.Context, items []item) error {
	errs, warnings := make([]error, len(items)), make([][]string, len(items))
	var group errgroup.Group
	group.SetLimit(8)
	for n, i := range items {
		group.Go(func() error {
			ctx := kube.WithWarnings(ctx, func(message string) { warnings[n] = append(warnings[n], message) })
			if err := s.applier().ApplyOrCreate(ctx, i.object); err != nil {
				errs[n] = i.source.Refusal(err)
			}
			return nil
		})
	}
	_ = group.Wait()
	for n, i := range items {
		for _, message := range warnings[n] {
			s.sayOnce("warning: %v", i.source.Errorf("", "%s", message))
		}
	}
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) > 20 {
		errs = append(errs[:20], fmt.Errorf("and %d more", len(errs)-20))
	}
	return errors.Join(errs...)
}
