apiVersion: v2
name: settle
description: The Settle operator, for MyApp, PodSet, Speaker, Proposal and RedisFailover
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.32.0-0"
# Helm cannot make a file in crds/ depend on a value, but it can a subchart. These hold only CRDs.
dependencies:
- {name: podset, version: 0.1.0, condition: controllers.podset}
- {name: talks, version: 0.1.0, condition: controllers.talks}
- {name: redisfailover, version: 0.1.0, condition: controllers.redisfailover}
