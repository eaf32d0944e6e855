# Kubernetes' own types, with values that mean something for them. The first entry that matches a field is used.
#
# properties  A schema that has all of these is the type. A dot enters a property.
# fields      A schema with no properties is the type if its `type` is this one and its name matches.
# only        The properties to explore one by one. Without it, the values below replace the whole field.
# merged      The values are entries to add to a map.
# fixed       Kubernetes refuses to change the value, so each bad value follows the first good one.
# good, bad   The values. MARK becomes a name that is another for each field.

- name: claim
  properties: [metadata, spec.accessModes, spec.storageClassName]
  type: object
  fields: (?i)volumeClaim(Templates?)?$
  fixed: true
  good:
  - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
  - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}}
  bad:
    other-class: {metadata: {name: data}, spec: {storageClassName: MARK, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
    smaller: {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
- name: claim-spec
  properties: [accessModes, resources, storageClassName]
  fixed: true
  good:
  - {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
  - {accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}
  bad:
    other-class: {storageClassName: MARK, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
    smaller: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- name: storage-class
  type: string
  fields: (?i)storageClass(Name)?$
  fixed: true
  good: [standard]
  bad: {other-class: MARK}

- name: pod
  properties: [containers, nodeSelector, restartPolicy, dnsPolicy]
  only: [affinity, containers, imagePullSecrets, initContainers, nodeSelector, priorityClassName, securityContext, serviceAccountName,
    terminationGracePeriodSeconds, tolerations, topologySpreadConstraints, volumes]
  good:
  - {containers: [{name: MARK, image: "example.com/MARK:1"}]}
- name: pod-template
  type: object
  fields: (?i)podTemplate(Spec)?$
  good:
  - {metadata: {annotations: {MARK: one}}, spec: {nodeSelector: {kubernetes.io/os: linux}}}
  - {spec: {tolerations: [{key: MARK, operator: Exists}]}}
  bad:
    refused: {spec: {nodeSelector: {MARK: "Not a label!"}}}
    unschedulable: {spec: {nodeSelector: {MARK: one}}}
- name: container
  properties: [name, image, command, env, volumeMounts, terminationMessagePath]
  type: object
  fields: (?i)containers$
  only: [args, env, envFrom, image, imagePullPolicy, livenessProbe, ports, readinessProbe, resources, securityContext]
  good:
  - {name: MARK, image: "example.com/MARK:1"}
  - {name: MARKb, image: "example.com/MARK:2"}
  bad:
    refused: {name: Not_A_Name, image: "example.com/MARK:1"}
- name: image
  type: string
  fields: (?i)image$
  good: ["example.com/MARK:1", "example.com/MARK:2"]
  bad: {no-pull: "example.com/MARK:sim-pull-error", crash: "example.com/MARK:sim-crash"}
- name: pull-policy
  type: string
  fields: (?i)pullPolicy$
  good: [Always, IfNotPresent]
  bad: {refused: Sometimes}
- name: resources
  properties: [limits, requests]
  type: object
  fields: (?i)resources$
  good:
  - {requests: {cpu: 110m, memory: 110Mi}, limits: {cpu: "1", memory: 110Mi}}
  - {requests: {memory: 120Mi}}
  bad:
    refused: {requests: {cpu: "2", memory: 110Mi}, limits: {cpu: "1", memory: 110Mi}}
    unschedulable: {requests: {cpu: "9000", memory: 110Mi}, limits: {cpu: "9000", memory: 110Mi}}
- name: probe
  properties: [httpGet, periodSeconds, failureThreshold]
  type: object
  fields: Probe$
  good:
  - {httpGet: {path: /MARK, port: 8080}, periodSeconds: 7}
  - {exec: {command: [MARK]}}
  bad:
    refused: {httpGet: {path: /MARK, port: 70000}}
- name: lifecycle
  properties: [postStart, preStop]
  good:
  - {preStop: {exec: {command: [MARK]}}}
  - {preStop: {sleep: {seconds: 1}}}
- name: env
  properties: [name, value, valueFrom]
  type: object
  fields: ^(env|extraEnv|envVars)$
  good:
  - {name: MARK, value: one}
  - {name: MARKb, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  bad:
    refused: {name: MARK, valueFrom: {fieldRef: {fieldPath: no.such.field}}}
    missing: {name: MARK, valueFrom: {secretKeyRef: {name: MARK, key: key}}}
- name: env-from
  properties: [configMapRef, secretRef, prefix]
  good:
  - {configMapRef: {name: MARK, optional: true}}
  - {secretRef: {name: MARK, optional: true}}
  bad:
    missing: {secretRef: {name: MARK}}
- name: key-selector
  properties: [key, name, optional]
  bad:
    missing: {name: MARK, key: key}
- name: container-port
  properties: [containerPort, hostPort]
  good:
  - {name: MARK, containerPort: 8091, protocol: TCP}
  - {name: MARKb, containerPort: 8092, protocol: TCP}
  bad:
    refused: {name: MARK, containerPort: 70000, protocol: TCP}
- name: volume
  properties: [name, emptyDir, configMap, secret]
  type: object
  fields: (?i)volumes$
  good:
  - {name: MARK, emptyDir: {}}
  - {name: MARKb, emptyDir: {medium: Memory}}
  bad:
    missing: {name: MARK, secret: {secretName: MARK}}
- name: volume-mount
  properties: [name, mountPath, subPath, mountPropagation]
  type: object
  fields: (?i)volumeMounts$
  bad:
    refused: {name: MARK, mountPath: /MARK}
- name: empty-dir
  properties: [medium, sizeLimit]
  good: [{sizeLimit: 2Gi}, {medium: Memory}]
- name: pod-security
  properties: [fsGroup, runAsUser, supplementalGroups]
  good: [{runAsUser: 1234, fsGroup: 1234}, {runAsUser: 1235}]
  bad:
    refused: {runAsUser: -1}
- name: container-security
  properties: [capabilities, privileged, runAsUser]
  type: object
  fields: (?i)securityContext$
  good: [{runAsUser: 1234, runAsGroup: 1234}, {runAsUser: 1235}]
  bad:
    refused: {runAsUser: -1}

- name: affinity
  properties: [nodeAffinity, podAntiAffinity]
  type: object
  fields: (?i)^affinity$
  good:
  - nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: MARK, operator: Exists}]}}]
  - podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {MARK: one}}}}
  bad:
    unschedulable:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: MARK, operator: Exists}]}]}
