---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: site
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - web.example.com
  resources:
  - sites
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - web.example.com
  resources:
  - sites/finalizers
  verbs:
  - update
- apiGroups:
  - web.example.com
  resources:
  - sites/status
  verbs:
  - patch
