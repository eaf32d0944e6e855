apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: emailservice}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/emailservice:v0.10.6
  ports: [{name: grpc, port: 8080, servicePort: 5000}]
  env:
  - {name: PORT, value: "8080"}
  - {name: DISABLE_PROFILER, value: "1"}
  resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 128Mi}}
  health:
    readiness: {grpc: {port: 8080}, periodSeconds: 5}
    liveness: {grpc: {port: 8080}, periodSeconds: 5}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
