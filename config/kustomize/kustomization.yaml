# Teaches kustomize the fields of MyApp and AppClass. List this folder under components in your base; see docs/gitops.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations: [fields.yaml]
openapi: {path: merge-keys.json}
