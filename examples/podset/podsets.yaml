# settle dev -f examples/podset
apiVersion: demo.k8s.io/v1alpha1
kind: PodSet
metadata:
  name: sleepers
spec:
  replicas: 3
---
apiVersion: demo.k8s.io/v1alpha1
kind: PodSet
metadata:
  name: web
spec:
  replicas: 2
  template:
    metadata:
      labels:
        tier: frontend
    spec:
      containers:
      - name: web
        image: ghcr.io/stefanprodan/podinfo:6.9.0
        resources:
          requests: {cpu: 50m, memory: 64Mi}