- name: node-affinity
  properties: [requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms]
  good:
  - preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: MARK, operator: Exists}]}}]
  - requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: MARK, operator: DoesNotExist}]}]}
  bad:
    refused:
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: MARK, operator: In}]}]}
    unschedulable:
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: MARK, operator: Exists}]}]}
- name: toleration
  properties: [key, operator, effect]
  type: object
  fields: (?i)tolerations$
  good:
  - {key: MARK, operator: Exists, effect: NoSchedule}
  - {key: MARKb, operator: Equal, value: one}
  bad:
    refused: {key: MARK, operator: Exists, value: one}
- name: spread
  properties: [maxSkew, topologyKey, whenUnsatisfiable]
  type: object
  fields: (?i)spreadConstraints$
  good:
  - {maxSkew: 2, topologyKey: MARK, whenUnsatisfiable: ScheduleAnyway}
  - {maxSkew: 3, topologyKey: MARKb, whenUnsatisfiable: ScheduleAnyway}
  bad:
    refused: {maxSkew: 0, topologyKey: MARK, whenUnsatisfiable: ScheduleAnyway}
- name: node-selector
  type: object
  fields: (?i)nodeSelector$
  merged: true
  good: [{kubernetes.io/os: linux}, {topology.kubernetes.io/region: local}]
  bad:
    refused: {MARK: "Not a label!"}
    unschedulable: {MARK: one}
- name: label-selector
  properties: [matchLabels, matchExpressions]
  good:
  - {matchLabels: {MARK: one}}
  - {matchExpressions: [{key: MARK, operator: DoesNotExist}]}
  bad:
    refused: {matchLabels: {MARK: "Not a label!"}}
- name: labels
  type: object
  fields: (?i)labels$
  merged: true
  good: [{MARK: one}, {MARKb: two}]
  bad:
    refused: {MARK: "Not a label!"}
- name: annotations
  type: object
  fields: (?i)annotations$
  merged: true
  good: [{MARK: one}, {MARKb: two}]
  bad:
    refused: {"Not a key!": one}

- name: service-type
  type: string
  fields: (?i)serviceType$
  good: [NodePort, LoadBalancer]
- name: dns-policy
  type: string
  fields: ^dnsPolicy$
  good: [Default, ClusterFirstWithHostNet]
- name: port
  type: integer
  fields: (?i)^(port|(container|target|service|http|metrics)Port)$
  good: [8091, 8092]
  bad: {refused: 70000}
- name: pull-secret
  type: object
  fields: (?i)pullSecrets$
  good: [{name: MARK}, {name: MARKb}]
- name: reference
  type: string
  fields: (?i)(secret|configMap|account|class|claim|scheduler)(Name|Path|Ref)?$
  bad: {missing: MARK}
