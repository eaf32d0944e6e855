{{- /* Each release has a policy of its own, so that uninstalling one leaves the apps of the others protected. */}}
{{- if .Values.controllers.myapp }}
{{ .Files.Get "files/protect.yaml" | replace "settle-protect" (printf "%s-protect" (include "settle.name" .)) }}
{{- end }}
