apiVersion: v1
kind: Namespace
metadata: {name: system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: manager}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller-manager}
spec:
  selector: {matchLabels: {app: widgets}}
  template:
    metadata: {labels: {app: widgets}}
    spec:
      serviceAccountName: manager
      containers:
      - name: manager
        image: controller
        command: [/manager]
        args: [-webhook, $(BUG)]
        env:
        - {name: BUG, value: create-then-record}
        - {name: DEFAULT_TEXT, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
        volumeMounts: [{name: certificate, mountPath: /tmp/k8s-webhook-server/serving-certs}]
      volumes: [{name: certificate, secret: {secretName: webhook-certificate}}]
