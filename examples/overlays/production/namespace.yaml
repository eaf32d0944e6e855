apiVersion: v1
kind: Namespace
metadata:
  name: shop-production
  labels: {stage: production}
