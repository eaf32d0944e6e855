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
    - text: 'MyAppSpec\.AllowFrom'
      linters: [kubeapilinter]
    # A pointer, like the optional structs beside it.
    - text: 'optionalfields: field Settings\.Gateway'
      linters: [kubeapilinter]
    # A size is looked up by name, as a resource is in a ResourceList.
    - text: 'nomaps: field Settings\.Sizes'
      linters: [kubeapilinter]
issues: {max-issues-per-linter: 0, max-same-issues: 0}
