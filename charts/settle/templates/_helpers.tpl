{{/* The prefix of this release's objects. */}}
{{- define "settle.name" -}}
{{- ternary .Release.Name (printf "%s-settle" .Release.Name) (contains "settle" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "settle.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}

{{/* The labels of a component, given as (list $ NAME). */}}
{{- define "settle.labels" -}}
app.kubernetes.io/name: {{ index . 1 }}
app.kubernetes.io/instance: {{ (index . 0).Release.Name }}
{{- end -}}

{{/* The metadata of a component's object, given as (list $ SUFFIX COMPONENT). */}}
{{- define "settle.metadata" -}}
name: {{ include "settle.name" (index . 0) }}-{{ index . 1 }}
namespace: {{ (index . 0).Release.Namespace }}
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

{{/* What both kinds of pod share. They pass the restricted Pod Security level. */}}
{{- define "settle.pod" -}}
securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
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
