---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: platform
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - namespaces
  - resourcequotas
  - secrets
  - services
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - deployments
  - statefulsets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - batch
  resources:
  - jobs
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
  - platform.example.com
  resources:
  - buckets
  - bundles
  - databases
  - tenants
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - platform.example.com
  resources:
  - buckets/status
  - bundles/status
  - databases/status
  - tenants/status
  verbs:
  - patch
- apiGroups:
  - platform.example.com
  resources:
  - bundles/finalizers
  - databases/finalizers
  verbs:
  - update
