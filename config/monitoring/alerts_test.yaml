# For promtool test rules.
rule_files: [alerts.yaml]
tests:
- name: a healthy leader with a standby fires nothing
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{job="settle-metrics", instance="a"}', values: 1x60}
  - {series: 'leader_election_master_status{job="settle-metrics", instance="b"}', values: 0x60}
  - {series: 'workqueue_depth{job="settle-metrics", instance="b", controller="myapp"}', values: 5000x60}
  - {series: 'settle_objects{job="settle-metrics", controller="myapp", state="failing"}', values: 1x10 0x50}
  - {series: 'settle_drift_repairs_total{job="settle-metrics", kind="Service"}', values: 0+1x60}
  promql_expr_test:
  - {expr: 'max_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: []}
- name: each fault fires its alert
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{job="settle-metrics", instance="a"}', values: 1x40 0x20}
  - {series: 'workqueue_depth{job="settle-metrics", instance="a", controller="myapp"}', values: 500x60}
  - {series: 'settle_objects{job="settle-metrics", controller="myapp", state="failing"}', values: 1x60}
  - {series: 'settle_objects{job="settle-metrics", controller="myapp", state="stalled"}', values: 1x60}
  - {series: 'settle_drift_repairs_total{job="settle-metrics", kind="Service"}', values: 0+10x60}
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 35m
    exp_samples:
    - {labels: '{alertname="SettleObjectsAreFailing"}', value: 1}
    - {labels: '{alertname="SettleObjectsAreStalled"}', value: 1}
    - {labels: '{alertname="SettleKeepsRepairingDrift"}', value: 1}
    - {labels: '{alertname="SettleQueueIsBehind"}', value: 1}
  - expr: count(ALERTS{alertstate="firing", alertname="SettleHasNoLeader"})
    eval_time: 50m
    exp_samples: [{labels: '{}', value: 1}]
