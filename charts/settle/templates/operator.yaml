{{- $name := include "settle.name" . }}
{{- $labels := include "settle.labels" (list . "settle-operator") }}
{{- $webhook := include "settle.webhook" . }}
{{- $generatesToken := include "settle.generatesToken" . }}
{{- $token := and .Values.controllers.talks (not $generatesToken) (include "settle.cfpTokenSecret" .) }}
{{- $certificate := and $webhook .Values.webhook.certManager }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "settle.metadata" (list . "operator" "settle-operator") | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "settle.metadata" (list . "operator" "settle-operator") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $labels | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}-operator
      {{- include "settle.pod" . | nindent 6 }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            {{- $labels | nindent 12 }}
      containers:
      - name: operator
        {{- include "settle.container" . | nindent 8 }}
        command: [settle-operator]
        args:
        - --controllers={{ include "settle.controllers" . }}
        - --health-probe-bind-address=:8081
        {{- with .Values.namespaces }}
        - --namespaces={{ join "," . }}
        {{- end }}
        {{- if .Values.metrics.enabled }}
        - --metrics-bind-address=:8443
        {{- end }}
        {{- if $webhook }}
        - --webhook-bind-address=:9443
        {{- end }}
        {{- if $certificate }}
        - --webhook-cert-dir=/etc/settle/webhook
        {{- end }}
        {{- if and .Values.controllers.talks .Values.cfp.server.enabled }}
        - --cfp-url=http://{{ $name }}-cfp.{{ .Release.Namespace }}.svc:50001
        {{- else if .Values.controllers.talks }}
        - {{ printf "--cfp-url=%s" (required "controllers.talks needs cfp.url, or cfp.server.enabled" .Values.cfp.url) | quote }}
        {{- end }}
        {{- if $token }}
        - --cfp-token-file=/etc/settle/cfp/token
        {{- else if $generatesToken }}
        - --cfp-token-secret={{ include "settle.cfpTokenSecret" . }}
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        env:
        - {name: GOMEMLIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}}
        ports:
        - {name: probes, containerPort: 8081}
        - {name: metrics, containerPort: 8443}
        - {name: webhook, containerPort: 9443}
        readinessProbe: {httpGet: {path: /readyz, port: probes}, periodSeconds: 2, timeoutSeconds: 2}
        livenessProbe: {httpGet: {path: /healthz, port: probes}, periodSeconds: 20, timeoutSeconds: 5}
        {{- if and $webhook (eq .Values.webhook.podFailurePolicy "Fail") }}
        lifecycle: {preStop: {sleep: {seconds: 2}}} # until the API server no longer calls this pod
        {{- end }}
        resources: {{ toJson .Values.resources }}
        {{- if or $token $certificate }}
        volumeMounts:
        {{- if $token }}
        - {name: cfp, mountPath: /etc/settle/cfp}
        {{- end }}
        {{- if $certificate }}
        - {name: webhook, mountPath: /etc/settle/webhook}
        {{- end }}
      volumes:
      {{- if $token }}
      - {name: cfp, secret: {secretName: {{ quote $token }}}}
      {{- end }}
      {{- if $certificate }}
      - {name: webhook, secret: {secretName: settle-webhook-certificate}}
      {{- end }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "settle.metadata" (list . "operator" "settle-operator") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
