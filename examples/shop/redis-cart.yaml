apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: redis-cart}
spec:
  image: redis:alpine
  ports: [{name: tcp-redis, port: 6379}]
  resources: {requests: {cpu: 70m, memory: 200Mi}, limits: {cpu: 125m, memory: 256Mi}}
  health:
    readiness: {tcpSocket: {port: 6379}, periodSeconds: 5}
    liveness: {tcpSocket: {port: 6379}, periodSeconds: 5}
  security: {runAsUser: 1000, readOnlyRootFilesystem: true}
  replicas: 1 # Each pod would have carts of its own.
  mounts: [{path: /data, emptyDir: {}}]
