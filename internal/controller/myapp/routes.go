package myapp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/settle-k8s/settle"
)

const reasonRouteNotAccepted = "RouteNotAccepted"

// moveRoutes keeps the way by which requests come in until the way that replaces it is open. stable is the release
// that s has its routes from. It returns the earlier release whose settings the old routes still need, or nil.
func (r *run) moveRoutes(ctx context.Context, s *served, stable *rendered, earlier []*rendered) (*rendered, error) {
	wanted := s.applied.Routes
	s.applied.Routes = nil
	var closed client.Object // the first route that nothing has accepted
	for _, route := range wanted {
		var open bool
		var err error
		switch route = route.DeepCopyObject().(client.Object); route := route.(type) {
		case *gatewayv1.HTTPRoute:
			open = r.moveGateway(ctx, s, route)
		case *networkingv1.Ingress:
			open, err = r.moveIngressClass(ctx, s, route)
		}
		if err != nil {
			return nil, err
		}
		if s.applied.Routes = append(s.applied.Routes, route); !open && closed == nil {
			closed = route
		}
	}
	if closed == nil {
		return nil, nil
	}

	toGateway := stable.Settings.Gateway != nil
	var old *rendered
	if i := slices.IndexFunc(earlier, func(e *rendered) bool {
		return e.children != nil && len(e.children.Routes) > 0 && (e.Settings.Gateway != nil) != toGateway
	}); i >= 0 {
		old = earlier[i]
	} else if !toGateway {
		return nil, nil
	}
	names, err := r.servingRoutes(ctx, !toGateway)
	if len(names) == 0 {
		return nil, err
	}
	if toGateway {
		s.waiting = settle.Waiting(reasonRouteNotAccepted, "Ingress %s stays until Gateway %s accepts HTTPRoute %s", names[0], stable.Settings.Gateway.Name, closed.GetName())
	} else {
		s.waiting = settle.Waiting(reasonRouteNotAccepted, "HTTPRoute %s stays until Ingress %s has an address", names[0], closed.GetName())
	}
	if old == nil {
		s.keepAll = true
		return nil, nil
	}
	// They follow the spec, so that they lead to a port that exists. One that someone has deleted is not made again.
	s.url = old.app.URL()
	s.applied.Routes = append(s.applied.Routes, slices.DeleteFunc(stable.app.Routes(old.Settings), func(route client.Object) bool {
		return !slices.Contains(names, route.GetName())
	})...)
	return old, nil
}

// servingRoutes names the app's HTTPRoutes that a Gateway has accepted, or else its Ingresses.
func (r *run) servingRoutes(ctx context.Context, httpRoutes bool) (names []string, err error) {
	if httpRoutes {
		// An error means that the CRD has gone, and the routes with it. After any other, pruning fails too.
		routes, _ := settle.Children[gatewayv1.HTTPRoute](ctx, r.pass)
		for _, route := range routes {
			if route.DeletionTimestamp == nil && slices.ContainsFunc(route.Spec.ParentRefs, func(p gatewayv1.ParentReference) bool { return isAccepted(route, p) }) {
				names = append(names, route.Name)
			}
		}
		return names, nil
	}
	ingresses, err := settle.Children[networkingv1.Ingress](ctx, r.pass)
	for _, ingress := range ingresses {
		if ingress.DeletionTimestamp == nil {
			names = append(names, ingress.Name)
		}
	}
	return names, err
}

// moveGateway leaves a route on the Gateways that have accepted it until the wanted one has too, and reports whether that has.
func (r *run) moveGateway(ctx context.Context, s *served, route *gatewayv1.HTTPRoute) (accepted bool) {
	live, _ := settle.Child[gatewayv1.HTTPRoute](ctx, r.pass, route.Name) // Applying the route gives the same error.
	if live == nil {
		return false
	}
	wanted := route.Spec.ParentRefs[0]
	if isAccepted(live, wanted) {
		return true
	}
	for _, parent := range live.Spec.ParentRefs {
		if sameParent(live, parent, wanted) || !isAccepted(live, parent) {
			continue
		}
		// The API server refuses a route that names one Gateway both with and without a section.
		if parent.Name == wanted.Name && (parent.SectionName == nil) != (wanted.SectionName == nil) && namespaceOf(live, parent) == namespaceOf(live, wanted) {
			continue
		}
		s.waiting = settle.Waiting(reasonRouteNotAccepted, "HTTPRoute %s stays on Gateway %s until Gateway %s accepts it", route.Name, parent.Name, wanted.Name)
		route.Spec.ParentRefs = append(route.Spec.ParentRefs, gatewayv1.ParentReference{Name: parent.Name, Namespace: parent.Namespace, SectionName: parent.SectionName})
	}
	return false
}

func isAccepted(route *gatewayv1.HTTPRoute, parent gatewayv1.ParentReference) bool {
	return slices.ContainsFunc(route.Status.Parents, func(status gatewayv1.RouteParentStatus) bool {
		return sameParent(route, status.ParentRef, parent) && meta.IsStatusConditionTrue(status.Conditions, string(gatewayv1.RouteConditionAccepted))
	})
}

func sameParent(route *gatewayv1.HTTPRoute, a, b gatewayv1.ParentReference) bool {
	return a.Name == b.Name && namespaceOf(route, a) == namespaceOf(route, b) && ptr.Equal(a.SectionName, b.SectionName)
}

func namespaceOf(route *gatewayv1.HTTPRoute, parent gatewayv1.ParentReference) string {
	return cmp.Or(string(ptr.Deref(parent.Namespace, "")), route.Namespace)
}

// moveIngressClass leaves an Ingress that serves in its class while the wanted class does not exist. It reports whether the Ingress has an address.
func (r *run) moveIngressClass(ctx context.Context, s *served, ingress *networkingv1.Ingress) (hasAddress bool, err error) {
	live, _ := settle.Child[networkingv1.Ingress](ctx, r.pass, ingress.Name) // Applying the Ingress gives the same error.
	if live == nil {
		return false, nil
	}
	hasAddress = len(live.Status.LoadBalancer.Ingress) > 0
	from, to := ptr.Deref(live.Spec.IngressClassName, ""), ptr.Deref(ingress.Spec.IngressClassName, "")
	if to == "" || to == from {
		return hasAddress, nil
	}
	if exists, err := r.ingressClassExists(ctx, to); exists || err != nil {
		return hasAddress, err
	}
	if exists, err := r.ingressClassExists(ctx, from); !exists && !hasAddress || err != nil {
		return hasAddress, err
	}
	ingress.Spec.IngressClassName = live.Spec.IngressClassName
	s.waiting = settle.Waiting(reasonRouteNotAccepted, "Ingress %s keeps its class until IngressClass %s exists", ingress.Name, to)
	r.pass.RequeueAfter(recheck)
	return hasAddress, nil
}

func (r *run) ingressClassExists(ctx context.Context, name string) (bool, error) {
	if name == "" {
		return false, nil
	}
	err := r.reader.Get(ctx, client.ObjectKey{Name: name}, &networkingv1.IngressClass{})
	if err != nil && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("reading IngressClass %s: %w", name, err)
	}
	return err == nil, nil
}
