# For --webhook-bind-address without --webhook-cert-dir, together with operator-certificate.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: settle-operator-ca-bundle
rules:
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [settle]
  verbs: [get, update]
