apiVersion: platform.example.com/v1
kind: Tenant
metadata: {name: shop}
spec:
  environments: [staging, production]
  quota: {pods: "20"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: proxy
  labels: {platform.example.com/tenant: shop}
data: {url: "http://proxy.example.com"}
