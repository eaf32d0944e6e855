groups:
- name: settle
  rules:
  - alert: SettleHasNoLeader
    expr: absent(leader_election_master_status{job="settle-metrics"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica of the operator holds the lease, so changes and drift wait. Apps keep running.
  - alert: SettleObjectsAreFailing
    expr: sum by (controller) (settle_objects{job="settle-metrics", state="failing"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The {{ $labels.controller }} controller keeps getting errors. `settle check -A` lists the objects.
  - alert: SettleObjectsAreStalled
    expr: sum by (controller) (settle_objects{job="settle-metrics", state="stalled"}) > 0
    for: 30m
    labels: {severity: info}
    annotations:
      summary: Objects of the {{ $labels.controller }} controller need someone to act. `settle check -A` lists them.
  - alert: SettleKeepsRepairingDrift
    expr: sum by (kind) (increase(settle_drift_repairs_total{job="settle-metrics"}[15m])) > 50
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Something else keeps changing children of kind {{ $labels.kind }}. Their managedFields say what.
  - alert: SettleQueueIsBehind
    # A standby's queue is always full, so only the leader's counts.
    expr: >-
      sum by (controller) (workqueue_depth{job="settle-metrics"} and on (instance) leader_election_master_status{job="settle-metrics"} == 1) > 100
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The {{ $labels.controller }} controller cannot keep up. Raise --workers, or split the namespaces.
