apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: web}
spec:
  className: company
  image: example.com/web:2
  port: 8080
  envFrom: [{secretRef: {name: database}}]
