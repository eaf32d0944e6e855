apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: loadgenerator}
spec:
  image: us-central1-docker.pkg.dev/online-boutique-ci/microservices-demo/loadgenerator:v0.10.6
  env:
  - {name: FRONTEND_ADDR, value: "frontend:80"}
  - {name: USERS, value: "10"}
  - {name: RATE, value: "1"}
  resources: {requests: {cpu: 300m, memory: 256Mi}, limits: {cpu: 500m, memory: 512Mi}}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
  replicas: 1
