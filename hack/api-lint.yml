version: "2"
run: {relative-path-mode: gomod}
linters:
  default: none
  enable: [kubeapilinter]
  settings:
    custom:
      kubeapilinter:
        type: module
        settings:
          linters: {}
          lintersConfig:
            conditions: {useProtobuf: Ignore, usePatchStrategy: Ignore} # These are for built-in kinds.
            optionalfields: {pointers: {preference: WhenRequired}}
  exclusions:
    rules:
    # Spec and status are plain structs, as in every built-in kind, and so is the speaker in a status.
    - text: '(optionalfields|requiredfields|nonpointerstructs): field (\w+\.(Spec|Status)|ProposalStatus\.SpeakerRef) '
      linters: [kubeapilinter]
    # A peer needs an app or a namespace, which minProperties says; an empty list is not an absent one.
    - text: 'MyAppSpec\.Allow(From|To)'
      linters: [kubeapilinter]
    # A stage needs one of its selectors, which minProperties says. A sidecar's required name is in an inlined struct.
    - text: 'arrayofstruct: (ClassRollout\.Order|\w+\.Sidecars) '
      linters: [kubeapilinter]
    # The rule optionalfields refuses a pointer here, since omitzero leaves the struct out.
    - text: 'nonpointerstructs: field (AppClassStatus\.Violations|AppClassSpec\.Prometheus|MyAppStatus\.(Rollout|Failure)) '
      linters: [kubeapilinter]
    # The rule nonpointerstructs refuses anything but a pointer here, and a struct with a list would keep its parent from being compared with ==.
    - text: 'optionalfields: field (Rollout\.Canary|Verify\.Prometheus) '
      linters: [kubeapilinter]
    # Ready and Stalled carry the verdict. The phase only says which state the other fields of status.rollout describe.
    - text: 'nophase: .* field RolloutStatus\.Phase'
      linters: [kubeapilinter]
    # These optional structs were released as pointers.
    - text: 'optionalfields: field (Settings\.Gateway|RedisFailoverSpec\.BootstrapNode) '
      linters: [kubeapilinter]
    # These bounds are compared with Prometheus' floats, and a quantity would need quotes round 0.01.
    - text: 'nofloats: field PrometheusCheck\.'
      linters: [kubeapilinter]
    # A size is looked up by name, as a resource is in a ResourceList.
    - text: 'nomaps: field Settings\.Sizes'
      linters: [kubeapilinter]
    # Generations start at 1, so 0 and an absent field mean the same.
    - text: 'optionalfields: field \w+Status\.ObservedGeneration '
      linters: [kubeapilinter]
    # These RedisFailover fields were released with these types, and pointers would break Go programs.
    # For each, the zero value means the same as an absent field. New fields follow the linter.
    - path: api/databases/v1/pod_types.go
      text: 'optionalfields: field (PodSettings\.(Image|Resources|Exporter|PriorityClassName|ServiceAccountName|HostNetwork|StartupConfigMap|DisablePodDisruptionBudget)|Exporter\.(Enabled|Image)) '
      linters: [kubeapilinter]
    - path: api/databases/v1/redisfailover_types.go
      text: 'optionalfields: field (RedisFailoverSpec\.(Redis|Sentinel|Auth)|AuthSettings\.SecretPath|BootstrapSettings\.(Port|AllowSentinels)) '
      linters: [kubeapilinter]
    - path: api/databases/v1/server_types.go
      text: 'optionalfields: field (RedisSettings\.(ShutdownConfigMap|TerminationGracePeriod|Storage)|RedisCommandRename\.To|RedisStorage\.KeepAfterDeletion|ClaimTemplate\.Metadata|ClaimMetadata\.Name|SentinelSettings\.ConfigCopy) '
      linters: [kubeapilinter]
issues: {max-issues-per-linter: 0, max-same-issues: 0}
