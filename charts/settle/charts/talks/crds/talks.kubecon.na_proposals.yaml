---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: proposals.talks.kubecon.na
spec:
  group: talks.kubecon.na
  names:
    categories:
    - settle
    kind: Proposal
    listKind: ProposalList
    plural: proposals
    singular: proposal
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.title
      name: Title
      priority: 1
      type: string
    - jsonPath: .spec.speakerRef.name
      name: Speaker
      type: string
    - jsonPath: .status.submission
      name: Submission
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
          Proposal is a talk offered to the call for papers (CFP). Its record there has the ID NAMESPACE-NAME.
          A draft follows this object and is deleted with it. A final proposal no longer changes, and
          stays in the CFP when this object is deleted. Its spec can then be edited only while it is
          Stalled, or while the status shows that it has failed to get into the CFP.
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
              abstract:
                description: abstract says what the talk is about. A final proposal
                  needs one.
                maxLength: 20000
                minLength: 1
                type: string
              final:
                default: false
                description: final submits the proposal for good. The default is false,
                  a draft.
                type: boolean
              speakerRef:
                description: speakerRef names the Speaker who gives the talk. The
                  Proposal waits until that is in the CFP.
                properties:
                  name:
                    description: name is the name of the Speaker object.
                    maxLength: 253
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: must be the metadata.name of a Speaker
                      rule: self.matches('^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                  namespace:
                    description: |-
                      namespace is the Speaker's namespace; by default, or if empty, the Proposal's own.
                      A Speaker elsewhere must consent, with the annotation settle.dev/allow-namespaces.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: must be the name of a namespace
                      rule: self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$')
                required:
                - name
                type: object
              title:
                description: title is the name of the talk. A final proposal needs
                  one.
                maxLength: 300
                minLength: 1
                type: string
              type:
                default: talk
                description: 'type is the format: talk (the default), tutorial, keynote
                  or lightning.'
                enum:
                - talk
                - tutorial
                - keynote
                - lightning
                type: string
            required:
            - speakerRef
            type: object
            x-kubernetes-validations:
            - message: a final proposal needs a title and an abstract
              rule: '!self.final || (has(self.title) && has(self.abstract))'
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
              lastUpdate:
                description: lastUpdate is when the record was last written, by the
                  CFP's clock.
                format: date-time
                type: string
              observedGeneration:
                default: 0
                description: observedGeneration is the generation that this status
                  describes. It is 0 until the operator has seen the object.
                format: int64
                minimum: 0
                type: integer
              speakerRef:
                description: |-
                  speakerRef names the Speaker that the record refers to. When the spec names another,
                  this one is still held from deletion until the record has followed.
                properties:
                  name:
                    description: name is the name of the Speaker object.
                    maxLength: 253
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: must be the metadata.name of a Speaker
                      rule: self.matches('^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                  namespace:
                    description: |-
                      namespace is the Speaker's namespace; by default, or if empty, the Proposal's own.
                      A Speaker elsewhere must consent, with the annotation settle.dev/allow-namespaces.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: must be the name of a namespace
                      rule: self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$')
                required:
                - name
                type: object
              submission:
                description: submission is draft or final, as the CFP has it.
                enum:
                - draft
                - final
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec
          message: 'a final proposal cannot be changed: submit a new Proposal, and
            ask the conference to withdraw this one'
          rule: '!oldSelf.spec.final || self.spec == oldSelf.spec || (has(oldSelf.status)
            && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.type == ''Stalled'' || (c.type == ''Reconciling'' && oldSelf.?status.submission.orValue(''draft'')
            != ''final'')))'
    served: true
    storage: true
    subresources:
      status: {}
