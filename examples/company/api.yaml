# A public API: a certificate from cert-manager, cloud identity, Prometheus, and a database migration.
apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: orders-api}
spec:
  className: company
  image: registry.example.com/shop/orders:1.4.0
  port: 8080
  health: {path: /healthz}
  size: medium
  autoscale: {min: 2, max: 10, cpu: 70}
  envFrom: [{secretRef: {name: orders-database}}]
  beforeRollout: {args: [migrate, up]}
  expose: [{host: orders.example.com, tlsSecret: orders-tls}]
  allowFrom: [{app: orders-worker}]
  metrics: {port: 9090}
  serviceAccount:
    annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/orders"}
