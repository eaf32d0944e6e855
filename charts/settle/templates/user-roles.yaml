{{/* Kubernetes' roles view, edit and admin reach a custom kind only by aggregation. AppClasses are the platform team's, and are left out. */}}
{{- if ne (toString (.Values.rbac).aggregate) "false" }}
{{- $kinds := dict
  "myapp" (dict "group" "apps.settle.dev" "resources" (list "myapps") "scale" true)
  "podset" (dict "group" "demo.k8s.io" "resources" (list "podsets") "scale" true)
  "redisfailover" (dict "group" "databases.spotahome.com" "resources" (list "redisfailovers"))
  "talks" (dict "group" "talks.kubecon.na" "resources" (list "proposals" "speakers")) }}
{{- range $role := list "view" "edit" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "settle.name" $ }}-{{ $role }}
  labels:
    {{- if eq $role "view" }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
{{- range include "settle.controllers" $ | splitList "," }}
{{- $kind := index $kinds . }}
{{- $resources := $kind.resources }}
{{- range $kind.resources }}
  {{- if eq $role "view" }}{{ $resources = append $resources (printf "%s/status" .) }}{{ end }}
  {{- if $kind.scale }}{{ $resources = append $resources (printf "%s/scale" .) }}{{ end }}
{{- end }}
- apiGroups: [{{ $kind.group }}]
  resources: [{{ join ", " $resources }}]
  verbs: [{{ ternary "get, list, watch" "create, update, patch, delete, deletecollection" (eq $role "view") }}]
{{- end }}
{{- end }}
{{- end }}
