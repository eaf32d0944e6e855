# The platform team's settings and rules. With "default: true", apps need not name the class.
apiVersion: apps.settle.dev/v1
kind: AppClass
metadata: {name: company}
spec:
  ingressClassName: nginx
  annotations:
    expose: {cert-manager.io/cluster-issuer: letsencrypt}
  shutdown: {delaySeconds: 15}
  alwaysAllowFrom:
  - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress-nginx}}
  - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  rules:
    registries: [registry.example.com/shop]
    hosts: ["*.example.com"]
    serviceTypes: [ClusterIP]
    annotations: [eks.amazonaws.com/role-arn, nginx.ingress.kubernetes.io/proxy-*]
    exclusiveHosts: true
    locked: [security]
    maxReplicas: 50
    maxResources: {cpu: 4, memory: 8Gi}
    allowPodTemplate: false
    allowUnsetSecurity: false
