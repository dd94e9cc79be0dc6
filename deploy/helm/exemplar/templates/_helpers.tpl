{{/* A StatefulSet's name must leave room for the suffix of its revisions. */}}
{{- define "exemplar.name" -}}
{{- ternary .Release.Name (printf "%s-exemplar" .Release.Name) (contains "exemplar" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "exemplar.labels" -}}
app.kubernetes.io/name: exemplar
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "exemplar.metadata" -}}
name: {{ include "exemplar.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "exemplar.labels" . | nindent 2 }}
{{- end }}
