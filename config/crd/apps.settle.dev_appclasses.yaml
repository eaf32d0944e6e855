---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: appclasses.apps.settle.dev
spec:
  group: apps.settle.dev
  names:
    categories:
    - settle
    kind: AppClass
    listKind: AppClassList
    plural: appclasses
    singular: appclass
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.default
      name: Default
      type: boolean
    - jsonPath: .status.apps
      name: Apps
      type: integer
    - jsonPath: .status.updatedApps
      name: Updated
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          AppClass holds the platform team's settings and rules for MyApps. A change of
          settings reaches the apps in waves. Rules hold at once, and stop nothing that runs.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec holds the settings and rules. An empty one gives the
              built-in values.
            properties:
              alwaysAllowFrom:
                description: |-
                  alwaysAllowFrom lists who may connect even to apps that set allowFrom: the ingress controller,
                  monitoring, address ranges. Each is a peer as in a NetworkPolicy.
                items:
                  properties:
                    ipBlock:
                      properties:
                        cidr:
                          type: string
                        except:
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - cidr
                      type: object
                    namespaceSelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    podSelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              annotations:
                description: annotations holds default annotations for the children.
                properties:
                  expose:
                    additionalProperties:
                      type: string
                    description: expose is for Ingresses and HTTPRoutes.
                    type: object
                  service:
                    additionalProperties:
                      type: string
                    description: service is for Services.
                    type: object
                  serviceAccount:
                    additionalProperties:
                      type: string
                    description: serviceAccount is for the apps' own accounts.
                    type: object
                type: object
              default:
                description: default makes this the class of apps that name none.
                  Of several, the oldest counts.
                type: boolean
              defaultSize:
                description: defaultSize is the size of apps that name none. The default
                  is small.
                maxLength: 63
                minLength: 1
                type: string
              gateway:
                description: gateway has apps exposed by HTTPRoutes on this Gateway,
                  and not by Ingresses.
                properties:
                  name:
                    description: name is the Gateway's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    description: namespace is the Gateway's. The default is each app's
                      own.
                    maxLength: 63
                    minLength: 1
                    type: string
                  scheme:
                    description: 'scheme is what the listener speaks, for the apps''
                      status.url: https (the default) or http.'
                    enum:
                    - http
                    - https
                    type: string
                  sectionName:
                    description: sectionName picks one listener.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              ingressClassName:
                description: ingressClassName is the ingress class of exposed apps.
                maxLength: 253
                minLength: 1
                type: string
              pod:
                description: pod holds defaults for every pod, those of jobs too.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: annotations go on every pod.
                    type: object
                  imagePullSecrets:
                    description: imagePullSecrets name Secrets in each app's namespace,
                      as in a pod.
                    items:
                      properties:
                        name:
                          default: ""
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                    x-kubernetes-list-type: atomic
                  labels:
                    additionalProperties:
                      type: string
                    description: labels go on every pod.
                    type: object
                  nodeAffinity:
                    description: nodeAffinity is as in a pod's affinity.
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        items:
                          properties:
                            preference:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            weight:
                              format: int32
                              type: integer
                          required:
                          - preference
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        properties:
                          nodeSelectorTerms:
                            items:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - nodeSelectorTerms
                        type: object
                        x-kubernetes-map-type: atomic
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: nodeSelector is as in a pod.
                    type: object
                  priorityClassName:
                    description: priorityClassName is as in a pod.
                    maxLength: 253
                    minLength: 1
                    type: string
                  security:
                    description: security holds defaults for the apps' field of that
                      name.
                    properties:
                      profile:
                        description: |-
                          profile is Restricted (the default), which passes that Pod Security level, or Unset, which sets
                          nothing and which a class can forbid.
                        enum:
                        - Restricted
                        - Unset
                        type: string
                      readOnlyRootFilesystem:
                        description: readOnlyRootFilesystem lets the main container
                          write only to its mounts.
                        type: boolean
                      runAsUser:
                        description: |-
                          runAsUser is the user ID. Under Restricted it is also the group of the process and of its
                          volumes, and the default is 65532.
                        format: int64
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                    type: object
                  tolerations:
                    description: tolerations are as in a pod.
                    items:
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        operator:
                          type: string
                        tolerationSeconds:
                          format: int64
                          type: integer
                        value:
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              podMonitor:
                description: podMonitor has apps with metrics get a PodMonitor, and
                  not scrape annotations.
                properties:
                  labels:
                    additionalProperties:
                      type: string
                    description: labels go on each PodMonitor, so that a Prometheus
                      selects it.
                    type: object
                type: object
              rollout:
                description: rollout says how a change of settings spreads.
                properties:
                  maxConcurrent:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      maxConcurrent is the number of apps in a wave, or a percentage of the class's apps, rounded
                      down. The default is 10%. A wave has from 1 to 500 apps.
                    maxLength: 4
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: use a number from 1, or a percentage from 1% to 100%
                      rule: 'type(self) == int ? self >= 1 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                type: object
              rules:
                description: rules limit what apps may ask for. They are checked on
                  the finished pods.
                properties:
                  allowHostAccess:
                    description: |-
                      allowHostAccess lets apps use what the baseline Pod Security level forbids, such as host namespaces,
                      hostPath, hostPort, privileged containers and most added capabilities. The default is false.
                    type: boolean
                  allowPodTemplate:
                    description: allowPodTemplate lets apps use podTemplate, and give
                      their pods labels with existing.selector. The default is true.
                    type: boolean
                  allowUnsetSecurity:
                    description: allowUnsetSecurity lets apps have pods that do not
                      pass the restricted Pod Security level. The default is true.
                    type: boolean
                  annotations:
                    description: annotations are patterns for the annotation keys
                      that apps may set on any child or pod.
                    items:
                      type: string
                    maxItems: 1000
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  hosts:
                    description: hosts are patterns for the hosts that apps may expose.
                    items:
                      type: string
                    maxItems: 1000
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  maxReplicas:
                    description: maxReplicas limits replicas and autoscale.max. It
                      cannot limit an external autoscaler.
                    format: int32
                    minimum: 1
                    type: integer
                  maxResources:
                    additionalProperties:
                      maxItems: 0
                      maxProperties: 0
                      minItems: 1
                      minProperties: 1
                      not:
                        enum:
                        - true
                        - false
                      pattern: ^[+-]?([0-9]{1,24}(\.[0-9]{0,24})?|\.[0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                      x-kubernetes-preserve-unknown-fields: true
                    description: |-
                      maxResources limits the requests and the limits of a pod, with its sidecars. If it has memory,
                      every container needs a memory limit.
                    type: object
                  namespaces:
                    description: namespaces are patterns for the namespaces whose
                      apps may use the class.
                    items:
                      type: string
                    maxItems: 1000
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  registries:
                    description: |-
                      registries are where images may come from: a host, or a host and a path such as
                      registry.example.com/team. An image with no host is from docker.io.
                    items:
                      type: string
                    maxItems: 1000
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  requiredLimits:
                    description: requiredLimits are the resources that every container
                      must have a limit for.
                    items:
                      type: string
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: set
                  requiredRequests:
                    description: requiredRequests are the resources that every container
                      must request.
                    items:
                      type: string
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: set
                  serviceTypes:
                    description: serviceTypes are the types that Services may have.
                    items:
                      enum:
                      - ClusterIP
                      - NodePort
                      - LoadBalancer
                      type: string
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                type: object
              shutdown:
                description: shutdown holds defaults for the apps' field of that name.
                properties:
                  delaySeconds:
                    description: |-
                      delaySeconds is how long a stopping pod keeps serving before it gets SIGTERM. The default is 5
                      for a pod with ports, and at most half of graceSeconds. Cloud load balancers need about 60.
                    format: int64
                    maximum: 3600
                    minimum: 0
                    type: integer
                  graceSeconds:
                    description: |-
                      graceSeconds is how long a pod may take to stop, with the delay. The default is 30, or the delay
                      plus 25 if that is more.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: graceSeconds includes delaySeconds, so it must be larger
                  rule: '!has(self.delaySeconds) || !has(self.graceSeconds) || self.delaySeconds
                    == 0 || self.delaySeconds < self.graceSeconds'
              sizes:
                additionalProperties:
                  description: Resources are a container's requests and limits.
                  properties:
                    limits:
                      additionalProperties:
                        maxItems: 0
                        maxProperties: 0
                        minItems: 1
                        minProperties: 1
                        not:
                          enum:
                          - true
                          - false
                        pattern: ^[+-]?([0-9]{1,24}(\.[0-9]{0,24})?|\.[0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-preserve-unknown-fields: true
                      description: limits are the most that the container may use.
                      type: object
                    requests:
                      additionalProperties:
                        maxItems: 0
                        maxProperties: 0
                        minItems: 1
                        minProperties: 1
                        not:
                          enum:
                          - true
                          - false
                        pattern: ^[+-]?([0-9]{1,24}(\.[0-9]{0,24})?|\.[0-9]{1,24})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-preserve-unknown-fields: true
                      description: requests are what the scheduler reserves.
                      type: object
                  type: object
                description: |-
                  sizes adds presets, or replaces single values of small, medium and large. What a new preset
                  leaves out comes from small.
                maxProperties: 100
                type: object
            type: object
          status:
            default:
              observedGeneration: 0
            description: status shows how far the settings have spread.
            properties:
              apps:
                description: apps is the number of apps of this class.
                format: int32
                type: integer
              conditions:
                description: |-
                  conditions holds Ready, which means that every app has the settings, and, only while they are
                  true, Reconciling, Stalled and Paused.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                default: 0
                description: observedGeneration is the generation that this status
                  describes. It is 0 until the operator has seen the object.
                format: int64
                minimum: 0
                type: integer
              revision:
                description: revision names the settings in the spec.
                minLength: 1
                type: string
              stableRevision:
                description: |-
                  stableRevision names the last settings that reached every app. New apps get these while a
                  rollout is stopped.
                minLength: 1
                type: string
              updatedApps:
                description: updatedApps is how many of those have the revision.
                format: int32
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: shorten metadata.name to 63 characters
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
