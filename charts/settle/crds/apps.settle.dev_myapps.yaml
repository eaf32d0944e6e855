---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: myapps.apps.settle.dev
spec:
  group: apps.settle.dev
  names:
    categories:
    - settle
    kind: MyApp
    listKind: MyAppList
    plural: myapps
    singular: myapp
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.readyReplicas
      name: Pods
      type: integer
    - jsonPath: .status.updatedReplicas
      name: Up-to-date
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.image
      name: Image
      priority: 1
      type: string
    - jsonPath: .status.url
      name: URL
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          MyApp is a service: an image that is rolled out, protected and kept that way.
          Whoever may create one can run pods in its namespace.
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
            description: spec describes the service. Only image is required.
            properties:
              allowFrom:
                description: |-
                  allowFrom limits who may connect, with a NetworkPolicy. The app's own pods, and what the class
                  always allows, stay allowed. An empty list allows only those; without the field, all may connect.
                items:
                  description: Peer is an app, a namespace, or an app in a namespace.
                  minProperties: 1
                  properties:
                    app:
                      description: app names a MyApp, whose jobs count too. Without
                        it, every pod in the namespace may connect.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      type: string
                    namespace:
                      description: namespace is where the peer runs. The default is
                        the app's own.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  type: object
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              allowTo:
                description: |-
                  allowTo limits where the pods may connect to, those of jobs and migrations too, with a NetworkPolicy. DNS, the
                  app's own pods and what the class always allows stay open. An empty list allows only those.
                items:
                  description: Destination is an app, a namespace, an app in a namespace
                    or a range of addresses. With only ports, it is any address.
                  minProperties: 1
                  properties:
                    app:
                      description: app names a MyApp. Without it, the destination
                        is every pod in the namespace.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      type: string
                    cidr:
                      description: cidr is a range of addresses outside the cluster,
                        such as 10.0.0.0/16.
                      maxLength: 49
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: use the first address of a range and its length,
                          such as 10.0.0.0/16, or 10.0.0.7/32 for one address
                        rule: isCIDR(self) && cidr(self) == cidr(self).masked()
                    namespace:
                      description: namespace is where the destination runs. The default
                        is the app's own.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    ports:
                      description: 'ports are as in a NetworkPolicy: those of the
                        destination''s pods, and not of its Service. The default is
                        all.'
                      items:
                        properties:
                          endPort:
                            format: int32
                            type: integer
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                          protocol:
                            type: string
                        type: object
                      maxItems: 100
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                  x-kubernetes-validations:
                  - message: set cidr, or else app and namespace
                    rule: '!has(self.cidr) || !(has(self.app) || has(self.__namespace__))'
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              args:
                description: args replaces the image's arguments, as in a container.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              autoscale:
                description: autoscale hands the number of pods to an autoscaler.
                  Setting it keeps the present number.
                properties:
                  behavior:
                    description: behavior limits how fast the number changes, as in
                      a HorizontalPodAutoscaler.
                    properties:
                      scaleDown:
                        properties:
                          policies:
                            items:
                              properties:
                                periodSeconds:
                                  format: int32
                                  type: integer
                                type:
                                  type: string
                                value:
                                  format: int32
                                  type: integer
                              required:
                              - periodSeconds
                              - type
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          selectPolicy:
                            type: string
                          stabilizationWindowSeconds:
                            format: int32
                            type: integer
                          tolerance:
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
                        type: object
                      scaleUp:
                        properties:
                          policies:
                            items:
                              properties:
                                periodSeconds:
                                  format: int32
                                  type: integer
                                type:
                                  type: string
                                value:
                                  format: int32
                                  type: integer
                              required:
                              - periodSeconds
                              - type
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          selectPolicy:
                            type: string
                          stabilizationWindowSeconds:
                            format: int32
                            type: integer
                          tolerance:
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
                        type: object
                    type: object
                  cpu:
                    description: cpu is the target, in percent of the request. The
                      default is 80 if neither memory nor metrics is set.
                    format: int32
                    minimum: 1
                    type: integer
                  external:
                    description: external leaves the number to someone else, such
                      as KEDA. Point that at the Deployment.
                    type: boolean
                  max:
                    description: max is the most pods.
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  memory:
                    description: memory is the target, in percent of the request.
                    format: int32
                    minimum: 1
                    type: integer
                  metrics:
                    description: metrics are further targets, as in a HorizontalPodAutoscaler.
                    items:
                      properties:
                        containerResource:
                          properties:
                            container:
                              type: string
                            name:
                              type: string
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  type: integer
                                averageValue:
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
                                type:
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - container
                          - name
                          - target
                          type: object
                        external:
                          properties:
                            metric:
                              properties:
                                name:
                                  type: string
                                selector:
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
                              required:
                              - name
                              type: object
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  type: integer
                                averageValue:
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
                                type:
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - metric
                          - target
                          type: object
                        object:
                          properties:
                            describedObject:
                              properties:
                                apiVersion:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                            metric:
                              properties:
                                name:
                                  type: string
                                selector:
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
                              required:
                              - name
                              type: object
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  type: integer
                                averageValue:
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
                                type:
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - describedObject
                          - metric
                          - target
                          type: object
                        pods:
                          properties:
                            metric:
                              properties:
                                name:
                                  type: string
                                selector:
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
                              required:
                              - name
                              type: object
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  type: integer
                                averageValue:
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
                                type:
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - metric
                          - target
                          type: object
                        resource:
                          properties:
                            name:
                              type: string
                            target:
                              properties:
                                averageUtilization:
                                  format: int32
                                  type: integer
                                averageValue:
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
                                type:
                                  type: string
                                value:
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
                              required:
                              - type
                              type: object
                          required:
                          - name
                          - target
                          type: object
                        type:
                          type: string
                      required:
                      - type
                      type: object
                    maxItems: 50
                    type: array
                    x-kubernetes-list-type: atomic
                  min:
                    description: min is the fewest pods. The default is 2, or max
                      if that is less.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: 'set max, or else external: true and nothing more'
                  rule: 'self.?external.orValue(false) ? !(has(self.min) || has(self.max)
                    || has(self.cpu) || has(self.memory)) : has(self.max)'
                - message: min must not be above max
                  rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                - message: 'metrics and behavior have no effect with external: true:
                    remove them'
                  rule: '!self.?external.orValue(false) || !(has(self.metrics) ||
                    has(self.behavior))'
              beforeRollout:
                description: 'beforeRollout is a migration: one Job for each new image.
                  The pods change only after it succeeds.'
                properties:
                  args:
                    description: args replaces the app's args.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  command:
                    description: command replaces the app's command and args.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  timeoutSeconds:
                    description: timeoutSeconds is how long it may run before it counts
                      as failed. The default is 600.
                    format: int64
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: set command or args, or the Job would run the app itself
                  rule: has(self.command) && size(self.command) > 0 || has(self.args)
                    && size(self.args) > 0
              className:
                description: |-
                  className names the AppClass. The default is the one in the namespace's label settle.dev/class, or else
                  the class marked as default, or else built-in values.
                maxLength: 63
                minLength: 1
                type: string
              command:
                description: command replaces the image's entrypoint, as in a container.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              disruption:
                description: |-
                  disruption limits how many pods a node drain may take at once. It has no effect on several
                  pods with a ReadWriteOnce claim, which can leave their node only together.
                properties:
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: maxUnavailable is how many pods may be missing, as
                      a number or a percentage. The default is 1.
                    maxLength: 4
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: '0 would block every drain: use a number from 1, or
                        a percentage from 1% to 100%'
                      rule: 'type(self) == int ? self >= 1 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                type: object
              env:
                description: env sets environment variables, as in a container. Each
                  name may appear once.
                items:
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                    valueFrom:
                      properties:
                        configMapKeyRef:
                          properties:
                            key:
                              type: string
                            name:
                              default: ""
                              type: string
                            optional:
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                        fieldRef:
                          properties:
                            apiVersion:
                              type: string
                            fieldPath:
                              type: string
                          required:
                          - fieldPath
                          type: object
                          x-kubernetes-map-type: atomic
                        fileKeyRef:
                          properties:
                            key:
                              type: string
                            optional:
                              default: false
                              type: boolean
                            path:
                              type: string
                            volumeName:
                              type: string
                          required:
                          - key
                          - path
                          - volumeName
                          type: object
                          x-kubernetes-map-type: atomic
                        resourceFieldRef:
                          properties:
                            containerName:
                              type: string
                            divisor:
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
                            resource:
                              type: string
                          required:
                          - resource
                          type: object
                          x-kubernetes-map-type: atomic
                        secretKeyRef:
                          properties:
                            key:
                              type: string
                            name:
                              default: ""
                              type: string
                            optional:
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              envFrom:
                description: envFrom takes environment variables from ConfigMaps and
                  Secrets, as in a container.
                items:
                  properties:
                    configMapRef:
                      properties:
                        name:
                          default: ""
                          type: string
                        optional:
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                    prefix:
                      type: string
                    secretRef:
                      properties:
                        name:
                          default: ""
                          type: string
                        optional:
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              existing:
                description: existing holds what an imported app must keep. It cannot
                  change.
                properties:
                  containerName:
                    description: containerName is the name of the main container.
                      The default is app.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  selector:
                    description: selector is the Deployment's. Its matchLabels go
                      on the pods, and select them for the Service.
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
                  serviceName:
                    description: serviceName is the name of the Service. The default
                      is the app's.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'existing cannot change: delete the app with --cascade=orphan
                    and make it again'
                  rule: self == oldSelf
              expose:
                description: |-
                  expose makes the app reachable from outside: with an Ingress, or with an HTTPRoute if the class
                  names a Gateway.
                items:
                  description: Expose routes a host and path to the app.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: annotations go on the Ingress or HTTPRoute, over
                        those of the class.
                      type: object
                    host:
                      description: host is the DNS name, which may start with "*.".
                      maxLength: 253
                      minLength: 1
                      pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    ingressClassName:
                      description: ingressClassName picks the ingress controller,
                        if the class has not.
                      maxLength: 253
                      minLength: 1
                      type: string
                    path:
                      description: path is the prefix that is routed. The default
                        is "/".
                      maxLength: 1024
                      minLength: 1
                      pattern: ^/\S*$
                      type: string
                    port:
                      anyOf:
                      - type: integer
                      - type: string
                      description: port is the name or number of one of the app's
                        ports. The default is the first.
                      maximum: 2147483647
                      minimum: -2147483648
                      x-kubernetes-int-or-string: true
                    tlsSecret:
                      description: |-
                        tlsSecret names the Secret with the certificate; cert-manager can fill it. With a Gateway it is
                        not used, since the Gateway holds the certificates.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - host
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              health:
                description: |-
                  health says how to tell that a pod works. The default is a readiness probe that connects to
                  the first TCP port.
                properties:
                  liveness:
                    description: liveness decides whether the container is restarted,
                      as a container's livenessProbe.
                    properties:
                      exec:
                        properties:
                          command:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        format: int32
                        type: integer
                      grpc:
                        properties:
                          mode:
                            type: string
                          port:
                            format: int32
                            type: integer
                          service:
                            default: ""
                            type: string
                        required:
                        - port
                        type: object
                      httpGet:
                        properties:
                          host:
                            type: string
                          httpHeaders:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                          protocol:
                            type: string
                          scheme:
                            type: string
                        required:
                        - port
                        type: object
                      initialDelaySeconds:
                        format: int32
                        type: integer
                      periodSeconds:
                        format: int32
                        type: integer
                      successThreshold:
                        format: int32
                        type: integer
                      tcpSocket:
                        properties:
                          host:
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      terminationGracePeriodSeconds:
                        format: int64
                        type: integer
                      timeoutSeconds:
                        format: int32
                        type: integer
                    type: object
                  path:
                    description: |-
                      path answers HTTP GET with 200 while the app works. A pod gets 5 minutes to start, no traffic
                      after 15 seconds of failure, and a restart after a minute of it.
                    maxLength: 1024
                    minLength: 1
                    pattern: ^/
                    type: string
                  port:
                    anyOf:
                    - type: integer
                    - type: string
                    description: port is a number, or the name of one of the app's
                      ports. The default is the first TCP port.
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                  readiness:
                    description: readiness decides whether a pod gets traffic, as
                      a container's readinessProbe.
                    properties:
                      exec:
                        properties:
                          command:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        format: int32
                        type: integer
                      grpc:
                        properties:
                          mode:
                            type: string
                          port:
                            format: int32
                            type: integer
                          service:
                            default: ""
                            type: string
                        required:
                        - port
                        type: object
                      httpGet:
                        properties:
                          host:
                            type: string
                          httpHeaders:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                          protocol:
                            type: string
                          scheme:
                            type: string
                        required:
                        - port
                        type: object
                      initialDelaySeconds:
                        format: int32
                        type: integer
                      periodSeconds:
                        format: int32
                        type: integer
                      successThreshold:
                        format: int32
                        type: integer
                      tcpSocket:
                        properties:
                          host:
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      terminationGracePeriodSeconds:
                        format: int64
                        type: integer
                      timeoutSeconds:
                        format: int32
                        type: integer
                    type: object
                  startup:
                    description: startup holds the other two back until it passes,
                      as a container's startupProbe.
                    properties:
                      exec:
                        properties:
                          command:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        format: int32
                        type: integer
                      grpc:
                        properties:
                          mode:
                            type: string
                          port:
                            format: int32
                            type: integer
                          service:
                            default: ""
                            type: string
                        required:
                        - port
                        type: object
                      httpGet:
                        properties:
                          host:
                            type: string
                          httpHeaders:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                          protocol:
                            type: string
                          scheme:
                            type: string
                        required:
                        - port
                        type: object
                      initialDelaySeconds:
                        format: int32
                        type: integer
                      periodSeconds:
                        format: int32
                        type: integer
                      successThreshold:
                        format: int32
                        type: integer
                      tcpSocket:
                        properties:
                          host:
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            maximum: 2147483647
                            minimum: -2147483648
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      terminationGracePeriodSeconds:
                        format: int64
                        type: integer
                      timeoutSeconds:
                        format: int32
                        type: integer
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set path or whole probes, not both
                  rule: '!has(self.path) || !(has(self.readiness) || has(self.liveness)
                    || has(self.startup))'
                - message: 'port has no effect with a whole readiness probe: remove
                    it'
                  rule: '!has(self.port) || !has(self.readiness)'
              ignoreChangesTo:
                description: ignoreChangesTo lists ConfigMaps and Secrets whose changes
                  start no rollout.
                items:
                  description: ConfigSource names a ConfigMap or a Secret.
                  properties:
                    kind:
                      description: kind is ConfigMap or Secret.
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      description: name is the object's name.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              image:
                description: image is the container image. A change rolls out new
                  pods.
                maxLength: 1024
                minLength: 1
                pattern: ^\S+$
                type: string
              imagePullPolicy:
                description: imagePullPolicy is Always, IfNotPresent or Never, as
                  in a container.
                enum:
                - Always
                - IfNotPresent
                - Never
                type: string
              initContainers:
                description: initContainers run one after another, each to its end,
                  before the sidecars and the app start.
                items:
                  description: Container is an init container, or what a sidecar has
                    in common with one.
                  properties:
                    args:
                      description: args replaces the image's arguments, as in a container.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    command:
                      description: command replaces the image's entrypoint, as in
                        a container.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    env:
                      description: env sets environment variables, as in a container.
                        The container does not get the app's.
                      items:
                        properties:
                          name:
                            type: string
                          value:
                            type: string
                          valueFrom:
                            properties:
                              configMapKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ""
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                              fieldRef:
                                properties:
                                  apiVersion:
                                    type: string
                                  fieldPath:
                                    type: string
                                required:
                                - fieldPath
                                type: object
                                x-kubernetes-map-type: atomic
                              fileKeyRef:
                                properties:
                                  key:
                                    type: string
                                  optional:
                                    default: false
                                    type: boolean
                                  path:
                                    type: string
                                  volumeName:
                                    type: string
                                required:
                                - key
                                - path
                                - volumeName
                                type: object
                                x-kubernetes-map-type: atomic
                              resourceFieldRef:
                                properties:
                                  containerName:
                                    type: string
                                  divisor:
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
                                  resource:
                                    type: string
                                required:
                                - resource
                                type: object
                                x-kubernetes-map-type: atomic
                              secretKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ""
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                        required:
                        - name
                        type: object
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    envFrom:
                      description: envFrom takes environment variables from ConfigMaps
                        and Secrets, as in a container.
                      items:
                        properties:
                          configMapRef:
                            properties:
                              name:
                                default: ""
                                type: string
                              optional:
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                          prefix:
                            type: string
                          secretRef:
                            properties:
                              name:
                                default: ""
                                type: string
                              optional:
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    image:
                      description: image is the container image. The default is the
                        app's.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^\S+$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy is Always, IfNotPresent or Never,
                        as in a container.
                      enum:
                      - Always
                      - IfNotPresent
                      - Never
                      type: string
                    inJobs:
                      description: inJobs set to false leaves the container out of
                        the pods of jobs and migrations. The default is true.
                      type: boolean
                    mounts:
                      description: mounts puts files and storage into the container.
                      items:
                        description: Mount puts one source at a path.
                        properties:
                          claim:
                            description: |-
                              claim names a PersistentVolumeClaim. If only one node can mount it, all pods run on one node,
                              and by default old pods stop before new ones start.
                            maxLength: 253
                            minLength: 1
                            type: string
                          configMap:
                            description: configMap names a ConfigMap, whose keys become
                              files.
                            maxLength: 253
                            minLength: 1
                            type: string
                          csi:
                            description: csi is a volume that a CSI driver makes for
                              the pod, as in a volume.
                            properties:
                              driver:
                                type: string
                              fsType:
                                type: string
                              nodePublishSecretRef:
                                properties:
                                  name:
                                    default: ""
                                    type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              readOnly:
                                type: boolean
                              volumeAttributes:
                                additionalProperties:
                                  type: string
                                type: object
                            required:
                            - driver
                            type: object
                          defaultMode:
                            description: defaultMode is the mode of the files of the
                              ConfigMap or Secret, as in a volume.
                            format: int32
                            maximum: 511
                            minimum: 0
                            type: integer
                          emptyDir:
                            description: emptyDir is scratch space that lasts as long
                              as the pod, as in a volume.
                            properties:
                              medium:
                                type: string
                              mode:
                                format: int32
                                type: integer
                              sizeLimit:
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
                            type: object
                          items:
                            description: items picks keys of the ConfigMap or Secret
                              and names their files, as in a volume.
                            items:
                              properties:
                                key:
                                  type: string
                                mode:
                                  format: int32
                                  type: integer
                                path:
                                  type: string
                                user:
                                  format: int64
                                  type: integer
                              required:
                              - key
                              - path
                              type: object
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          name:
                            description: |-
                              name is the name of the volume. Mounts with the same name must have the same source, and are
                              how containers share an emptyDir.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          optional:
                            description: optional lets the pod start without the ConfigMap
                              or Secret.
                            type: boolean
                          path:
                            description: path is where it appears in the container.
                            maxLength: 1024
                            minLength: 1
                            pattern: ^/
                            type: string
                          projected:
                            description: projected puts several sources into one folder,
                              as in a volume.
                            properties:
                              defaultMode:
                                format: int32
                                type: integer
                              defaultUser:
                                format: int64
                                type: integer
                              sources:
                                items:
                                  properties:
                                    clusterTrustBundle:
                                      properties:
                                        labelSelector:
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
                                        name:
                                          type: string
                                        optional:
                                          type: boolean
                                        path:
                                          type: string
                                        signerName:
                                          type: string
                                        user:
                                          format: int64
                                          type: integer
                                      required:
                                      - path
                                      type: object
                                    configMap:
                                      properties:
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                            required:
                                            - key
                                            - path
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        name:
                                          default: ""
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    downwardAPI:
                                      properties:
                                        items:
                                          items:
                                            properties:
                                              fieldRef:
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldPath:
                                                    type: string
                                                required:
                                                - fieldPath
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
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
                                                  resource:
                                                    type: string
                                                required:
                                                - resource
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              user:
                                                format: int64
                                                type: integer
                                            required:
                                            - path
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    podCertificate:
                                      properties:
                                        certificateChainPath:
                                          type: string
                                        credentialBundlePath:
                                          type: string
                                        keyPath:
                                          type: string
                                        keyType:
                                          type: string
                                        maxExpirationSeconds:
                                          format: int32
                                          type: integer
                                        signerName:
                                          type: string
                                        user:
                                          format: int64
                                          type: integer
                                        userAnnotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      required:
                                      - keyType
                                      - signerName
                                      type: object
                                    secret:
                                      properties:
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                            required:
                                            - key
                                            - path
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        name:
                                          default: ""
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    serviceAccountToken:
                                      properties:
                                        audience:
                                          type: string
                                        expirationSeconds:
                                          format: int64
                                          type: integer
                                        path:
                                          type: string
                                        user:
                                          format: int64
                                          type: integer
                                      required:
                                      - path
                                      type: object
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          readOnly:
                            description: readOnly forbids writes.
                            type: boolean
                          secret:
                            description: secret names a Secret, whose keys become
                              files.
                            maxLength: 253
                            minLength: 1
                            type: string
                          subPath:
                            description: subPath mounts one file or folder of the
                              source.
                            maxLength: 1024
                            minLength: 1
                            type: string
                        required:
                        - path
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of configMap, secret, claim, emptyDir,
                            csi and projected
                          rule: '[has(self.configMap), has(self.secret), has(self.claim),
                            has(self.emptyDir), has(self.csi), has(self.projected)].exists_one(set,
                            set)'
                        - message: items, defaultMode and optional are for a configMap
                            or a secret
                          rule: has(self.configMap) || has(self.secret) || !(has(self.items)
                            || has(self.defaultMode) || has(self.optional))
                      maxItems: 100
                      type: array
                      x-kubernetes-list-map-keys:
                      - path
                      x-kubernetes-list-type: map
                    name:
                      description: name is the container's name, which no other container
                        of the pod may have.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    resources:
                      description: resources overrides single values of the size.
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
                          description: limits are the most that the container may
                            use.
                          type: object
                        noLimit:
                          description: noLimit names the resources, such as memory,
                            that have no limit, whatever the size says.
                          items:
                            type: string
                          maxItems: 20
                          type: array
                          x-kubernetes-list-type: set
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
                    security:
                      description: security sets how the container is confined.
                      properties:
                        allowPrivilegeEscalation:
                          description: allowPrivilegeEscalation lets a process gain
                            more privileges than its parent.
                          type: boolean
                        capabilities:
                          description: capabilities are the Linux capabilities to
                            add and to drop.
                          properties:
                            add:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            drop:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        readOnlyRootFilesystem:
                          description: readOnlyRootFilesystem lets the container write
                            only to its mounts.
                          type: boolean
                        runAsGroup:
                          description: runAsGroup is the group ID.
                          format: int64
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        runAsNonRoot:
                          description: runAsNonRoot keeps the container from starting
                            as root.
                          type: boolean
                        runAsUser:
                          description: runAsUser is the user ID.
                          format: int64
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        seccompProfile:
                          description: seccompProfile limits the system calls.
                          properties:
                            localhostProfile:
                              type: string
                            type:
                              type: string
                          required:
                          - type
                          type: object
                      type: object
                    size:
                      description: |-
                        size names a preset of CPU and memory. By default an init container has the app's CPU and memory,
                        and a sidecar requests 10m of CPU and 32Mi of memory, and may use 128Mi.
                      maxLength: 63
                      minLength: 1
                      type: string
                    workingDir:
                      description: workingDir replaces the image's working directory,
                        as in a container.
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              jobs:
                description: jobs are CronJobs with the app's image, environment and
                  identity. They get no traffic.
                items:
                  description: Job is a task on a schedule. A run is skipped while
                    the one before it is still going.
                  properties:
                    args:
                      description: args replaces the app's args.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    command:
                      description: command replaces the app's command and args.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    env:
                      description: env sets environment variables, over those of the
                        app.
                      items:
                        properties:
                          name:
                            type: string
                          value:
                            type: string
                          valueFrom:
                            properties:
                              configMapKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ""
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                              fieldRef:
                                properties:
                                  apiVersion:
                                    type: string
                                  fieldPath:
                                    type: string
                                required:
                                - fieldPath
                                type: object
                                x-kubernetes-map-type: atomic
                              fileKeyRef:
                                properties:
                                  key:
                                    type: string
                                  optional:
                                    default: false
                                    type: boolean
                                  path:
                                    type: string
                                  volumeName:
                                    type: string
                                required:
                                - key
                                - path
                                - volumeName
                                type: object
                                x-kubernetes-map-type: atomic
                              resourceFieldRef:
                                properties:
                                  containerName:
                                    type: string
                                  divisor:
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
                                  resource:
                                    type: string
                                required:
                                - resource
                                type: object
                                x-kubernetes-map-type: atomic
                              secretKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ""
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                        required:
                        - name
                        type: object
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    name:
                      description: name makes the CronJob's name, APP-NAME.
                      maxLength: 50
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    resources:
                      description: resources overrides single values of the job's
                        size, or else of the app's resources.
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
                          description: limits are the most that the container may
                            use.
                          type: object
                        noLimit:
                          description: noLimit names the resources, such as memory,
                            that have no limit, whatever the size says.
                          items:
                            type: string
                          maxItems: 20
                          type: array
                          x-kubernetes-list-type: set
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
                    retries:
                      description: retries is how often a run is tried again after
                        a failure. The default is 2.
                      format: int32
                      minimum: 0
                      type: integer
                    schedule:
                      description: schedule is in cron format, such as "0 3 * * *"
                        or "@hourly".
                      maxLength: 256
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: use five fields, such as '0 3 * * *', or a word such
                          as @daily
                        rule: self.matches('^(@.+|[^ ]+( +[^ ]+){4})$')
                    size:
                      description: size names a preset of CPU and memory, in place
                        of the app's size and resources.
                      maxLength: 63
                      minLength: 1
                      type: string
                    suspend:
                      description: suspend starts no further runs.
                      type: boolean
                    timeZone:
                      description: timeZone is a name such as Europe/Berlin. The default
                        is that of the control plane, usually UTC.
                      maxLength: 64
                      minLength: 1
                      type: string
                    timeoutSeconds:
                      description: timeoutSeconds is how long a run may take, with
                        its retries, before it counts as failed. By default there
                        is no limit.
                      format: int64
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - schedule
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              metrics:
                description: 'metrics has Prometheus scrape the pods: by annotations,
                  or by a PodMonitor if the class asks for that.'
                properties:
                  path:
                    description: path is the HTTP path. The default is "/metrics".
                    maxLength: 1024
                    minLength: 1
                    pattern: ^/\S*$
                    type: string
                  port:
                    anyOf:
                    - type: integer
                    - type: string
                    description: port is a number, or the name of one of the app's
                      ports. The default is the first.
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                type: object
              mounts:
                description: mounts puts files and storage into the container.
                items:
                  description: Mount puts one source at a path.
                  properties:
                    claim:
                      description: |-
                        claim names a PersistentVolumeClaim. If only one node can mount it, all pods run on one node,
                        and by default old pods stop before new ones start.
                      maxLength: 253
                      minLength: 1
                      type: string
                    configMap:
                      description: configMap names a ConfigMap, whose keys become
                        files.
                      maxLength: 253
                      minLength: 1
                      type: string
                    csi:
                      description: csi is a volume that a CSI driver makes for the
                        pod, as in a volume.
                      properties:
                        driver:
                          type: string
                        fsType:
                          type: string
                        nodePublishSecretRef:
                          properties:
                            name:
                              default: ""
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        readOnly:
                          type: boolean
                        volumeAttributes:
                          additionalProperties:
                            type: string
                          type: object
                      required:
                      - driver
                      type: object
                    defaultMode:
                      description: defaultMode is the mode of the files of the ConfigMap
                        or Secret, as in a volume.
                      format: int32
                      maximum: 511
                      minimum: 0
                      type: integer
                    emptyDir:
                      description: emptyDir is scratch space that lasts as long as
                        the pod, as in a volume.
                      properties:
                        medium:
                          type: string
                        mode:
                          format: int32
                          type: integer
                        sizeLimit:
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
                      type: object
                    items:
                      description: items picks keys of the ConfigMap or Secret and
                        names their files, as in a volume.
                      items:
                        properties:
                          key:
                            type: string
                          mode:
                            format: int32
                            type: integer
                          path:
                            type: string
                          user:
                            format: int64
                            type: integer
                        required:
                        - key
                        - path
                        type: object
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: |-
                        name is the name of the volume. Mounts with the same name must have the same source, and are
                        how containers share an emptyDir.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    optional:
                      description: optional lets the pod start without the ConfigMap
                        or Secret.
                      type: boolean
                    path:
                      description: path is where it appears in the container.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^/
                      type: string
                    projected:
                      description: projected puts several sources into one folder,
                        as in a volume.
                      properties:
                        defaultMode:
                          format: int32
                          type: integer
                        defaultUser:
                          format: int64
                          type: integer
                        sources:
                          items:
                            properties:
                              clusterTrustBundle:
                                properties:
                                  labelSelector:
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
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                                  path:
                                    type: string
                                  signerName:
                                    type: string
                                  user:
                                    format: int64
                                    type: integer
                                required:
                                - path
                                type: object
                              configMap:
                                properties:
                                  items:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        mode:
                                          format: int32
                                          type: integer
                                        path:
                                          type: string
                                        user:
                                          format: int64
                                          type: integer
                                      required:
                                      - key
                                      - path
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  name:
                                    default: ""
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                              downwardAPI:
                                properties:
                                  items:
                                    items:
                                      properties:
                                        fieldRef:
                                          properties:
                                            apiVersion:
                                              type: string
                                            fieldPath:
                                              type: string
                                          required:
                                          - fieldPath
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        mode:
                                          format: int32
                                          type: integer
                                        path:
                                          type: string
                                        resourceFieldRef:
                                          properties:
                                            containerName:
                                              type: string
                                            divisor:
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
                                            resource:
                                              type: string
                                          required:
                                          - resource
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        user:
                                          format: int64
                                          type: integer
                                      required:
                                      - path
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                              podCertificate:
                                properties:
                                  certificateChainPath:
                                    type: string
                                  credentialBundlePath:
                                    type: string
                                  keyPath:
                                    type: string
                                  keyType:
                                    type: string
                                  maxExpirationSeconds:
                                    format: int32
                                    type: integer
                                  signerName:
                                    type: string
                                  user:
                                    format: int64
                                    type: integer
                                  userAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                required:
                                - keyType
                                - signerName
                                type: object
                              secret:
                                properties:
                                  items:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        mode:
                                          format: int32
                                          type: integer
                                        path:
                                          type: string
                                        user:
                                          format: int64
                                          type: integer
                                      required:
                                      - key
                                      - path
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  name:
                                    default: ""
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                              serviceAccountToken:
                                properties:
                                  audience:
                                    type: string
                                  expirationSeconds:
                                    format: int64
                                    type: integer
                                  path:
                                    type: string
                                  user:
                                    format: int64
                                    type: integer
                                required:
                                - path
                                type: object
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    readOnly:
                      description: readOnly forbids writes.
                      type: boolean
                    secret:
                      description: secret names a Secret, whose keys become files.
                      maxLength: 253
                      minLength: 1
                      type: string
                    subPath:
                      description: subPath mounts one file or folder of the source.
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - path
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of configMap, secret, claim, emptyDir,
                      csi and projected
                    rule: '[has(self.configMap), has(self.secret), has(self.claim),
                      has(self.emptyDir), has(self.csi), has(self.projected)].exists_one(set,
                      set)'
                  - message: items, defaultMode and optional are for a configMap or
                      a secret
                    rule: has(self.configMap) || has(self.secret) || !(has(self.items)
                      || has(self.defaultMode) || has(self.optional))
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - path
                x-kubernetes-list-type: map
              pod:
                description: pod holds the labels, annotations and placement of every
                  pod, those of jobs too. It goes over the class's pod.
                properties:
                  affinity:
                    description: affinity is as in a pod. Its nodeAffinity replaces
                      that of the class.
                    properties:
                      nodeAffinity:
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
                      podAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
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
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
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
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                labelSelector:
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
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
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
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      podAntiAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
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
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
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
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                labelSelector:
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
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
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
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                    type: object
                  annotations:
                    additionalProperties:
                      type: string
                    description: annotations go on every pod, over those of the class.
                    type: object
                  imagePullSecrets:
                    description: imagePullSecrets are as in a pod, and are added to
                      those of the class.
                    items:
                      properties:
                        name:
                          default: ""
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  labels:
                    additionalProperties:
                      type: string
                    description: labels go on every pod, over those of the class.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: nodeSelector is as in a pod. Its entries go over
                      those of the class.
                    type: object
                  priorityClassName:
                    description: priorityClassName is as in a pod, and replaces that
                      of the class.
                    maxLength: 253
                    minLength: 1
                    type: string
                  tolerations:
                    description: tolerations are as in a pod, and are added to those
                      of the class.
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
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              podTemplate:
                description: |-
                  podTemplate is the way out: a strategic merge patch on the pod template, for what has no
                  field. The main container is named app. The class can forbid it.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              port:
                description: |-
                  port is the one TCP port that the app listens on. It is named http, and the Service has the
                  same number. With neither port nor ports the app is a worker, and has no Service.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              ports:
                description: ports lists what the app listens on, when port is not
                  enough.
                items:
                  description: Port is a port of the container and of the Service.
                  properties:
                    appProtocol:
                      description: appProtocol is a hint for proxies, as on a Service.
                      maxLength: 317
                      minLength: 1
                      type: string
                    containerPortName:
                      description: containerPortName is the port's name in the container,
                        if that is not name. Probes and PodMonitors use that one.
                      maxLength: 15
                      minLength: 1
                      pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                      type: string
                    name:
                      description: name is needed if the Service has several ports.
                      maxLength: 15
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: use lower-case letters, digits and single '-' between
                          them, with at least one letter
                        rule: self.matches('^[a-z0-9]+(-[a-z0-9]+)*$') && self.matches('[a-z]')
                    nodePort:
                      description: nodePort fixes the number on the nodes, for a Service
                        of type NodePort or LoadBalancer.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    port:
                      description: port is the number that the container listens on.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      default: TCP
                      description: protocol is TCP (the default), UDP or SCTP.
                      enum:
                      - TCP
                      - UDP
                      - SCTP
                      type: string
                    service:
                      description: service set to false keeps the port out of the
                        Service. The default is true.
                      type: boolean
                    servicePort:
                      description: servicePort is the number on the Service. The default
                        is port.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                  required:
                  - port
                  type: object
                  x-kubernetes-validations:
                  - message: 'servicePort, nodePort and appProtocol have no effect
                      with service: false: remove them'
                    rule: self.?service.orValue(true) || !(has(self.servicePort) ||
                      has(self.nodePort) || has(self.appProtocol))
                maxItems: 50
                type: array
                x-kubernetes-list-map-keys:
                - port
                - protocol
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: with several ports, give each a name of its own
                  rule: 'self.all(p, has(p.name) ? self.exists_one(q, has(q.name)
                    && q.name == p.name) : !p.?service.orValue(true) || self.exists_one(q,
                    q.?service.orValue(true)))'
                - message: 'two ports have the same servicePort: change one'
                  rule: 'self.all(p, !p.?service.orValue(true) || self.exists_one(q,
                    q.?service.orValue(true) && q.protocol == p.protocol && (has(q.servicePort)
                    ? q.servicePort : q.port) == (has(p.servicePort) ? p.servicePort
                    : p.port)))'
              replicas:
                default: 2
                description: |-
                  replicas is the number of pods. The default is 2. With 0 the app is only its jobs. It has no
                  effect while autoscale is set.
                format: int32
                maximum: 10000
                minimum: 0
                type: integer
              resources:
                description: resources overrides single values of the size. A limit
                  never ends up below its request.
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
                  noLimit:
                    description: noLimit names the resources, such as memory, that
                      have no limit, whatever the size says.
                    items:
                      type: string
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: set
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
              rollout:
                description: rollout says how pods are replaced. By default new ones
                  become ready before old ones stop.
                properties:
                  canary:
                    description: canary tries each change to the pods on a share of
                      the requests first. The first deploy has none.
                    properties:
                      holdSeconds:
                        description: |-
                          holdSeconds is how long each step lasts, from when its pods are ready. Without it, each step waits
                          for "settle rollout promote".
                        format: int32
                        minimum: 0
                        type: integer
                      steps:
                        description: |-
                          steps are the shares to go through, in percent. After the last, the new pods replace all others. Without an
                          HTTPRoute the share is by pods, so it is rounded up to a whole pod and is at most 50.
                        items:
                          format: int32
                          maximum: 99
                          minimum: 1
                          type: integer
                        maxItems: 20
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                        x-kubernetes-validations:
                        - message: put the steps in rising order
                          rule: self.isSorted()
                      verify:
                        description: verify holds the checks that each step must pass.
                        properties:
                          command:
                            description: |-
                              command runs once at each step, in a Job with the new image and environment, and must exit with 0. The
                              variable CANARY_URL leads to the new pods alone.
                            items:
                              type: string
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                          prometheus:
                            description: prometheus is a query that must stay within
                              its bounds during each step. The class has the server's
                              address.
                            properties:
                              max:
                                description: max is the highest value that passes.
                                type: number
                              min:
                                description: min is the lowest value that passes.
                                type: number
                              query:
                                description: |-
                                  query is in PromQL. $(CANARY) stands for the name of the canary's Deployment, with which the names
                                  of its pods start, and $(NAMESPACE) for the app's namespace.
                                maxLength: 4096
                                minLength: 1
                                type: string
                            required:
                            - query
                            type: object
                            x-kubernetes-validations:
                            - message: set min, max or both
                              rule: has(self.min) || has(self.max)
                            - message: min must not be above max
                              rule: '!has(self.min) || !has(self.max) || self.min
                                <= self.max'
                          timeoutSeconds:
                            description: |-
                              timeoutSeconds is how long the command may run, and how long the query may give no number, before
                              the step fails. The default is 300.
                            format: int32
                            minimum: 1
                            type: integer
                        type: object
                        x-kubernetes-validations:
                        - message: set command, prometheus or both
                          rule: has(self.command) || has(self.prometheus)
                    required:
                    - steps
                    type: object
                  maxSurge:
                    anyOf:
                    - type: integer
                    - type: string
                    description: maxSurge is how many extra pods may run, as a number
                      or a percentage. The default is 25%.
                    maxLength: 5
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: use a number or a percentage such as 25%
                      rule: 'type(self) == int ? self >= 0 : self.matches(''^[0-9]+%$'')'
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: maxUnavailable is how many pods may be missing. The
                      default is 0, or 1 if maxSurge is 0.
                    maxLength: 4
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: use a number or a percentage up to 100%
                      rule: 'type(self) == int ? self >= 0 : self.matches(''^(100|[0-9]{1,2})%$'')'
                  minReadySeconds:
                    description: minReadySeconds is how long a new pod must be ready
                      before it counts.
                    format: int32
                    minimum: 0
                    type: integer
                  onFailure:
                    description: |-
                      onFailure says what follows when the rollout of a new spec stalls. Hold (the default) leaves it where
                      it is, and Rollback goes back to the last revision that was rolled out in full.
                    enum:
                    - Hold
                    - Rollback
                    type: string
                  progressDeadlineSeconds:
                    description: progressDeadlineSeconds is how long a rollout may
                      stand still before the app is Stalled. The default is 600.
                    format: int32
                    minimum: 1
                    type: integer
                  revisionHistoryLimit:
                    description: |-
                      revisionHistoryLimit is how many old revisions and ReplicaSets stay for an undo. The default is 10. At most
                      100 revisions stay, and the last one that was rolled out in full always does.
                    format: int32
                    minimum: 0
                    type: integer
                  strategy:
                    description: strategy is RollingUpdate (the default) or Recreate.
                    enum:
                    - RollingUpdate
                    - Recreate
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'maxSurge and maxUnavailable have no meaning with Recreate:
                    remove them'
                  rule: self.?strategy.orValue('RollingUpdate') != 'Recreate' || !(has(self.maxSurge)
                    || has(self.maxUnavailable))
                - message: 'with maxSurge and maxUnavailable both 0 no pod could be
                    replaced: raise one'
                  rule: '!(has(self.maxSurge) && has(self.maxUnavailable) && (type(self.maxSurge)
                    == int ? self.maxSurge == 0 : self.maxSurge == ''0%'') && (type(self.maxUnavailable)
                    == int ? self.maxUnavailable == 0 : self.maxUnavailable == ''0%''))'
                - message: progressDeadlineSeconds (default 600) must be above minReadySeconds
                  rule: self.?minReadySeconds.orValue(0) < self.?progressDeadlineSeconds.orValue(600)
                - message: 'a canary runs two versions at once, which Recreate forbids:
                    remove one of the two'
                  rule: '!has(self.canary) || self.?strategy.orValue(''RollingUpdate'')
                    != ''Recreate'''
              security:
                description: security sets how the pods are confined.
                properties:
                  allowPrivilegeEscalation:
                    description: allowPrivilegeEscalation is for the main container,
                      as in a container. Under Restricted the default is false.
                    type: boolean
                  assignIDs:
                    description: |-
                      assignIDs set to false keeps Restricted from choosing a user or a group, for clusters that
                      choose them, as OpenShift does. The default is true.
                    type: boolean
                  capabilities:
                    description: capabilities are for the main container, as in a
                      container. Under Restricted, the default of drop is ALL.
                    properties:
                      add:
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      drop:
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  fsGroup:
                    description: fsGroup is the group that owns the volumes. Under
                      Restricted the default is the user ID.
                    format: int64
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  fsGroupChangePolicy:
                    description: fsGroupChangePolicy is Always (the default) or OnRootMismatch,
                      as in a pod.
                    enum:
                    - Always
                    - OnRootMismatch
                    type: string
                  profile:
                    description: |-
                      profile is Restricted (the default), which passes that Pod Security level, or Unset, which sets
                      nothing and which a class can forbid.
                    enum:
                    - Restricted
                    - Unset
                    type: string
                  readOnlyRootFilesystem:
                    description: readOnlyRootFilesystem lets the main container write
                      only to its mounts.
                    type: boolean
                  runAsGroup:
                    description: runAsGroup is the group ID. Under Restricted the
                      default is the user ID.
                    format: int64
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  runAsNonRoot:
                    description: runAsNonRoot keeps a container from starting as root,
                      as in a pod. Under Restricted the default is true.
                    type: boolean
                  runAsUser:
                    description: runAsUser is the user ID. Under Restricted the default
                      is 65532.
                    format: int64
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  seccompProfile:
                    description: seccompProfile is as in a pod. Under Restricted the
                      default is RuntimeDefault.
                    properties:
                      localhostProfile:
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    type: object
                type: object
              service:
                description: service adjusts the Service.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: annotations go on the Service, over those of the
                      class.
                    type: object
                  externalTrafficPolicy:
                    description: externalTrafficPolicy is Cluster (the default) or
                      Local, as in a Service.
                    enum:
                    - Cluster
                    - Local
                    type: string
                  headless:
                    description: |-
                      headless gives the Service no address, so that its name resolves to the pods. Kubernetes cannot change
                      that in place, so a change deletes the Service and makes it again.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: labels go on the Service, over those of the app.
                    type: object
                  sessionAffinity:
                    description: sessionAffinity is None (the default) or ClientIP,
                      as in a Service.
                    enum:
                    - None
                    - ClientIP
                    type: string
                  type:
                    description: type is ClusterIP (the default), NodePort or LoadBalancer.
                    enum:
                    - ClusterIP
                    - NodePort
                    - LoadBalancer
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'a headless Service has the type ClusterIP: remove type
                    or headless'
                  rule: '!self.?headless.orValue(false) || self.?type.orValue(''ClusterIP'')
                    == ''ClusterIP'''
                - message: externalTrafficPolicy needs the type NodePort or LoadBalancer
                  rule: '!has(self.externalTrafficPolicy) || self.?type.orValue(''ClusterIP'')
                    != ''ClusterIP'''
              serviceAccount:
                description: serviceAccount sets the pods' identity. The default is
                  an account of their own, with no token mounted.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: annotations go on the app's own account. They carry
                      cloud identity.
                    type: object
                  mountToken:
                    description: |-
                      mountToken gives the pods a token for the Kubernetes API. The default is false for the app's
                      own account, and for an existing one whatever that says.
                    type: boolean
                  name:
                    description: name names an account that already exists.
                    maxLength: 253
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'annotations are for the app''s own account: remove name,
                    or annotate that account itself'
                  rule: '!has(self.name) || !has(self.annotations) || size(self.annotations)
                    == 0'
              shutdown:
                description: shutdown says how a pod stops.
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
              sidecars:
                description: |-
                  sidecars run beside the app. They start before it and stop after it. One with the name of a
                  sidecar of the class replaces that.
                items:
                  description: Sidecar is a container that runs beside the app.
                  properties:
                    args:
                      description: args replaces the image's arguments, as in a container.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    command:
                      description: command replaces the image's entrypoint, as in
                        a container.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    env:
                      description: env sets environment variables, as in a container.
                        The container does not get the app's.
                      items:
                        properties:
                          name:
                            type: string
                          value:
                            type: string
                          valueFrom:
                            properties:
                              configMapKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ""
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                              fieldRef:
                                properties:
                                  apiVersion:
                                    type: string
                                  fieldPath:
                                    type: string
                                required:
                                - fieldPath
                                type: object
                                x-kubernetes-map-type: atomic
                              fileKeyRef:
                                properties:
                                  key:
                                    type: string
                                  optional:
                                    default: false
                                    type: boolean
                                  path:
                                    type: string
                                  volumeName:
                                    type: string
                                required:
                                - key
                                - path
                                - volumeName
                                type: object
                                x-kubernetes-map-type: atomic
                              resourceFieldRef:
                                properties:
                                  containerName:
                                    type: string
                                  divisor:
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
                                  resource:
                                    type: string
                                required:
                                - resource
                                type: object
                                x-kubernetes-map-type: atomic
                              secretKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    default: ""
                                    type: string
                                  optional:
                                    type: boolean
                                required:
                                - key
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                        required:
                        - name
                        type: object
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    envFrom:
                      description: envFrom takes environment variables from ConfigMaps
                        and Secrets, as in a container.
                      items:
                        properties:
                          configMapRef:
                            properties:
                              name:
                                default: ""
                                type: string
                              optional:
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                          prefix:
                            type: string
                          secretRef:
                            properties:
                              name:
                                default: ""
                                type: string
                              optional:
                                type: boolean
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    health:
                      description: |-
                        health says how to tell that the sidecar works. With a path or a startup probe, the app starts only once
                        that has passed. The default is a readiness probe that connects to its first TCP port in the Service.
                      properties:
                        liveness:
                          description: liveness decides whether the container is restarted,
                            as a container's livenessProbe.
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  type: string
                                port:
                                  format: int32
                                  type: integer
                                service:
                                  default: ""
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                path:
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              type: integer
                            periodSeconds:
                              format: int32
                              type: integer
                            successThreshold:
                              format: int32
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              type: integer
                          type: object
                        path:
                          description: |-
                            path answers HTTP GET with 200 while the app works. A pod gets 5 minutes to start, no traffic
                            after 15 seconds of failure, and a restart after a minute of it.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^/
                          type: string
                        port:
                          anyOf:
                          - type: integer
                          - type: string
                          description: port is a number, or the name of one of the
                            app's ports. The default is the first TCP port.
                          maximum: 2147483647
                          minimum: -2147483648
                          x-kubernetes-int-or-string: true
                        readiness:
                          description: readiness decides whether a pod gets traffic,
                            as a container's readinessProbe.
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  type: string
                                port:
                                  format: int32
                                  type: integer
                                service:
                                  default: ""
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                path:
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              type: integer
                            periodSeconds:
                              format: int32
                              type: integer
                            successThreshold:
                              format: int32
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              type: integer
                          type: object
                        startup:
                          description: startup holds the other two back until it passes,
                            as a container's startupProbe.
                          properties:
                            exec:
                              properties:
                                command:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            failureThreshold:
                              format: int32
                              type: integer
                            grpc:
                              properties:
                                mode:
                                  type: string
                                port:
                                  format: int32
                                  type: integer
                                service:
                                  default: ""
                                  type: string
                              required:
                              - port
                              type: object
                            httpGet:
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                path:
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  x-kubernetes-int-or-string: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                              required:
                              - port
                              type: object
                            initialDelaySeconds:
                              format: int32
                              type: integer
                            periodSeconds:
                              format: int32
                              type: integer
                            successThreshold:
                              format: int32
                              type: integer
                            tcpSocket:
                              properties:
                                host:
                                  type: string
                                port:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            terminationGracePeriodSeconds:
                              format: int64
                              type: integer
                            timeoutSeconds:
                              format: int32
                              type: integer
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: set path or whole probes, not both
                        rule: '!has(self.path) || !(has(self.readiness) || has(self.liveness)
                          || has(self.startup))'
                      - message: 'port has no effect with a whole readiness probe:
                          remove it'
                        rule: '!has(self.port) || !has(self.readiness)'
                    image:
                      description: image is the container image. The default is the
                        app's.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^\S+$
                      type: string
                    imagePullPolicy:
                      description: imagePullPolicy is Always, IfNotPresent or Never,
                        as in a container.
                      enum:
                      - Always
                      - IfNotPresent
                      - Never
                      type: string
                    inJobs:
                      description: inJobs set to false leaves the container out of
                        the pods of jobs and migrations. The default is true.
                      type: boolean
                    mounts:
                      description: mounts puts files and storage into the container.
                      items:
                        description: Mount puts one source at a path.
                        properties:
                          claim:
                            description: |-
                              claim names a PersistentVolumeClaim. If only one node can mount it, all pods run on one node,
                              and by default old pods stop before new ones start.
                            maxLength: 253
                            minLength: 1
                            type: string
                          configMap:
                            description: configMap names a ConfigMap, whose keys become
                              files.
                            maxLength: 253
                            minLength: 1
                            type: string
                          csi:
                            description: csi is a volume that a CSI driver makes for
                              the pod, as in a volume.
                            properties:
                              driver:
                                type: string
                              fsType:
                                type: string
                              nodePublishSecretRef:
                                properties:
                                  name:
                                    default: ""
                                    type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              readOnly:
                                type: boolean
                              volumeAttributes:
                                additionalProperties:
                                  type: string
                                type: object
                            required:
                            - driver
                            type: object
                          defaultMode:
                            description: defaultMode is the mode of the files of the
                              ConfigMap or Secret, as in a volume.
                            format: int32
                            maximum: 511
                            minimum: 0
                            type: integer
                          emptyDir:
                            description: emptyDir is scratch space that lasts as long
                              as the pod, as in a volume.
                            properties:
                              medium:
                                type: string
                              mode:
                                format: int32
                                type: integer
                              sizeLimit:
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
                            type: object
                          items:
                            description: items picks keys of the ConfigMap or Secret
                              and names their files, as in a volume.
                            items:
                              properties:
                                key:
                                  type: string
                                mode:
                                  format: int32
                                  type: integer
                                path:
                                  type: string
                                user:
                                  format: int64
                                  type: integer
                              required:
                              - key
                              - path
                              type: object
                            maxItems: 1000
                            type: array
                            x-kubernetes-list-type: atomic
                          name:
                            description: |-
                              name is the name of the volume. Mounts with the same name must have the same source, and are
                              how containers share an emptyDir.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          optional:
                            description: optional lets the pod start without the ConfigMap
                              or Secret.
                            type: boolean
                          path:
                            description: path is where it appears in the container.
                            maxLength: 1024
                            minLength: 1
                            pattern: ^/
                            type: string
                          projected:
                            description: projected puts several sources into one folder,
                              as in a volume.
                            properties:
                              defaultMode:
                                format: int32
                                type: integer
                              defaultUser:
                                format: int64
                                type: integer
                              sources:
                                items:
                                  properties:
                                    clusterTrustBundle:
                                      properties:
                                        labelSelector:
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
                                        name:
                                          type: string
                                        optional:
                                          type: boolean
                                        path:
                                          type: string
                                        signerName:
                                          type: string
                                        user:
                                          format: int64
                                          type: integer
                                      required:
                                      - path
                                      type: object
                                    configMap:
                                      properties:
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                            required:
                                            - key
                                            - path
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        name:
                                          default: ""
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    downwardAPI:
                                      properties:
                                        items:
                                          items:
                                            properties:
                                              fieldRef:
                                                properties:
                                                  apiVersion:
                                                    type: string
                                                  fieldPath:
                                                    type: string
                                                required:
                                                - fieldPath
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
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
                                                  resource:
                                                    type: string
                                                required:
                                                - resource
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              user:
                                                format: int64
                                                type: integer
                                            required:
                                            - path
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    podCertificate:
                                      properties:
                                        certificateChainPath:
                                          type: string
                                        credentialBundlePath:
                                          type: string
                                        keyPath:
                                          type: string
                                        keyType:
                                          type: string
                                        maxExpirationSeconds:
                                          format: int32
                                          type: integer
                                        signerName:
                                          type: string
                                        user:
                                          format: int64
                                          type: integer
                                        userAnnotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      required:
                                      - keyType
                                      - signerName
                                      type: object
                                    secret:
                                      properties:
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                format: int32
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                format: int64
                                                type: integer
                                            required:
                                            - key
                                            - path
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        name:
                                          default: ""
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    serviceAccountToken:
                                      properties:
                                        audience:
                                          type: string
                                        expirationSeconds:
                                          format: int64
                                          type: integer
                                        path:
                                          type: string
                                        user:
                                          format: int64
                                          type: integer
                                      required:
                                      - path
                                      type: object
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          readOnly:
                            description: readOnly forbids writes.
                            type: boolean
                          secret:
                            description: secret names a Secret, whose keys become
                              files.
                            maxLength: 253
                            minLength: 1
                            type: string
                          subPath:
                            description: subPath mounts one file or folder of the
                              source.
                            maxLength: 1024
                            minLength: 1
                            type: string
                        required:
                        - path
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of configMap, secret, claim, emptyDir,
                            csi and projected
                          rule: '[has(self.configMap), has(self.secret), has(self.claim),
                            has(self.emptyDir), has(self.csi), has(self.projected)].exists_one(set,
                            set)'
                        - message: items, defaultMode and optional are for a configMap
                            or a secret
                          rule: has(self.configMap) || has(self.secret) || !(has(self.items)
                            || has(self.defaultMode) || has(self.optional))
                      maxItems: 100
                      type: array
                      x-kubernetes-list-map-keys:
                      - path
                      x-kubernetes-list-type: map
                    name:
                      description: name is the container's name, which no other container
                        of the pod may have.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    ports:
                      description: ports lists what the sidecar listens on. They join
                        the app's ports in the Service.
                      items:
                        description: Port is a port of the container and of the Service.
                        properties:
                          appProtocol:
                            description: appProtocol is a hint for proxies, as on
                              a Service.
                            maxLength: 317
                            minLength: 1
                            type: string
                          containerPortName:
                            description: containerPortName is the port's name in the
                              container, if that is not name. Probes and PodMonitors
                              use that one.
                            maxLength: 15
                            minLength: 1
                            pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
                            type: string
                          name:
                            description: name is needed if the Service has several
                              ports.
                            maxLength: 15
                            minLength: 1
                            type: string
                            x-kubernetes-validations:
                            - message: use lower-case letters, digits and single '-'
                                between them, with at least one letter
                              rule: self.matches('^[a-z0-9]+(-[a-z0-9]+)*$') && self.matches('[a-z]')
                          nodePort:
                            description: nodePort fixes the number on the nodes, for
                              a Service of type NodePort or LoadBalancer.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          port:
                            description: port is the number that the container listens
                              on.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
                            default: TCP
                            description: protocol is TCP (the default), UDP or SCTP.
                            enum:
                            - TCP
                            - UDP
                            - SCTP
                            type: string
                          service:
                            description: service set to false keeps the port out of
                              the Service. The default is true.
                            type: boolean
                          servicePort:
                            description: servicePort is the number on the Service.
                              The default is port.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                        required:
                        - port
                        type: object
                        x-kubernetes-validations:
                        - message: 'servicePort, nodePort and appProtocol have no
                            effect with service: false: remove them'
                          rule: self.?service.orValue(true) || !(has(self.servicePort)
                            || has(self.nodePort) || has(self.appProtocol))
                      maxItems: 50
                      type: array
                      x-kubernetes-list-map-keys:
                      - port
                      - protocol
                      x-kubernetes-list-type: map
                    resources:
                      description: resources overrides single values of the size.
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
                          description: limits are the most that the container may
                            use.
                          type: object
                        noLimit:
                          description: noLimit names the resources, such as memory,
                            that have no limit, whatever the size says.
                          items:
                            type: string
                          maxItems: 20
                          type: array
                          x-kubernetes-list-type: set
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
                    security:
                      description: security sets how the container is confined.
                      properties:
                        allowPrivilegeEscalation:
                          description: allowPrivilegeEscalation lets a process gain
                            more privileges than its parent.
                          type: boolean
                        capabilities:
                          description: capabilities are the Linux capabilities to
                            add and to drop.
                          properties:
                            add:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            drop:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        readOnlyRootFilesystem:
                          description: readOnlyRootFilesystem lets the container write
                            only to its mounts.
                          type: boolean
                        runAsGroup:
                          description: runAsGroup is the group ID.
                          format: int64
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        runAsNonRoot:
                          description: runAsNonRoot keeps the container from starting
                            as root.
                          type: boolean
                        runAsUser:
                          description: runAsUser is the user ID.
                          format: int64
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        seccompProfile:
                          description: seccompProfile limits the system calls.
                          properties:
                            localhostProfile:
                              type: string
                            type:
                              type: string
                          required:
                          - type
                          type: object
                      type: object
                    size:
                      description: |-
                        size names a preset of CPU and memory. By default an init container has the app's CPU and memory,
                        and a sidecar requests 10m of CPU and 32Mi of memory, and may use 128Mi.
                      maxLength: 63
                      minLength: 1
                      type: string
                    workingDir:
                      description: workingDir replaces the image's working directory,
                        as in a container.
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              size:
                description: 'size names a preset of CPU and memory: small (the default),
                  medium, large, or one of the class.'
                maxLength: 63
                minLength: 1
                type: string
              workingDir:
                description: workingDir replaces the image's working directory, as
                  in a container.
                maxLength: 1024
                minLength: 1
                type: string
            required:
            - image
            type: object
            x-kubernetes-validations:
            - message: set port or ports, not both
              rule: '!has(self.port) || !has(self.ports) || size(self.ports) == 0'
            - message: 'existing cannot be added or removed, since a Deployment''s
                selector cannot change: delete the app with --cascade=orphan and make
                it again'
              rule: has(self.existing) == has(oldSelf.existing)
            - message: expose needs port or ports
              rule: has(self.port) || has(self.ports) && size(self.ports) > 0 || has(self.sidecars)
                || !has(self.expose) || size(self.expose) == 0
            - message: health.path needs port, ports or health.port
              rule: has(self.port) || has(self.ports) && size(self.ports) > 0 || !self.?health.path.hasValue()
                || has(self.health.port)
            - message: metrics needs port, ports or metrics.port
              rule: has(self.port) || has(self.ports) && size(self.ports) > 0 || !has(self.metrics)
                || has(self.metrics.port)
          status:
            default:
              observedGeneration: 0
            description: status is what the operator last saw.
            properties:
              classRevision:
                description: classRevision is the revision of its class's settings
                  that the app uses, or "builtin".
                minLength: 1
                type: string
              conditions:
                description: |-
                  conditions holds Ready, which means that this generation has rolled out, and, only while they
                  are true, Reconciling, Stalled, Paused, AtRisk and ChangesDeferred. AtRisk names something that does the running
                  pods no harm yet, such as a deleted Secret. ChangesDeferred names the children that wait for the new pods.
                  JobsHealthy is there once a job has run, and is false while the last run of any job has failed.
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
              failure:
                description: failure is there if the rollout of the Deployment's revision
                  has failed, until that recovers or is replaced.
                properties:
                  evidence:
                    description: evidence is what was wrong with its pods.
                    minLength: 1
                    type: string
                  revision:
                    description: revision is the number of the revision.
                    format: int64
                    minimum: 1
                    type: integer
                required:
                - evidence
                - revision
                type: object
              hosts:
                description: hosts are the hosts, each with its path, that the app's
                  routes have.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
              image:
                description: image is the image that was last rolled out in full.
                minLength: 1
                type: string
              jobs:
                description: jobs shows how the last run of each job has ended.
                items:
                  description: JobStatus shows how the last run of a job has ended.
                  properties:
                    lastResult:
                      description: lastResult is Succeeded or Failed. It is absent
                        until a run has ended.
                      enum:
                      - Succeeded
                      - Failed
                      type: string
                    lastScheduleTime:
                      description: lastScheduleTime is when the latest run was due.
                      format: date-time
                      type: string
                    lastSuccessfulTime:
                      description: lastSuccessfulTime is when a run has last completed.
                      format: date-time
                      type: string
                    name:
                      description: name is the job's.
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              migratedImage:
                description: migratedImage is the last image that got past beforeRollout.
                minLength: 1
                type: string
              observedGeneration:
                default: 0
                description: observedGeneration is the generation that this status
                  describes. It is 0 until the operator has seen the object.
                format: int64
                minimum: 0
                type: integer
              readyReplicas:
                description: readyReplicas is how many of those are ready.
                format: int32
                type: integer
              replicas:
                description: replicas is the number of pods, old and new.
                format: int32
                type: integer
              revision:
                description: revision is the number of the revision that the Deployment
                  has.
                format: int64
                minimum: 1
                type: integer
              rollout:
                description: rollout is there only during a canary or a rollback,
                  and after a canary that has failed.
                properties:
                  evidence:
                    description: evidence is what the checks have last shown, or why
                      the revision has failed.
                    minLength: 1
                    type: string
                  phase:
                    description: phase is Canary, AwaitingPromotion, Promoted, Failed,
                      Aborted, RollingBack or RolledBack.
                    enum:
                    - Canary
                    - AwaitingPromotion
                    - Promoted
                    - Failed
                    - Aborted
                    - RollingBack
                    - RolledBack
                    type: string
                  revision:
                    description: revision is the one that the canary has, or that
                      was rolled back.
                    format: int64
                    minimum: 1
                    type: integer
                  share:
                    description: |-
                      share is the percentage of requests that the canary gets now. It is the HTTPRoutes' weight, or else
                      the canary's share of the ready pods.
                    format: int32
                    minimum: 0
                    type: integer
                  step:
                    description: step is the canary's step, from 1.
                    format: int32
                    minimum: 1
                    type: integer
                required:
                - phase
                type: object
              selector:
                description: selector is the label selector of the pods, as kubectl
                  and autoscalers take it.
                minLength: 1
                type: string
              stableRevision:
                description: stableRevision is the number of the revision that was
                  last rolled out in full.
                format: int64
                minimum: 1
                type: integer
              updatedReplicas:
                description: updatedReplicas is how many of those have the newest
                  template.
                format: int32
                type: integer
              url:
                description: 'url is where the app answers: its first exposed host,
                  or else its Service.'
                minLength: 1
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name becomes a label on the pods: shorten it to 63 characters'
          rule: self.metadata.name.size() <= 63
        - message: 'metadata.name becomes the name of a Service: start it with a letter,
            and use only lower-case letters, digits and ''-'''
          rule: '!(has(self.spec.port) || has(self.spec.ports) && self.spec.ports.exists(p,
            p.?service.orValue(true))) || self.spec.?existing.serviceName.hasValue()
            || self.metadata.name.matches(''^[a-z][-a-z0-9]*$'')'
        - message: 'each job becomes a CronJob named APP-JOB, which may have 52 characters:
            shorten the job''s name or the app''s'
          rule: '!has(self.spec.jobs) || self.spec.jobs.all(job, self.metadata.name.size()
            + 1 + job.name.size() <= 52)'
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
