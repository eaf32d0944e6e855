apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-staging
resources: [namespace.yaml, ../base]
images:
- {name: registry.example.com/shop/storefront, newTag: 1.8.0-rc.1}
replicas:
- {name: storefront, count: 1}
configMapGenerator:
- name: storefront-settings
  behavior: merge
  literals: [CHECKOUT=one-page]
patches:
- patch: |
    apiVersion: apps.settle.dev/v1
    kind: MyApp
    metadata: {name: storefront}
    spec:
      env: [{name: LOG_LEVEL, value: debug}]
