apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: cartservice}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/cartservice:v0.10.6
  ports: [{name: grpc, port: 7070}]
  env:
  - {name: REDIS_ADDR, value: "redis-cart:6379"}
  resources: {requests: {cpu: 200m, memory: 64Mi}, limits: {cpu: 300m, memory: 128Mi}}
  health:
    readiness: {grpc: {port: 7070}, initialDelaySeconds: 15}
    liveness: {grpc: {port: 7070}, initialDelaySeconds: 15, periodSeconds: 10}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
