apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: recommendationservice}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/recommendationservice:v0.10.6
  ports: [{name: grpc, port: 8080}]
  env:
  - {name: PORT, value: "8080"}
  - {name: PRODUCT_CATALOG_SERVICE_ADDR, value: "productcatalogservice:3550"}
  - {name: DISABLE_PROFILER, value: "1"}
  resources: {requests: {cpu: 100m, memory: 220Mi}, limits: {cpu: 200m, memory: 450Mi}}
  health:
    readiness: {grpc: {port: 8080}, periodSeconds: 5}
    liveness: {grpc: {port: 8080}, periodSeconds: 5}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
