# The chart with its default values, and MyApp's CRDs. Set the image in an overlay:
#   images: [{name: settle, newName: REPOSITORY, newTag: TAG}]
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../crd, install.yaml]
