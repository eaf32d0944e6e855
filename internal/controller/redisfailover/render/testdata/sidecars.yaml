metadata:
  name: db
  namespace: shop
spec:
  redis:
    replicas: 1
    command: [redis-server, /redis/redis.conf, --hz, "20"]
    securityContext: {supplementalGroups: [2000]}
    initContainers: [{name: restore, image: restore}]
    extraContainers: [{name: backup, image: backup, env: [{name: REDIS_PORT, value: "1"}]}]
    storage:
      persistentVolumeClaim: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  sentinel:
    replicas: 1
    securityContext: {fsGroup: 2000}
