image:
  # Where `make image` pushed it.
  repository: settle
  # Default: the chart's appVersion.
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
  # A Secret with the key "token". With server.enabled, one is made if this is empty.
  tokenSecret: ""
  server:
    enabled: false
    # A Secret whose key "url" is a postgres:// URL. Default: SQLite on a volume, with one replica.
    databaseSecret: ""
    replicas: 1
    storage: 1Gi
    storageClassName: ""
    resources:
      requests: {cpu: 50m, memory: 64Mi}
      limits: {memory: 256Mi}
