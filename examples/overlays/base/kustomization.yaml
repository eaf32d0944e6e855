apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [storefront.yaml]
# This teaches kustomize the fields of a MyApp, here and in every overlay.
components: [../../../config/kustomize]
configMapGenerator:
- name: storefront-settings
  literals: [CURRENCY=EUR, CHECKOUT=classic]
