---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: settle-podset
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - demo.k8s.io
  resources:
  - podsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - demo.k8s.io
  resources:
  - podsets/finalizers
  verbs:
  - update
- apiGroups:
  - demo.k8s.io
  resources:
  - podsets/status
  verbs:
  - patch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
