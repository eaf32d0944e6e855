apiVersion: v1
kind: Service
metadata: {name: webhook}
spec:
  selector: {app: widgets}
  ports: [{port: 443, targetPort: 9443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
- name: widgets.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: webhook, path: /mutate-example-com-v1-widget}}
  rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE]}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: webhook}
spec:
  secretName: webhook-certificate
  dnsNames: [webhook.widgets-system.svc]
  issuerRef: {name: self-signed}
