apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: settle
webhooks:
# The only webhook that may be given failurePolicy: Fail. It sees no deletion and no change
# of metadata, so it cannot stand in the way of a repair.
- name: pods.settle.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  clientConfig:
    service: {namespace: settle-system, name: settle-webhook, path: /validate-pod}
  rules:
  - apiGroups: [""]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [pods, pods/ephemeralcontainers, pods/resize]
  namespaceSelector:
    matchExpressions:
    - {key: apps.settle.dev/enforce-class, operator: Exists}
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, settle-system]}
  objectSelector:
    matchExpressions:
    - {key: velero.io/restore-name, operator: DoesNotExist}
  matchConditions:
  - name: containers-change
    expression: >-
      oldObject == null ||
      object.spec.containers != oldObject.spec.containers ||
      object.spec.?initContainers != oldObject.spec.?initContainers ||
      object.spec.?ephemeralContainers != oldObject.spec.?ephemeralContainers ||
      object.spec.?resources != oldObject.spec.?resources
# The same check for restored pods, so that a restore goes through while the operator is down.
# Anyone can set the label, which is why it does not skip the check.
- name: restored-pods.settle.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  clientConfig:
    service: {namespace: settle-system, name: settle-webhook, path: /validate-pod}
  rules:
  - apiGroups: [""]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [pods, pods/ephemeralcontainers, pods/resize]
  namespaceSelector:
    matchExpressions:
    - {key: apps.settle.dev/enforce-class, operator: Exists}
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, settle-system]}
  objectSelector:
    matchExpressions:
    - {key: velero.io/restore-name, operator: Exists}
  matchConditions:
  - name: containers-change
    expression: >-
      oldObject == null ||
      object.spec.containers != oldObject.spec.containers ||
      object.spec.?initContainers != oldObject.spec.?initContainers ||
      object.spec.?ephemeralContainers != oldObject.spec.?ephemeralContainers ||
      object.spec.?resources != oldObject.spec.?resources
# Only warns. The controller enforces.
- name: myapps.settle.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 3
  clientConfig:
    service: {namespace: settle-system, name: settle-webhook, path: /validate-myapp}
  rules:
  - apiGroups: [apps.settle.dev]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [myapps]
  matchConditions:
  - name: spec-changes
    expression: oldObject == null || object.?spec != oldObject.?spec
