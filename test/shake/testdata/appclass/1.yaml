apiVersion: apps.settle.dev/v1
kind: AppClass
metadata: {name: company}
spec: {ingressClassName: nginx}
