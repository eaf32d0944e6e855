package render

import (
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// hostPath is what only one app may have. As a prefix, /api/ means the same as /api.
func hostPath(host, path string) string { return host + strings.TrimRight(path, "/") }

// WantedHosts returns the host and path of each entry of expose.
func WantedHosts(spec *v1.MyAppSpec) (hosts []string) {
	for _, e := range spec.Expose {
		hosts = append(hosts, hostPath(e.Host, e.Path))
	}
	return hosts
}

// RoutedHosts returns the hosts and paths of Ingresses and HTTPRoutes, in order and each once.
func RoutedHosts(routes []client.Object) (hosts []string) {
	for _, route := range routes {
		switch route := route.(type) {
		case *networkingv1.Ingress:
			for _, rule := range route.Spec.Rules {
				for _, p := range value(rule.HTTP).Paths {
					hosts = append(hosts, hostPath(rule.Host, p.Path))
				}
			}
		case *gatewayv1.HTTPRoute:
			for _, rule := range route.Spec.Rules {
				for _, match := range rule.Matches {
					for _, host := range route.Spec.Hostnames {
						hosts = append(hosts, hostPath(string(host), value(value(match.Path).Value)))
					}
				}
			}
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// HasExclusiveHosts reports whether a class, which may be nil, has that rule.
func HasExclusiveHosts(class *v1.AppClass) bool { return value(checkerOf(class).rules.ExclusiveHosts) }

// HostViolations returns one for each entry of expose that another app has. holder names that app, or returns "".
// One that the app's own routes have too is not enforced, since rules stop nothing that runs.
func HostViolations(app *v1.MyApp, class *v1.AppClass, holder func(host string) string) []Violation {
	if !HasExclusiveHosts(class) {
		return nil
	}
	c := checkerOf(class)
	for i, host := range WantedHosts(&app.Spec) {
		if other := holder(host); other != "" {
			c.broken(index("spec.expose", i), "exclusiveHosts", "MyApp %s has %s", other, host)
			if slices.Contains(app.Status.Hosts, host) {
				c.found[len(c.found)-1].Enforced = false
			}
		}
	}
	return c.found
}

// Holders has the apps, as NAMESPACE/NAME, whose routes have each host and path.
type Holders map[string][]string

// Add records that an app has these hosts.
func (h Holders) Add(app *v1.MyApp, hosts []string) {
	for _, host := range hosts {
		h[host] = append(h[host], client.ObjectKeyFromObject(app).String())
	}
}

// Beside returns the function for [HostViolations], which names a holder other than this app.
func (h Holders) Beside(app *v1.MyApp) func(host string) string {
	self := client.ObjectKeyFromObject(app).String()
	return func(host string) string {
		if i := slices.IndexFunc(h[host], func(name string) bool { return name != self }); i >= 0 {
			return h[host][i]
		}
		return ""
	}
}
