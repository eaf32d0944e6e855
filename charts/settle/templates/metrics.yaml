{{- if .Values.metrics.enabled }}
{{- $name := include "settle.name" . }}
{{- $labels := include "settle.labels" (list . "settle-operator") }}
apiVersion: v1
kind: Service
metadata:
  {{- include "settle.metadata" (list . "metrics" "settle-operator") | nindent 2 }}
spec:
  selector:
    {{- $labels | nindent 4 }}
  ports: [{name: metrics, port: 8443, targetPort: metrics}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ $name }}-metrics-reader}
rules: {{ (.Files.Get "files/rbac/metrics-reader.yaml" | fromYaml).rules | toJson }}
{{- $readers := .Values.metrics.readers | default list }}
{{- /* OpenShift's Prometheus for user workloads refuses to read a token from its own files, so it is given an account to scrape as. */}}
{{- $scraper := and .Values.metrics.serviceMonitor (include "settle.openshift" .) }}
{{- if $scraper }}
{{- $readers = append $readers (dict "name" (printf "%s-scraper" $name) "namespace" .Release.Namespace) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "settle.metadata" (list . "scraper" "settle-operator") | nindent 2 }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  {{- include "settle.metadata" (list . "scraper" "settle-operator") | nindent 2 }}
  annotations: {kubernetes.io/service-account.name: {{ $name }}-scraper}
{{- end }}
{{- with $readers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $name }}-metrics-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-metrics-reader}
subjects:
{{- range . }}
- {kind: ServiceAccount, name: {{ quote .name }}, namespace: {{ quote .namespace }}}
{{- end }}
{{- end }}
{{- if .Values.metrics.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: {{ $name }}, namespace: {{ quote .Release.Namespace }}, labels: {{ toJson .Values.metrics.labels }}}
spec:
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  endpoints:
  - port: metrics
    scheme: https
    {{- if $scraper }}
    authorization: {credentials: {name: {{ $name }}-scraper, key: token}}
    {{- else }}
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    {{- end }}
    tlsConfig: {insecureSkipVerify: true} # The operator signs this certificate itself.
{{- end }}
{{- if .Values.metrics.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: {{ $name }}, namespace: {{ quote .Release.Namespace }}, labels: {{ toJson .Values.metrics.labels }}}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace "settle-metrics" (printf "%s-metrics" $name) | nindent 2 }}
{{- end }}
{{- if .Values.metrics.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ $name }}-dashboard, namespace: {{ quote .Release.Namespace }}, labels: {grafana_dashboard: "1"}}
data:
  settle.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
{{- end }}
