apiVersion: v1
kind: Namespace
metadata: {name: settle-system}
---
apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: web}
spec:
  className: company
  image: example.com/web:1
  port: 8080
  expose: [{host: web.example.com}]
