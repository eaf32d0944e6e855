# The CRDs of the default install.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [apps.settle.dev_appclasses.yaml, apps.settle.dev_myapps.yaml]
