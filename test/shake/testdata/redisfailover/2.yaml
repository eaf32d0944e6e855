apiVersion: databases.spotahome.com/v1
kind: RedisFailover
metadata: {name: demo}
spec:
  auth: {secretPath: auth}
  redis: {replicas: 2, customConfig: [hz 20], disablePodDisruptionBudget: true}
  sentinel: {replicas: 1}
