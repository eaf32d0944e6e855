metadata:
  name: db
  namespace: shop
  labels: {team: a, other: b, velero.io/restore-name: c}
spec:
  labelWhitelist: [^team, velero]
  redis:
    port: 7000
    exporter: {enabled: true, env: [{name: REDIS_ALIAS, value: mine}]}
    customConfig: [save 60 1 10 100, 'notify-keyspace-events ""', replica-priority 7]
    customCommandRenames: [{from: flushall, to: ""}]
    startupConfigMap: start
    shutdownConfigMap: stop
    containerSecurityContext: {readOnlyRootFilesystem: false}
    storage:
      keepAfterDeletion: true
      persistentVolumeClaim: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  sentinel:
    exporter: {enabled: true}
    disablePodDisruptionBudget: true
