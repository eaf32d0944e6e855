apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-production
resources: [namespace.yaml, ../base]
images:
- {name: registry.example.com/shop/storefront, newTag: 1.7.2}
replicas:
- {name: storefront, count: 4}
configMapGenerator:
- name: storefront-settings
  behavior: merge
  literals: [CURRENCY=USD]
patches:
- patch: |
    apiVersion: apps.settle.dev/v1
    kind: MyApp
    metadata: {name: storefront}
    spec:
      env: [{name: LOG_LEVEL, value: warning}]
