# What the myapp controller keeps in the operator's namespace: revisions of classes, and the key for digests.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: settle-myapp-state
  namespace: settle-system
rules:
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [secrets]
  verbs: [create] # RBAC cannot limit a create to one name.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [settle-digest-key]
  verbs: [get]
