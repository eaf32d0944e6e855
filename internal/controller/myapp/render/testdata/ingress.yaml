apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: api, namespace: shop, labels: {team: orders, helm.sh/chart: api-1}}
spec:
  image: api:1
  args: [serve]
  env: [{name: A, value: "1"}]
  ports: [{name: http, port: 8080, servicePort: 80}, {name: dns, port: 53, protocol: UDP}]
  size: medium
  resources: {requests: {cpu: 0.25}}
  health: {path: /healthz}
  mounts: [{path: /etc/api, configMap: api}, {path: /var/tmp, emptyDir: {}}]
  autoscale: {max: 5, memory: 90}
  expose:
  - {host: a.example.com, tlsSecret: tls}
  - {host: b.example.com, path: /v1, tlsSecret: tls}
  - {host: a.example.com, path: /admin, annotations: {auth: basic}}
  allowFrom: [{app: web}, {namespace: tools}]
  metrics: {port: 9090}
  shutdown: {delaySeconds: 60}
  jobs: [{name: nightly, schedule: "0 3 * * *", args: [report]}]
  podTemplate:
    spec:
      containers:
      - {name: proxy, image: "proxy:1"}
