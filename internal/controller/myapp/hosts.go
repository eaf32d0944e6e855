package myapp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

const (
	// appsByHost indexes apps by each host and path that they have or want.
	appsByHost = "host"
	// refusedHostsAnnotation, on an app, has a refusedHost for each host that it has been refused. A
	// restore may bring this app back before the one that has the host, and it must still wait then.
	refusedHostsAnnotation = "settle.dev/refused-hosts"
)

// refusedHost is a stored format.
type refusedHost struct {
	// Holder is the app that has the host, as NAMESPACE/NAME.
	Holder string `json:"holder"`
	// SeenBy is the UID that the refused app had when it last saw the holder. With another, it has been restored since.
	SeenBy types.UID `json:"seenBy"`
}

// hostClaims gives a free host to only one of the apps that ask for it at the same time.
type hostClaims struct {
	mu sync.Mutex
	// granted has the app for each host, as NAMESPACE/NAME, until the cache shows the host in that app's status.
	granted map[string]string
}

func indexHosts(obj client.Object) []string {
	app := obj.(*v1.MyApp)
	return append(render.WantedHosts(&app.Spec), app.Status.Hosts...)
}

// checkHosts applies the rule exclusiveHosts.
func (r *run) checkHosts(ctx context.Context, class *v1.AppClass) error {
	if !render.HasExclusiveHosts(class) {
		return r.forgetRefusedHosts(ctx)
	}
	violations, holders, err := r.claimHosts(ctx, class)
	if err != nil {
		return err
	}
	if r.warn(violations); len(violations) > 0 {
		r.pass.RequeueAfter(recheck)
	}
	refused := render.FirstEnforced(violations)
	if refused == nil {
		return r.forgetRefusedHosts(ctx)
	}
	for _, host := range slices.Sorted(maps.Keys(holders)) { // The message must be the same in every pass.
		if h := holders[host]; h.SeenBy != r.app.UID {
			refused = fmt.Errorf("%w; MyApp %s has yet to be restored, and if it will not be, remove this app's annotation %s", refused, h.Holder, refusedHostsAnnotation)
			break
		}
	}
	text, _ := json.Marshal(holders)
	if err := r.annotate(ctx, map[string]string{refusedHostsAnnotation: string(text)}); err != nil {
		return err
	}
	return settle.Stalled(reasonRuleBroken, "%w", refused)
}

func (r *run) forgetRefusedHosts(ctx context.Context) error {
	if _, has := r.app.Annotations[refusedHostsAnnotation]; !has {
		return nil
	}
	return r.annotate(ctx, map[string]string{refusedHostsAnnotation: ""})
}

// claimHosts finds the holders of the app's hosts. Unless one of them stalls the app, it grants the app those that are free.
func (r *run) claimHosts(ctx context.Context, class *v1.AppClass) ([]render.Violation, map[string]refusedHost, error) {
	r.hosts.mu.Lock()
	defer r.hosts.mu.Unlock()
	var before map[string]refusedHost
	_ = json.Unmarshal([]byte(r.app.Annotations[refusedHostsAnnotation]), &before) // Most apps have none.
	self, holders := client.ObjectKeyFromObject(r.app).String(), map[string]refusedHost{}
	var free []string
	for _, host := range render.WantedHosts(&r.app.Spec) {
		holder, err := r.holderOf(ctx, host, before[host])
		switch {
		case err != nil:
			return nil, nil, err
		case holder.Holder != "":
			holders[host] = holder
		case !slices.Contains(r.app.Status.Hosts, host):
			free = append(free, host)
		}
	}
	// After a restore the app's status is empty, although its routes may be back.
	if len(holders) > 0 && len(r.app.Status.Hosts) == 0 {
		var err error
		if r.app.Status.Hosts, err = r.routedHosts(ctx, r.app); err != nil {
			return nil, nil, err
		}
	}
	violations := render.HostViolations(r.app, class, func(host string) string { return holders[host].Holder })
	if render.FirstEnforced(violations) == nil {
		for _, host := range free {
			r.hosts.granted[host] = self
		}
	}
	return violations, holders, nil
}

// holderOf returns the other app that has a host, or the zero value. before is the one that had it when this app last asked.
func (r *run) holderOf(ctx context.Context, host string, before refusedHost) (refusedHost, error) {
	var apps v1.MyAppList
	if err := r.client.List(ctx, &apps, client.MatchingFields{appsByHost: host}, client.UnsafeDisableDeepCopy); err != nil {
		return refusedHost{}, fmt.Errorf("listing the apps with the host %s: %w", host, err)
	}
	slices.SortFunc(apps.Items, func(a, b v1.MyApp) int { return strings.Compare(a.Namespace+"/"+a.Name, b.Namespace+"/"+b.Name) })
	hasIt := slices.Contains(r.app.Status.Hosts, host)
	for i := range apps.Items {
		other := &apps.Items[i]
		name, holds := client.ObjectKeyFromObject(other).String(), slices.Contains(other.Status.Hosts, host)
		if holds && r.hosts.granted[host] == name {
			delete(r.hosts.granted, host)
		}
		if other.UID == r.app.UID {
			continue
		}
		holds = holds || !hasIt && (name == r.hosts.granted[host] || name == before.Holder)
		if !holds && !hasIt {
			routed, err := r.routedHosts(ctx, other)
			if err != nil {
				return refusedHost{}, err
			}
			holds = slices.Contains(routed, host)
		}
		if holds {
			return refusedHost{name, r.app.UID}, nil
		}
	}
	if before.Holder == "" || before.SeenBy == r.app.UID || hasIt {
		return refusedHost{}, nil
	}
	// After a restore, only a holder that is back can show that it has given the host up.
	namespace, name, _ := strings.Cut(before.Holder, "/")
	if err := r.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &v1.MyApp{}); !apierrors.IsNotFound(err) {
		return refusedHost{}, err
	}
	return before, nil
}

// routedHosts reads an app's routes from the API server. That is needed only for a host that two apps want.
func (r *run) routedHosts(ctx context.Context, app *v1.MyApp) ([]string, error) {
	var routes []client.Object
	for kind, list := range map[string]client.ObjectList{"Ingress": &networkingv1.IngressList{}, "HTTPRoute": &gatewayv1.HTTPRouteList{}} {
		err := r.reader.List(ctx, list, client.InNamespace(app.Namespace), client.MatchingLabels{settle.ControllerLabel: render.Controller})
		if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("listing the routes of MyApp %s/%s: %w", app.Namespace, app.Name, err)
		}
		// Unlike the owner reference, the annotation outlasts a restore.
		_ = meta.EachListItem(list, func(item runtime.Object) error {
			if route := item.(client.Object); route.GetAnnotations()[settle.OwnerAnnotation] == Consent(app.Name, kind, route.GetName()) {
				routes = append(routes, route)
			}
			return nil
		})
	}
	return render.RoutedHosts(routes), nil
}
