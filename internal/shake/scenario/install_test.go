package scenario

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle-k8s/settle/internal/manifest"
)

const setup = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: dashboard}, spec: {template: {spec: {containers: [{name: web}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: system}, data: {LEVEL: debug}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: system}, data: {user: YWRh}}
---
{apiVersion: v1, kind: Service, metadata: {name: webhook, namespace: system}, spec: {ports: [{port: 443, targetPort: hooks}, {port: 8443}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller-manager, namespace: system}
spec:
  template:
    spec:
      serviceAccountName: operator
      containers:
      - name: kube-rbac-proxy
      - name: operator
        ports: [{name: hooks, containerPort: 10250}]
        envFrom: [{prefix: LOG_, configMapRef: {name: settings}}]
        env:
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: USER, valueFrom: {secretKeyRef: {name: login, key: user}}}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: elsewhere, key: token}}}
        - {name: GREETING, value: $(USER) $(UNKNOWN)}
        volumeMounts:
        - {name: settings, mountPath: /etc/level, subPath: level}
        - {name: certificate, mountPath: /certs/}
      volumes:
      - {name: settings, configMap: {name: settings, items: [{key: LEVEL, path: level}]}}
      - {name: certificate, secret: {secretName: certificate}}
`

func TestTheControllerGetsWhatItsPodWould(t *testing.T) {
	t.Parallel()
	objects, err := manifest.Parse("setup.yaml", []byte(setup))
	if err != nil {
		t.Fatal(err)
	}
	installs, err := Installs(objects)
	if err != nil {
		t.Fatal(err)
	}
	in := installs[0]
	if in.ServiceAccount() != "system/operator" || in.Container.Name != "operator" || installs[1].ServiceAccount() != "default/default" {
		t.Fatalf("the first install is container %s with the account %s", in.Container.Name, in.ServiceAccount())
	}
	env := map[string]string{"LOG_LEVEL": "debug", "POD": "controller-manager-1", "USER": "ada", "GREETING": "ada $(UNKNOWN)"}
	if diff := cmp.Diff(env, in.Environment(1)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]int{10250, 8443, 9443}, []int{in.WebhookPort("webhook", 443), in.WebhookPort("webhook", 8443), in.WebhookPort("other", 443)}); diff != "" {
		t.Error(diff)
	}
	mounts, data := in.Mounts(), map[string][]byte{"LEVEL": {1}, "../other": {2}}
	if !mounts[0].InSetup || mounts[1].InSetup {
		t.Errorf("the mounts are %+v", mounts)
	}
	files := []map[string][]byte{{"/etc/level": {1}}, {"/certs/LEVEL": {1}, "/certs/other": {2}}}
	if diff := cmp.Diff(files, []map[string][]byte{mounts[0].Files(data), mounts[1].Files(data)}); diff != "" {
		t.Error(diff)
	}
}
