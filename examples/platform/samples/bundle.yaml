apiVersion: platform.example.com/v1
kind: Bundle
metadata: {name: extras}
spec: {configMap: extras}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: extras}
data:
  objects.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: greeting}
    data: {text: Hello}
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: mail}
    spec: {type: ExternalName, externalName: mail.example.com}
