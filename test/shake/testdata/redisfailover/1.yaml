apiVersion: databases.spotahome.com/v1
kind: RedisFailover
metadata: {name: demo}
spec:
  auth: {secretPath: auth}
  redis: {replicas: 2}
  sentinel: {replicas: 1}
