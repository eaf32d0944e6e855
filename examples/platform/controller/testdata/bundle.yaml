apiVersion: v1
kind: ConfigMap
metadata: {name: extras}
data:
  objects.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: greeting}
    data: {text: Goodbye}
