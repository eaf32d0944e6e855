# Generated from the CRDs by `make generate`.
images:
- group: apps.settle.dev
  kind: AppClass
  path: spec/sidecars/image
- group: apps.settle.dev
  kind: MyApp
  path: spec/image
- group: apps.settle.dev
  kind: MyApp
  path: spec/sidecars/image
nameReference:
- fieldSpecs:
  - group: apps.settle.dev
    kind: AppClass
    path: spec/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/envFrom/configMapRef/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/mounts/configMap
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/mounts/projected/sources/configMap/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/envFrom/configMapRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/ignoreChangesTo/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/envFrom/configMapRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/mounts/configMap
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/mounts/projected/sources/configMap/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/jobs/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/mounts/configMap
  - group: apps.settle.dev
    kind: MyApp
    path: spec/mounts/projected/sources/configMap/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/containers/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/containers/envFrom/configMapRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/ephemeralContainers/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/ephemeralContainers/envFrom/configMapRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/initContainers/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/initContainers/envFrom/configMapRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/configMap/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/projected/sources/configMap/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/env/valueFrom/configMapKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/envFrom/configMapRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/mounts/configMap
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/mounts/projected/sources/configMap/name
  kind: ConfigMap
  version: v1
- fieldSpecs:
  - group: apps.settle.dev
    kind: AppClass
    path: spec/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/pod/imagePullSecrets/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/envFrom/secretRef/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/mounts/csi/nodePublishSecretRef/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/mounts/projected/sources/secret/name
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/mounts/secret
  - group: apps.settle.dev
    kind: MyApp
    path: spec/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/envFrom/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/expose/tlsSecret
  - group: apps.settle.dev
    kind: MyApp
    path: spec/ignoreChangesTo/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/envFrom/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/mounts/csi/nodePublishSecretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/mounts/projected/sources/secret/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/mounts/secret
  - group: apps.settle.dev
    kind: MyApp
    path: spec/jobs/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/mounts/csi/nodePublishSecretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/mounts/projected/sources/secret/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/mounts/secret
  - group: apps.settle.dev
    kind: MyApp
    path: spec/pod/imagePullSecrets/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/containers/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/containers/envFrom/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/ephemeralContainers/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/ephemeralContainers/envFrom/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/imagePullSecrets/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/initContainers/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/initContainers/envFrom/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/azureFile/secretName
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/cephfs/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/cinder/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/csi/nodePublishSecretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/flexVolume/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/iscsi/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/projected/sources/secret/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/rbd/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/scaleIO/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/secret/secretName
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/storageos/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/env/valueFrom/secretKeyRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/envFrom/secretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/mounts/csi/nodePublishSecretRef/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/mounts/projected/sources/secret/name
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/mounts/secret
  kind: Secret
  version: v1
- fieldSpecs:
  - group: apps.settle.dev
    kind: AppClass
    path: spec/pod/priorityClassName
  - group: apps.settle.dev
    kind: MyApp
    path: spec/pod/priorityClassName
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/priorityClassName
  group: scheduling.k8s.io
  kind: PriorityClass
  version: v1
- fieldSpecs:
  - group: apps.settle.dev
    kind: AppClass
    path: spec/sidecars/mounts/claim
  - group: apps.settle.dev
    kind: MyApp
    path: spec/initContainers/mounts/claim
  - group: apps.settle.dev
    kind: MyApp
    path: spec/mounts/claim
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/volumes/persistentVolumeClaim/claimName
  - group: apps.settle.dev
    kind: MyApp
    path: spec/sidecars/mounts/claim
  kind: PersistentVolumeClaim
  version: v1
- fieldSpecs:
  - group: apps.settle.dev
    kind: MyApp
    path: spec/allowFrom/app
  - group: apps.settle.dev
    kind: MyApp
    path: spec/allowTo/app
  group: apps.settle.dev
  kind: MyApp
- fieldSpecs:
  - group: apps.settle.dev
    kind: MyApp
    path: spec/className
  group: apps.settle.dev
  kind: AppClass
- fieldSpecs:
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/serviceAccount
  - group: apps.settle.dev
    kind: MyApp
    path: spec/podTemplate/spec/serviceAccountName
  - group: apps.settle.dev
    kind: MyApp
    path: spec/serviceAccount/name
  kind: ServiceAccount
  version: v1
replicas:
- create: true
  group: apps.settle.dev
  kind: MyApp
  path: spec/replicas
