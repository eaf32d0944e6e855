{{- with .Values.cfp.server }}
{{- if .enabled }}
{{- $metadata := include "settle.metadata" (list $ "cfp" "cfp-server") }}
{{- $labels := include "settle.labels" (list $ "cfp-server") }}
{{- $secret := include "settle.cfpTokenSecret" $ }}
{{- if and (gt (int .replicas) 1) (not .databaseSecret) }}
{{- fail "SQLite serves one replica: set cfp.server.databaseSecret to use PostgreSQL" }}
{{- end }}
{{- if not $.Values.cfp.tokenSecret }}
apiVersion: v1
kind: Secret
metadata:
  {{- $metadata | nindent 2 }}
{{- /* The operator generates the token. One that exists is repeated here, or Helm would remove a token that an earlier chart wrote. */}}
{{- with dig "data" "token" "" (lookup "v1" "Secret" $.Release.Namespace $secret | default dict) }}
data:
  token: {{ quote . }}
{{- end }}
{{- end }}
{{- if not .databaseSecret }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- $metadata | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ quote .storage }}}}
  {{- with .storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- $metadata | nindent 2 }}
spec:
  selector:
    {{- $labels | nindent 4 }}
  ports: [{name: http, port: 50001, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- $metadata | nindent 2 }}
spec:
  replicas: {{ .replicas }}
  {{- /* Server-side apply cannot change to Recreate while rollingUpdate has defaults that it does not own. So they are spelt out,
  and a Deployment that still has the defaults takes one more rolling update. Its old pods use PostgreSQL, and not the volume. */}}
  {{- $live := lookup "apps/v1" "Deployment" $.Release.Namespace (printf "%s-cfp" (include "settle.name" $)) | default dict }}
  {{- if or .databaseSecret (eq (dig "spec" "strategy" "rollingUpdate" "maxSurge" "" $live | toString) "25%") }}
  strategy: {type: RollingUpdate, rollingUpdate: {{ ternary "{maxSurge: 0, maxUnavailable: 1}" "{maxSurge: 1, maxUnavailable: 0}" (empty .databaseSecret) }}}
  {{- else }}
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $labels | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "settle.pod" $ | nindent 6 }}
      containers:
      - name: server
        {{- include "settle.container" $ | nindent 8 }}
        command: [cfp-server]
        args: ["--listen=:50001", --token-file=/etc/cfp/token]
        env:
        - {name: GOMEMLIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}}
        {{- if .databaseSecret }}
        - {name: CFP_DATABASE, valueFrom: {secretKeyRef: {name: {{ quote .databaseSecret }}, key: url}}}
        {{- else }}
        - {name: CFP_DATABASE, value: /data/cfp.db}
        - {name: SQLITE_TMPDIR, value: /data}
        {{- end }}
        ports: [{name: http, containerPort: 50001}]
        readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 2, timeoutSeconds: 2}
        livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 20, timeoutSeconds: 5}
        resources: {{ toJson .resources }}
        volumeMounts:
        - {name: token, mountPath: /etc/cfp}
        {{- if not .databaseSecret }}
        - {name: data, mountPath: /data}
        {{- end }}
      volumes:
      {{- /* With the key named, the pod waits for the operator to generate it. */}}
      - {name: token, secret: {secretName: {{ quote $secret }}{{ if include "settle.generatesToken" $ }}, items: [{key: token, path: token}]{{ end }}}}
      {{- if not .databaseSecret }}
      - {name: data, persistentVolumeClaim: {claimName: {{ include "settle.name" $ }}-cfp}}
      {{- end }}
{{- end }}
{{- end }}
