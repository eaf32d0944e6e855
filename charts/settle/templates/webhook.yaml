{{- if include "settle.webhook" . }}
{{- $configuration := .Files.Get "files/webhook.yaml" | fromYaml }}
{{- range $hook := $configuration.webhooks }}
  {{- $_ := set $hook.clientConfig.service "namespace" $.Release.Namespace }}
  {{- if eq $hook.name "pods.settle.dev" }}{{ $_ := set $hook "failurePolicy" $.Values.webhook.podFailurePolicy }}{{ end }}
  {{- /* The operator's own pods must never wait for the operator. */}}
  {{- range dig "namespaceSelector" "matchExpressions" list $hook }}
    {{- if eq .operator "NotIn" }}{{ $_ := set . "values" (list "kube-system" $.Release.Namespace | uniq) }}{{ end }}
  {{- end }}
  {{- with $.Values.namespaces }}
    {{- $only := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" . }}
    {{- $_ := set $hook "namespaceSelector" (dict "matchExpressions" (append (dig "namespaceSelector" "matchExpressions" list $hook) $only)) }}
  {{- end }}
{{- end }}
{{- if .Values.webhook.certManager }}
  {{- $_ := set $configuration.metadata "annotations" (dict "cert-manager.io/inject-ca-from" (printf "%s/settle-webhook" .Release.Namespace)) }}
{{- end }}
{{ toYaml $configuration }}
---
apiVersion: v1
kind: Service
metadata: {name: settle-webhook, namespace: {{ quote .Release.Namespace }}}
spec:
  selector:
    {{- include "settle.labels" (list . "settle-operator") | nindent 4 }}
  ports: [{name: https, port: 443, targetPort: webhook}]
{{- if .Values.webhook.certManager }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: settle-webhook, namespace: {{ quote .Release.Namespace }}}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: settle-webhook, namespace: {{ quote .Release.Namespace }}}
spec:
  secretName: settle-webhook-certificate
  dnsNames: [settle-webhook.{{ .Release.Namespace }}.svc]
  issuerRef: {name: settle-webhook}
{{- end }}
{{- end }}
