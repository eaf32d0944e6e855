# For --leader-elect. The lease's name depends on --controllers and --namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: settle-operator-lease
  namespace: settle-system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
