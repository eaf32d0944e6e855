image:
  # Where `make image` pushed it.
  repository: settle
  # Default: the chart's appVersion. Quote a tag such as 1.10 or 0123456, which YAML would read as another number.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# What runs. Roles and CRDs follow this choice.
controllers:
  myapp: true
  podset: false
  talks: false
  redisfailover: false

# Where it works, with a Role in each. Default: everywhere.
namespaces: []

rbac:
  # Extend Kubernetes' roles view, edit and admin to the chosen controllers' kinds, apart from AppClass.
  aggregate: true

# On OpenShift, pods leave their user and group IDs to the cluster, and the ServiceMonitor has a token of its own.
# auto looks for the API security.openshift.io/v1; true and false decide.
openshift: auto

# One acts; the others are warm standbys.
replicas: 2

# More flags for settle-operator, such as --workers=32.
extraArgs: []

# Go is told of the memory limit, and collects harder as it gets near.
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}

nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}

# Admission needs the myapp controller, and only one release in a cluster can have it.
webhook:
  enabled: true
  # Fail refuses pods in the namespaces that opted in while no replica answers.
  podFailurePolicy: Ignore
  # Have cert-manager issue the certificate, and not the operator.
  certManager: false

metrics:
  enabled: true
  # These two need the Prometheus operator's CRDs.
  serviceMonitor: false
  prometheusRule: false
  # A ConfigMap for Grafana's sidecar.
  dashboard: false
  # Labels by which your Prometheus selects the ServiceMonitor and the rules.
  labels: {}
  # Service accounts that may scrape: [{name: prometheus, namespace: monitoring}].
  readers: []

# The service behind the talks controller.
cfp:
  # A CFP that runs elsewhere. Not used if server.enabled.
  url: ""
  # A Secret with the key "token". With server.enabled, the operator generates one if this is empty.
  tokenSecret: ""
  server:
    enabled: false
    # A Secret whose key "url" is a postgres:// URL, or libpq's keywords. Default: SQLite on a volume, with one replica.
    databaseSecret: ""
    replicas: 1
    storage: 1Gi
    storageClassName: ""
    resources:
      requests: {cpu: 50m, memory: 64Mi}
      limits: {memory: 256Mi}
