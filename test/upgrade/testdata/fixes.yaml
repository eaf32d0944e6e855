# Apps whose pod templates today's operator renders otherwise than the release, or that it would refuse if they were new.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: disk}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps.settle.dev/v1
kind: AppClass
metadata: {name: monitored}
spec: {podMonitor: {}}
---
apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: single-writer}
spec: {className: monitored, image: "db:1", replicas: 1, mounts: [{path: /data, claim: disk}], beforeRollout: {args: [migrate]}}
---
apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: scraped}
spec:
  className: monitored
  image: "web:1"
  ports: [{port: 8080}]
  metrics: {}
  podTemplate: {spec: {containers: [{name: app, securityContext: {capabilities: {add: [NET_ADMIN]}}}]}}
