# A nightly job. With no replicas, the app is only its jobs.
apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: orders-report}
spec:
  className: company
  image: registry.example.com/shop/orders:1.4.0
  replicas: 0
  envFrom: [{secretRef: {name: orders-database}}]
  jobs:
  - {name: nightly, schedule: "0 3 * * *", timeZone: Europe/Berlin, args: [report, --yesterday]}
