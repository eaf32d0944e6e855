apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
              text: {type: string}
              labels: {type: object, additionalProperties: {type: string}}
              storageClass: {type: string}
              keep: {type: boolean}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
