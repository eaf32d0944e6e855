# For --webhook-bind-address, on top of myapp.yaml: a namespace's label names the class for its pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: settle-operator-webhook
rules:
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
