# Three Redis on volumes of their own, and three Sentinels. See docs/redis.md.
apiVersion: v1
kind: Secret
metadata:
  name: sessions-password
stringData:
  password: change-me
---
apiVersion: databases.spotahome.com/v1
kind: RedisFailover
metadata:
  name: sessions
spec:
  auth:
    secretPath: sessions-password
  redis:
    customConfig:
      - maxmemory 200mb
    resources:
      requests: {cpu: 100m, memory: 256Mi}
    storage:
      keepAfterDeletion: true
      persistentVolumeClaim:
        spec:
          accessModes: [ReadWriteOnce]
          resources:
            requests: {storage: 1Gi}
