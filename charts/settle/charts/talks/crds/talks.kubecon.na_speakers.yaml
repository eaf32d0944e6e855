---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: speakers.talks.kubecon.na
spec:
  group: talks.kubecon.na
  names:
    categories:
    - settle
    kind: Speaker
    listKind: SpeakerList
    plural: speakers
    singular: speaker
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.name
      name: Speaker
      type: string
    - jsonPath: .spec.email
      name: Email
      priority: 1
      type: string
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
          Speaker is a person in the call for papers (CFP). Its record there has the ID NAMESPACE-NAME.
          Proposals in other namespaces may use it only if its annotation settle.dev/allow-namespaces
          lists them, separated by commas, or is "*".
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
            description: spec is what the record should say.
            properties:
              bio:
                description: bio introduces the speaker.
                maxLength: 20000
                type: string
              email:
                description: |-
                  email is where the conference reaches the speaker. The CFP takes no speaker
                  without one, so until it is set the Speaker is Stalled.
                maxLength: 300
                minLength: 3
                type: string
                x-kubernetes-validations:
                - message: must be an e-mail address, such as name@example.com
                  rule: self.matches('^[^@[:space:]]+@[^@[:space:]]+$')
              name:
                description: name is the speaker's full name.
                maxLength: 300
                minLength: 1
                type: string
            required:
            - name
            type: object
          status:
            default:
              observedGeneration: 0
            description: status is what the controller last saw.
            minProperties: 1
            properties:
              conditions:
                description: |-
                  conditions holds Ready and, only while they are true, Reconciling, Stalled, Paused,
                  CreateFailed, UpdateFailed, FetchFailed and DeleteFailed.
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
              id:
                description: id is the ID of the record, once this Speaker has one.
                maxLength: 400
                minLength: 1
                type: string
              observedGeneration:
                default: 0
                description: observedGeneration is the generation that this status
                  describes. It is 0 until the operator has seen the object.
                format: int64
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
