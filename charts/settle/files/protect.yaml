# The API server evaluates this by itself, so it holds while the operator is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: settle-protect
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [apps.settle.dev]
      apiVersions: ["*"]
      operations: [DELETE]
      resources: [myapps]
  validations:
  # A namespace that is being deleted would otherwise never go, with all else in it gone already.
  - expression: >-
      oldObject.metadata.?annotations[?'settle.dev/protect'].orValue('') != 'true' ||
      has(namespaceObject.metadata.deletionTimestamp)
    reason: Forbidden
    messageExpression: >-
      'the app is protected: to delete it, first run "kubectl annotate -n ' + oldObject.metadata.namespace +
      ' myapp/' + oldObject.metadata.name + ' settle.dev/protect-"'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: settle-protect
spec:
  policyName: settle-protect
  validationActions: [Deny]
