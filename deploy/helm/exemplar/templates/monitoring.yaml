{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "exemplar.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # The alerts and the dashboard look for job="exemplar".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "exemplar.labels" . | nindent 6 }}
  endpoints:
    - {port: http, path: /metrics, interval: 5s}
{{- end }}
{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "exemplar.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Values.monitoring.rules | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "exemplar.metadata" . | nindent 2 }}
    # Grafana's sidecar loads the maps that have this label.
    grafana_dashboard: "1"
data:
  exemplar.json: {{ toJson .Values.monitoring.dashboard }}
{{- end }}
