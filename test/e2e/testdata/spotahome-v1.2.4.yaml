# The names, labels, owners, Services and settings of a group "old" under spotahome's operator v1.2.4, with no exporter.
# Probes and the shutdown script are left out. The one Service is that of the Sentinels.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: rfr-old
    ownerReferences: &owner [{apiVersion: databases.spotahome.com/v1, kind: RedisFailover, name: old, uid: $OWNER, controller: true}]
  data:
    redis.conf: |
      slaveof 127.0.0.1 6379
      port 6379
      user pinger -@all +ping on >pingpass
      masterauth $PASSWORD
      requirepass $PASSWORD
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: rfs-old, ownerReferences: *owner}
  data:
    sentinel.conf: sentinel monitor mymaster 127.0.0.1 6379 2
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: rfr-old, ownerReferences: *owner}
  spec:
    replicas: 2
    serviceName: rfr-old
    podManagementPolicy: Parallel
    updateStrategy: {type: OnDelete}
    selector:
      matchLabels: &redis {app.kubernetes.io/name: old, app.kubernetes.io/component: redis, app.kubernetes.io/part-of: redis-failover}
    template:
      metadata:
        labels: {<<: *redis, app.kubernetes.io/managed-by: redis-operator, redisfailovers.databases.spotahome.com/name: old, redisfailovers-role: slave}
      spec:
        securityContext: &user {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
        containers:
        - name: redis
          image: $IMAGE
          command: [redis-server, /redis/redis.conf]
          ports: [{name: redis, containerPort: 6379}]
          securityContext: &confined {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: redis-config, mountPath: /redis}, {name: redis-data, mountPath: /data}]
        volumes: [{name: redis-config, configMap: {name: rfr-old}}, {name: redis-data, emptyDir: {}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: rfs-old, ownerReferences: *owner}
  spec:
    replicas: 3
    selector:
      matchLabels: &sentinel {app.kubernetes.io/name: old, app.kubernetes.io/component: sentinel, app.kubernetes.io/part-of: redis-failover}
    template:
      metadata:
        labels: {<<: *sentinel, app.kubernetes.io/managed-by: redis-operator, redisfailovers.databases.spotahome.com/name: old}
      spec:
        securityContext: *user
        initContainers:
        - name: sentinel-config-copy
          image: $IMAGE
          command: [cp, /redis/sentinel.conf, /redis-writable/sentinel.conf]
          securityContext: *confined
          volumeMounts: [{name: sentinel-config, mountPath: /redis}, {name: sentinel-config-writable, mountPath: /redis-writable}]
        containers:
        - name: sentinel
          image: $IMAGE
          command: [redis-server, /redis/sentinel.conf, --sentinel]
          ports: [{name: sentinel, containerPort: 26379}]
          securityContext: *confined
          volumeMounts: [{name: sentinel-config-writable, mountPath: /redis}]
        volumes: [{name: sentinel-config, configMap: {name: rfs-old}}, {name: sentinel-config-writable, emptyDir: {}}]
- apiVersion: v1
  kind: Service
  metadata: {name: rfs-old, ownerReferences: *owner}
  spec:
    selector: *sentinel
    ports: [{name: sentinel, port: 26379, targetPort: 26379}]
