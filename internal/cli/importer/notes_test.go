package importer

import (
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/cli/yamltext"
)

func TestWhatJoinsAnAppAndWhatIsSaid(t *testing.T) {
	const pod = `containers: [{name: web, image: "web:1"}]`
	web := deployment("web", `{app: web}`, ``, pod)
	withToken := func(value string) string {
		return deployment("web", `{app: web}`, ``, pod+`, serviceAccountName: web, automountServiceAccountToken: `+value)
	}
	account := func(metadata, fields string) string {
		return `{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, ` + metadata + `}, ` + fields + `}`
	}
	labelled := `{apiVersion: v1, kind: Service, metadata: {name: web, labels: {tier: front, app.kubernetes.io/instance: r}}, spec: {selector: {app: web}, ports: [{port: 80}]}}`
	monitor := func(namespace, spec string) string {
		return `{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: m, namespace: ` + namespace + `}, spec: {` + spec + `}}`
	}
	const byInstance = `selector: {matchLabels: {app.kubernetes.io/instance: r}}`
	hpa := func(container string) string {
		return `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 9,
			metrics: [{type: ContainerResource, containerResource: {name: cpu, container: ` + container + `, target: {type: Utilization, averageUtilization: 60}}}]}}`
	}
	twoContainers := deployment("web", `{app: web}`, ``, `containers: [{name: web, image: x}, {name: proxy, image: x, resources: {requests: {cpu: 1}}}]`)
	const hook = `annotations: {helm.sh/hook: pre-upgrade}`

	for name, c := range map[string]struct {
		input              []string
		kinds, says, never string
	}{
		"an account that gives no token": {[]string{withToken("true"), account(``, `automountServiceAccountToken: false`)}, "MyApp ServiceAccount", "serviceAccount: {name: web, mountToken: true}", ""},
		"a pod that takes no token":      {[]string{withToken("false"), account(``, ``)}, "MyApp", "ServiceAccount web gets automountServiceAccountToken false", ""},
		"both say the same":              {[]string{withToken("false"), account(``, `automountServiceAccountToken: false`)}, "MyApp", "", "automount"},

		"a monitor":                 {[]string{web, labelled, monitor("default", byInstance)}, "MyApp ServiceMonitor", "ServiceMonitor m will no longer select Service web", ""},
		"a monitor from elsewhere":  {[]string{web, labelled, monitor("ops", byInstance+`, namespaceSelector: {matchNames: [default]}`)}, "MyApp ServiceMonitor", "ServiceMonitor m in namespace ops will no longer", ""},
		"a monitor of other places": {[]string{web, labelled, monitor("ops", byInstance)}, "MyApp ServiceMonitor", "", "no longer"},
		"a monitor that still fits": {[]string{web, labelled, monitor("default", `selector: {matchLabels: {tier: front}}`)}, "MyApp ServiceMonitor", "", "no longer"},

		"a hook":                    {[]string{web, `{apiVersion: batch/v1, kind: Job, metadata: {name: j, ` + hook + `}}`}, "MyApp Job", "Job j is a Helm hook (pre-upgrade)", ""},
		"an account that is a hook": {[]string{withToken("true"), account(hook, ``)}, "MyApp ServiceAccount", "ServiceAccount web is a Helm hook", ""},
		"a Deployment that is one":  {[]string{strings.Replace(web, "name: web", "name: web, "+hook, 1)}, "Deployment", "stays a Deployment: it is a Helm hook", ""},

		"a metric of the main container": {[]string{web, hpa("web")}, "MyApp", "cpu: 60", "metrics"},
		"the same beside a sidecar":      {[]string{twoContainers, hpa("web")}, "MyApp", "container: web", ""},
		"a metric of a sidecar":          {[]string{twoContainers, hpa("proxy")}, "MyApp", "container: proxy", "external"},

		"a second container": {[]string{twoContainers}, "MyApp", "container proxy becomes a sidecar", "podTemplate"},
		"one that may wait for the app": {
			[]string{deployment("web", `{app: web}`, ``, `containers: [{name: web, image: x}, {name: proxy, image: x, startupProbe: {tcpSocket: {port: 1}}}]`)}, "MyApp", "podTemplate", "sidecar",
		},
		"no memory limit": {[]string{twoContainers}, "MyApp", "noLimit: [memory]", "limit of"},
		"what equals a default": {[]string{deployment("web", `{app: web}`, ``,
			`containers: [{name: web, image: "web:1", imagePullPolicy: IfNotPresent, securityContext: {privileged: false, readOnlyRootFilesystem: false}}]`)}, "MyApp", "security: {profile: Unset}", "imagePullPolicy"},

		"no replicas": {[]string{web}, "MyApp", "sets no replicas", ""},
		"a long env":  {[]string{deployment("web", `{app: web}`, ``, `containers: [{name: web, image: x, env: [`+strings.Repeat(`{name: A},`, 20_001)+`]}]`)}, "Deployment", "env: it has 20001 items", ""},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := FromFiles(parse(t, c.input...), "")
			check(t, err)
			var kinds []string
			all := strings.Join(result.Notes, "\n") + "\n"
			for _, obj := range result.Objects {
				text, err := yamltext.Compact(obj)
				check(t, err)
				kinds, all = append(kinds, obj.GetObjectKind().GroupVersionKind().Kind), all+string(text)
			}
			if strings.Join(kinds, " ") != c.kinds || !strings.Contains(all, c.says) || c.never != "" && strings.Contains(all, c.never) {
				t.Errorf("want %s, saying %q and not %q, in\n%.2000s", c.kinds, c.says, c.never, all)
			}
		})
	}
}
