{{/* A role and its binding, given as (list $ SUFFIX NAMESPACE RULES). With no namespace they are cluster-wide. */}}
{{- define "settle.grant" }}
{{- $ := index . 0 }}
{{- $name := printf "%s-%s" (include "settle.name" $) (index . 1) }}
{{- $namespace := index . 2 }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {name: {{ $name }}{{ with $namespace }}, namespace: {{ quote . }}{{ end }}}
rules:
{{- range index . 3 }}
- {{ toJson . }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {name: {{ $name }}{{ with $namespace }}, namespace: {{ quote . }}{{ end }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
- {kind: ServiceAccount, name: {{ include "settle.name" $ }}-operator, namespace: {{ quote $.Release.Namespace }}}
{{- end }}

{{- $own := list "operator-lease" }}
{{- range $controller := include "settle.controllers" . | splitList "," }}
  {{- $own = append $own (printf "%s-state" $controller) }}
  {{- $rules := ($.Files.Get (printf "files/rbac/%s.yaml" $controller) | fromYaml).rules }}
  {{- range $.Values.namespaces | default (list "") }}
    {{- include "settle.grant" (list $ $controller . $rules) }}
  {{- end }}
  {{- if and $.Values.namespaces (eq $controller "myapp") }}
    {{- /* AppClasses, IngressClasses and namespaces are cluster-scoped, so no Role can grant them. The events of AppClasses go to the default namespace. */}}
    {{- $classes := list }}
    {{- range $rule := $rules }}{{ range $rule.resources }}{{ if or (hasPrefix "appclasses" .) (has . (list "ingressclasses" "namespaces")) }}
      {{- $classes = append $classes (dict "apiGroups" $rule.apiGroups "resources" (list .) "verbs" $rule.verbs) }}
    {{- end }}{{ end }}{{ end }}
    {{- include "settle.grant" (list $ "appclasses" "" $classes) }}
    {{- include "settle.grant" (list $ "appclass-events" "default" (list (dict "apiGroups" (list "events.k8s.io") "resources" (list "events") "verbs" (list "create" "patch")))) }}
  {{- end }}
{{- end }}

{{- if include "settle.generatesToken" . }}
  {{- $rule := dict "apiGroups" (list "") "resources" (list "secrets") "resourceNames" (list (include "settle.cfpTokenSecret" .)) "verbs" (list "get" "update") }}
  {{- include "settle.grant" (list $ "cfp-token" .Release.Namespace (list $rule)) }}
{{- end }}

{{- if .Values.metrics.enabled }}{{ $own = append $own "operator-metrics" }}{{ end }}
{{- if include "settle.webhook" . }}
  {{- $own = append $own "operator-webhook" }}
  {{- if not .Values.webhook.certManager }}{{ $own = concat $own (list "operator-certificate" "operator-ca-bundle") }}{{ end }}
{{- end }}
{{- range $file := $own }}
  {{- with $.Files.Get (printf "files/rbac/%s.yaml" $file) | fromYaml }}
    {{- include "settle.grant" (list $ $file (ternary $.Release.Namespace "" (eq .kind "Role")) .rules) }}
  {{- end }}
{{- end }}
