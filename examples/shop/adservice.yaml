apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: adservice}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/adservice:v0.10.6
  ports: [{name: grpc, port: 9555}]
  env:
  - {name: PORT, value: "9555"}
  resources: {requests: {cpu: 200m, memory: 180Mi}, limits: {cpu: 300m, memory: 300Mi}}
  health:
    readiness: {grpc: {port: 9555}, initialDelaySeconds: 20, periodSeconds: 15}
    liveness: {grpc: {port: 9555}, initialDelaySeconds: 20, periodSeconds: 15}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
