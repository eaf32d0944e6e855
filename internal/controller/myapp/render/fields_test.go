package render_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/cli/offline"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// valuesAt returns what the children have at a JSONPath that starts with a kind. POD and JOB stand for the pods of the Deployment and of a CronJob.
func valuesAt(t *testing.T, children *render.Children, path string) (values []any) {
	t.Helper()
	byKind := map[string][]any{}
	for _, child := range children.All() {
		plain, err := offline.Plain(child)
		check(t, err)
		byKind[plain.GetKind()] = append(byKind[plain.GetKind()], plain.Object)
	}
	path = strings.NewReplacer("POD", "Deployment.spec.template", "JOB", "CronJob.spec.jobTemplate.spec.template").Replace(path)
	finder := jsonpath.New("").AllowMissingKeys(true)
	check(t, finder.Parse("{."+strings.Replace(path, ".", "[*].", 1)+"}"))
	results, err := finder.FindResults(byKind)
	check(t, err)
	for _, result := range results[0] {
		values = append(values, result.Interface())
	}
	return values
}

func TestEachFieldReachesItsChild(t *testing.T) {
	const (
		main, extras = "POD.spec.containers[0]", "POD.spec.initContainers[*]"
		nightly      = `jobs: [{name: j, schedule: "@daily"`
		nodes        = `{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: %, operator: Exists}]}]}}`
	)
	affinity := func(key string) string { return strings.Replace(nodes, "%", key, 1) }
	for _, c := range []struct{ class, spec, path, want string }{
		{``, `imagePullPolicy: Never, workingDir: /w`, main + "['imagePullPolicy','workingDir']", `Never, /w`},

		{`pod: {labels: {a: class, b: class}}`, `pod: {labels: {b: own}}`, "POD.metadata.labels['a','b']", `class, own`},
		{`pod: {annotations: {a: class, b: class}}`, `pod: {annotations: {b: own}}, ` + nightly + `}]`, "JOB.metadata.annotations", `{a: class, b: own}`},
		{`pod: {nodeSelector: {a: class, b: class}}`, `pod: {nodeSelector: {b: own}}`, "POD.spec.nodeSelector", `{a: class, b: own}`},
		{`pod: {tolerations: [{key: a}]}`, `pod: {tolerations: [{key: b}, {key: a}]}`, "POD.spec.tolerations[*].key", `a, b`},
		{`pod: {imagePullSecrets: [{name: a}]}`, `pod: {imagePullSecrets: [{name: b}]}`, "POD.spec.imagePullSecrets[*].name", `a, b`},
		{`pod: {priorityClassName: a}`, `pod: {priorityClassName: b}`, "POD.spec.priorityClassName", `b`},
		{`pod: {nodeAffinity: ` + affinity("a") + `}`, `pod: {affinity: {nodeAffinity: ` + affinity("b") + `}}`, "POD.spec.affinity.nodeAffinity", affinity("b")},
		{`pod: {nodeAffinity: ` + affinity("a") + `}`, `pod: {affinity: {podAffinity: {}}}`, "POD.spec.affinity.nodeAffinity", affinity("a")},

		{``, `security: {runAsUser: 1, runAsGroup: 2, fsGroup: 3, fsGroupChangePolicy: OnRootMismatch}`, "POD.spec.securityContext",
			`{runAsUser: 1, runAsGroup: 2, fsGroup: 3, fsGroupChangePolicy: OnRootMismatch, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}`},
		{`pod: {security: {assignIDs: false}}`, ``, "POD.spec.securityContext", `{runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}`},
		{``, `security: {profile: Unset, runAsNonRoot: true, seccompProfile: {type: Unconfined}}`, "POD.spec.securityContext", `{runAsNonRoot: true, seccompProfile: {type: Unconfined}}`},
		{``, `security: {capabilities: {add: [NET_BIND_SERVICE]}}`, main + ".securityContext", `{allowPrivilegeEscalation: false, capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}}`},
		{``, `security: {profile: Unset, allowPrivilegeEscalation: false}`, main + ".securityContext", `{allowPrivilegeEscalation: false}`},

		{``, `ports: [{port: 80}, {port: 81, service: false}]`, main + ".ports[*].containerPort", `80, 81`},
		{``, `ports: [{port: 80}, {port: 81, service: false}]`, "Service.spec.ports[*].port", `80`},
		{``, `ports: [{port: 81, service: false}, {port: 80}]`, main + ".readinessProbe.tcpSocket.port", `80`},
		{``, `ports: [{port: 81, service: false}]`, "Service.metadata.name", ``},
		{``, `ports: [{port: 81, service: false}]`, main + ".readinessProbe", ``},
		{``, `ports: [{name: admin, port: 81, service: false}], health: {path: /, port: admin}`, main + ".livenessProbe.httpGet.port", `81`},
		{``, `ports: [{name: http, containerPortName: web, port: 80}]`, "Service.spec.ports[0]['name','targetPort']", `http, web`},
		{``, `ports: [{name: http, containerPortName: web, port: 80}]`, main + ".ports[0].name", `web`},

		{``, `mounts: [{path: /a, secret: s, items: [{key: k, path: p}], defaultMode: 256, optional: true}, {path: /b, secret: s}]`, "POD.spec.volumes[*].secret",
			`{secretName: s, items: [{key: k, path: p}], defaultMode: 256, optional: true}, {secretName: s}`},
		{``, `mounts: [{path: /a, configMap: c, items: [{key: k, path: p}], defaultMode: 256, optional: true}]`, "POD.spec.volumes[*].configMap",
			`{name: c, items: [{key: k, path: p}], defaultMode: 256, optional: true}`},
		{``, `mounts: [{path: /a, csi: {driver: a}}, {path: /b, csi: {driver: b}}]`, "POD.spec.volumes[*].csi.driver", `a, b`},
		{``, `mounts: [{path: /a, name: own, projected: {sources: [{secret: {name: s}}]}}]`, "POD.spec.volumes[*]", `{name: own, projected: {sources: [{secret: {name: s}}]}}`},
		{``, `mounts: [{path: /tmp, emptyDir: {}}], sidecars: [{name: s, mounts: [{path: /tmp, emptyDir: {}}]}]`, "POD.spec.volumes[*].emptyDir", `{}, {}`},
		{``, `mounts: [{path: /a, name: v, emptyDir: {}}], sidecars: [{name: s, mounts: [{path: /b, name: v, emptyDir: {}}]}]`, "POD.spec.volumes[*].name", `v`},

		{`sidecars: [{name: c, image: c}]`, `sidecars: [{name: s}], initContainers: [{name: b}, {name: a}]`, extras + ".name", `c, b, a, s`},
		{`sidecars: [{name: c, image: c}]`, `sidecars: [{name: s}], podTemplate: {spec: {initContainers: [{name: p, image: p}, {name: s, tty: true}]}}`, extras + ".name", `c, s, p`},
		{`sidecars: [{name: c, image: c}]`, `sidecars: [{name: c, image: own}]`, extras + ".image", `own`},
		{``, `sidecars: [{name: s, image: s, imagePullPolicy: Never, workingDir: /w, command: [c], args: [a], env: [{name: A}], envFrom: [{prefix: P}],
			ports: [{port: 1}], security: {runAsUser: 5, readOnlyRootFilesystem: true}}]`, extras,
			`{name: s, image: s, imagePullPolicy: Never, workingDir: /w, command: [c], args: [a], env: [{name: A}], envFrom: [{prefix: P}], restartPolicy: Always,
			ports: [{containerPort: 1, protocol: TCP}], readinessProbe: {tcpSocket: {port: 1}, periodSeconds: 5},
			resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 128Mi}},
			securityContext: {runAsUser: 5, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}`},
		{``, `sidecars: [{name: s, ports: [{port: 1, service: false}], health: {path: /up}}]`, extras + ".startupProbe.httpGet", `{path: /up, port: 1}`},
		{``, `sidecars: [{name: s, size: medium, resources: {noLimit: [memory]}}]`, extras + ".resources", `{requests: {cpu: 500m, memory: 512Mi}}`},
		{``, `resources: {limits: {memory: 1Gi, example.com/gpu: 1}}, initContainers: [{name: i}]`, extras + "['image','resources','restartPolicy']",
			`"registry.example/team/web:1", {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 1Gi}}`},
		{``, `port: 80, sidecars: [{name: s, ports: [{name: tls, port: 443}]}], expose: [{host: a, port: tls}]`, "Ingress.spec.rules[0].http.paths[0].backend.service.port.number", `443`},
		{``, `sidecars: [{name: s, ports: [{port: 443}]}]`, main + ".lifecycle.preStop.sleep.seconds", `5`},
		{``, `sidecars: [{name: a, inJobs: false}, {name: b}], initContainers: [{name: c, inJobs: false}], ` + nightly + `}]`, "JOB.spec.initContainers[*].name", `b`},

		{``, `port: 80, service: {labels: {a: b}}`, "Service.metadata.labels.a", `b`},
		{``, `port: 80, service: {headless: true, sessionAffinity: ClientIP}`, "Service.spec['clusterIP','sessionAffinity']", `None, ClientIP`},
		{``, `port: 80, service: {type: NodePort, externalTrafficPolicy: Local}`, "Service.spec.externalTrafficPolicy", `Local`},

		{``, `resources: {noLimit: [memory]}`, main + ".resources", `{requests: {cpu: 100m, memory: 128Mi}}`},
		{`sizes: {small: {noLimit: [memory]}}`, `resources: {limits: {memory: 1Gi}}`, main + ".resources.limits", `{memory: 1Gi}`},

		{``, `autoscale: {max: 3, metrics: [{type: Pods}]}`, "HorizontalPodAutoscaler.spec.metrics[*].type", `Pods`},
		{``, `autoscale: {max: 3, cpu: 50, metrics: [{type: Pods}]}, sidecars: [{name: s}]`, "HorizontalPodAutoscaler.spec.metrics[*].type", `ContainerResource, Pods`},
		{``, `autoscale: {max: 3, behavior: {scaleDown: {selectPolicy: Disabled}}}`, "HorizontalPodAutoscaler.spec.behavior", `{scaleDown: {selectPolicy: Disabled}}`},

		{`alwaysAllowTo: [{ports: [{port: 4317}]}]`, `allowTo: [{app: db, namespace: data, ports: [{port: 5432}]}, {cidr: 10.0.0.0/8}, {namespace: mail}]`, "NetworkPolicy.spec",
			`{podSelector: {matchLabels: {settle.dev/app: web}}, policyTypes: [Egress], egress: [
			{to: [{podSelector: {matchLabels: {settle.dev/app: db}}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: data}}}], ports: [{port: 5432}]},
			{to: [{ipBlock: {cidr: 10.0.0.0/8}}]},
			{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: mail}}}]},
			{to: [{podSelector: {matchLabels: {settle.dev/app: web}}}]},
			{ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]},
			{to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}}], ports: [{port: 5353, protocol: UDP}, {port: 5353, protocol: TCP}]},
			{ports: [{port: 4317}]}]}`},
		{``, `allowTo: [], allowFrom: []`, "NetworkPolicy.metadata.name", `web, web.egress`},
		{`alwaysAllowTo: [{}]`, ``, "NetworkPolicy.metadata.name", ``},

		{``, nightly + `, suspend: true}]`, "CronJob.spec.suspend", `true`},
		{``, nightly + `, timeoutSeconds: 60, retries: 0}]`, "CronJob.spec.jobTemplate.spec['activeDeadlineSeconds','backoffLimit']", `60, 0`},
		{``, `resources: {requests: {cpu: 2}}, ` + nightly + `, size: medium}]`, "JOB.spec.containers[0].resources.requests", `{cpu: 500m, memory: 512Mi}`},
		{``, `resources: {requests: {cpu: 2}}, ` + nightly + `, resources: {requests: {memory: 1Gi}}}]`, "JOB.spec.containers[0].resources", `{requests: {cpu: "2", memory: 1Gi}, limits: {memory: 1Gi}}`},
		{`env: [{name: A, value: class}, {name: B, value: class}]`, `env: [{name: C, value: app}, {name: B, value: app}], ` + nightly + `, env: [{name: C, value: job}]}]`,
			"JOB.spec.containers[0].env[*].value", `class, app, job`},
		{``, `env: [{name: C, value: app}], ` + nightly + `, env: [{name: C, value: job}]}]`, main + ".env[*].value", `app`},
	} {
		input, settings := app(t, c.spec), parse[v1.Settings](t, c.class)
		before := []any{input.DeepCopy(), settings.DeepCopy()}
		a, err := render.New(input, settings)
		check(t, err)
		got, err := yaml.Marshal(valuesAt(t, a.Children(render.Surroundings{}), c.path))
		check(t, err)
		want, err := yaml.Marshal(append([]any(nil), parse[struct{ List []any }](t, "list: ["+c.want+"]").List...))
		check(t, err)
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("class {%s}, spec {%s}: %s (-want +got):\n%s", c.class, c.spec, c.path, diff)
		}
		if diff := cmp.Diff(before, []any{input, &settings}); diff != "" {
			t.Errorf("spec {%s}: rendering has changed its input:\n%s", c.spec, diff)
		}
	}
}

