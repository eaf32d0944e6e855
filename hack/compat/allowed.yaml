# The changes since the release that make check-release accepts. Empty this list when RELEASE moves on.
#
# An entry has a reason and a list of changes, each quoted as the check prints it. Only these can be allowed:
#   - a default in a status;
#   - a limit or a CEL rule that refuses only what never worked or is unsafe, and that accepts
#     an update which leaves the field as it is;
#   - a Go struct that gains a list, and so can no longer be compared with ==.

- reason: >-
    Without an observedGeneration, Helm and Flux take a new object for ready. A Go program
    reads the default as it read the absent field, and no spec changes.
  changes:
  - AppClass v1 .status has the new default {"observedGeneration":0}
  - AppClass v1 .status.observedGeneration has the new default 0
  - MyApp v1 .status has the new default {"observedGeneration":0}
  - MyApp v1 .status.observedGeneration has the new default 0
  - RedisFailover v1 .status has the new default {"observedGeneration":0}
  - RedisFailover v1 .status.observedGeneration has the new default 0
  - PodSet v1alpha1 .status has the new default {"observedGeneration":0}
  - PodSet v1alpha1 .status.observedGeneration has the new default 0
  - Proposal v1 .status has the new default {"observedGeneration":0}
  - Proposal v1 .status.observedGeneration has the new default 0
  - Speaker v1 .status has the new default {"observedGeneration":0}
  - Speaker v1 .status.observedGeneration has the new default 0
