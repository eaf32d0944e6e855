---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: settle-talks
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - talks.kubecon.na
  resources:
  - proposals
  - speakers
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - talks.kubecon.na
  resources:
  - proposals/status
  - speakers/status
  verbs:
  - patch
