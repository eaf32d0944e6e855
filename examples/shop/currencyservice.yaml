apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: currencyservice}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/currencyservice:v0.10.6
  ports: [{name: grpc, port: 7000}]
  env:
  - {name: PORT, value: "7000"}
  - {name: DISABLE_PROFILER, value: "1"}
  resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 128Mi}}
  health:
    readiness: {grpc: {port: 7000}}
    liveness: {grpc: {port: 7000}}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
