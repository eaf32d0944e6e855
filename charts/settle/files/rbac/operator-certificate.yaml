# For --webhook-bind-address without --webhook-cert-dir, together with operator-ca-bundle.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: settle-operator-certificate
  namespace: settle-system
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [create] # RBAC cannot limit a create to one name.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [settle-webhook-tls]
  verbs: [get, update]
