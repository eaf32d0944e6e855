apiVersion: apps.settle.dev/v1
kind: MyApp
metadata: {name: web}
spec:
  image: ghcr.io/stefanprodan/podinfo:6.9.0
  port: 9898
