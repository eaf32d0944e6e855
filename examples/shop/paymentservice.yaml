apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: paymentservice}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/paymentservice:v0.10.6
  ports: [{name: grpc, port: 50051}]
  env:
  - {name: PORT, value: "50051"}
  - {name: DISABLE_PROFILER, value: "1"}
  resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 128Mi}}
  health:
    readiness: {grpc: {port: 50051}}
    liveness: {grpc: {port: 50051}}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
