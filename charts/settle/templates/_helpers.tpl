{{/* The prefix of this release's objects. */}}
{{- define "settle.name" -}}
{{- ternary .Release.Name (printf "%s-settle" .Release.Name) (contains "settle" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{/* A tag of digits in a values file arrives as a float, which would be printed with an exponent. */}}
{{- define "settle.image" -}}
{{- $tag := .Values.image.tag -}}
{{- if kindIs "float64" $tag -}}
  {{- if gt $tag 9007199254740991.0 }}{{ fail "image.tag was read as a number, and has lost digits: put it in quotes" }}{{ end -}}
  {{- if eq $tag (floor $tag) }}{{ $tag = int64 $tag | toString }}{{ end -}}
{{- end -}}
{{ .Values.image.repository }}:{{ $tag | default .Chart.AppVersion }}
{{- end -}}

{{/* The labels of a component, given as (list $ NAME). */}}
{{- define "settle.labels" -}}
app.kubernetes.io/name: {{ index . 1 }}
app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
{{- end -}}

{{/* The metadata of a component's object, given as (list $ SUFFIX COMPONENT). */}}
{{- define "settle.metadata" -}}
name: {{ include "settle.name" (index . 0) }}-{{ index . 1 }}
namespace: {{ (index . 0).Release.Namespace | quote }}
labels:
  {{- include "settle.labels" (list (index . 0) (index . 2)) | nindent 2 }}
{{- end -}}

{{/* The chosen controllers, with commas. */}}
{{- define "settle.controllers" -}}
{{- $on := list -}}
{{- range $name, $enabled := .Values.controllers }}{{ if $enabled }}{{ $on = append $on $name }}{{ end }}{{ end -}}
{{- join "," $on | required "set one of controllers.* to true" -}}
{{- end -}}

{{- define "settle.webhook" -}}
{{- if and .Values.webhook.enabled .Values.controllers.myapp }}true{{ end -}}
{{- end -}}

{{- define "settle.cfpTokenSecret" -}}
{{- .Values.cfp.tokenSecret | default (ternary (printf "%s-cfp" (include "settle.name" .)) "" .Values.cfp.server.enabled) -}}
{{- end -}}

{{/* Whether the operator generates the CFP's token. */}}
{{- define "settle.generatesToken" -}}
{{- if and .Values.cfp.server.enabled (not .Values.cfp.tokenSecret) }}true{{ end -}}
{{- end -}}

{{- define "settle.openshift" -}}
{{- $choice := toString .Values.openshift -}}
{{- if or (eq $choice "true") (and (ne $choice "false") (.Capabilities.APIVersions.Has "security.openshift.io/v1")) }}true{{ end -}}
{{- end -}}

{{/* What both kinds of pod share. They pass the restricted Pod Security level. OpenShift assigns the IDs itself. */}}
{{- define "settle.pod" -}}
securityContext: {runAsNonRoot: true, {{ if not (include "settle.openshift" .) }}runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, {{ end }}seccompProfile: {type: RuntimeDefault}}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
{{- range . }}
- name: {{ quote . }}
{{- end }}
{{- end }}
{{- range $field := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with index $.Values $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "settle.container" -}}
image: {{ include "settle.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
{{- end -}}
