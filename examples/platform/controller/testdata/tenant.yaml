apiVersion: platform.example.com/v1
kind: Tenant
metadata: {name: shop}
spec:
  environments: [production]
  quota: {pods: "30"}