func TestALockedSettingCannotBeOverriddenOrRemoved(t *testing.T) {
	const settings = `env: [{name: PROXY, value: class}], sidecars: [{name: logs, image: logs, mounts: [{path: /c, configMap: logs}]}],
		pod: {labels: {team: a}, annotations: {mesh: "on"}, nodeSelector: {pool: a}, tolerations: [{key: a}], priorityClassName: low,
		imagePullSecrets: [{name: a}], nodeAffinity: {}, security: {readOnlyRootFilesystem: true}}`
	patch := func(spec string) string { return `podTemplate: {spec: {` + spec + `}}` }
	const additions = `env: [{name: OWN}], sidecars: [{name: own}], security: {fsGroupChangePolicy: Always}, jobs: [{name: j, env: [{name: OWN}]}],
		pod: {labels: {own: x}, annotations: {own: x}, nodeSelector: {own: x}, tolerations: [{key: own}], imagePullSecrets: [{name: own}], affinity: {podAffinity: {}}}`
	for setting, attempts := range map[string][]string{
		"labels": {`pod: {labels: {team: b}}`, `podTemplate: {metadata: {labels: {team: null}}}`, `existing: {selector: {matchLabels: {team: b}}}`,
			`existing: {selector: {matchLabels: {team: a}}}, beforeRollout: {args: [a]}`},
		"annotations":       {`pod: {annotations: {mesh: "off"}}`, `podTemplate: {metadata: {annotations: null}}`},
		"nodeSelector":      {`pod: {nodeSelector: {pool: b}}`, patch(`nodeSelector: {$patch: replace, own: x}`)},
		"nodeAffinity":      {`pod: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}}`, patch(`affinity: null`)},
		"tolerations":       {patch(`tolerations: [{key: b}]`)},
		"priorityClassName": {`pod: {priorityClassName: high}`, patch(`priorityClassName: null`)},
		"imagePullSecrets":  {patch(`imagePullSecrets: [{name: a, $patch: delete}]`)},
		"env":               {`env: [{name: PROXY}]`, `jobs: [{name: j, env: [{name: PROXY}]}]`, patch(`containers: [{name: app, env: [{name: PROXY, $patch: delete}]}]`)},
		"sidecars": {
			`sidecars: [{name: logs, image: logs}]`, patch(`initContainers: null`), patch(`initContainers: [{name: logs, command: ["true"]}]`),
			patch(`volumes: [{name: configmap-logs, configMap: {name: own}}]`), `security: {runAsUser: 0}, ` + patch(`initContainers: null, securityContext: {runAsUser: 1}`),
		},
		"security": {
			`security: {profile: Unset}`, `security: {readOnlyRootFilesystem: false}`, `security: {fsGroup: 0}`, `security: {capabilities: {add: [CHOWN]}}`,
			`sidecars: [{name: s, security: {runAsUser: 5}}]`, patch(`containers: [{name: more, image: x, securityContext: {allowPrivilegeEscalation: true}}]`),
		},
	} {
		class := parse[v1.AppClass](t, `metadata: {name: c}, spec: {rules: {locked: [`+setting+`]}, `+settings+`}`)
		for _, spec := range append(attempts, additions) {
			err := newApp(t, spec, settings).Check(&class)
			if (err == nil) != (spec == additions) || err != nil && !strings.Contains(err.Error(), "locked its "+setting) {
				t.Errorf("with %s locked, spec {%s}: got %v", setting, spec, err)
			}
			if err := newApp(t, spec, settings).Check(nil); err != nil {
				t.Errorf("with nothing locked, spec {%s}: got %v", spec, err)
			}
		}
	}
}
