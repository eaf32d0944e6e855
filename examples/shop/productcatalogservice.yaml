apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: productcatalogservice}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/productcatalogservice:v0.10.6
  ports: [{name: grpc, port: 3550}]
  env:
  - {name: PORT, value: "3550"}
  - {name: DISABLE_PROFILER, value: "1"}
  resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 128Mi}}
  health:
    readiness: {grpc: {port: 3550}}
    liveness: {grpc: {port: 3550}}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
