apiVersion: apps.settle.dev/v1
kind: AppClass
metadata: {name: company}
spec:
  default: true
  defaultSize: tiny
  sizes: {tiny: {requests: {cpu: 10m}}}
  pod: {labels: {tier: apps}, nodeSelector: {pool: apps}, imagePullSecrets: [{name: pull}], security: {runAsUser: 1000}}
  gateway: {name: public, namespace: edge}
  annotations: {service: {a: class, b: class}}
  podMonitor: {labels: {release: prometheus}}
  alwaysAllowFrom: [{ipBlock: {cidr: 192.0.2.0/24}}]
---
apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: db, namespace: shop}
spec:
  image: db:1
  port: 8080
  replicas: 1
  service: {annotations: {b: app}}
  serviceAccount: {name: shared}
  mounts: [{path: /data, claim: data}]
  expose: [{host: a.example.com}, {host: a.example.com, path: /v2}, {host: b.example.com}]
  allowFrom: []
  metrics: {port: 9090}
  existing: {selector: {matchLabels: {app: db}}, containerName: server, serviceName: database}
