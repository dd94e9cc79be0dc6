apiVersion: v1
kind: Service
metadata:
  {{- include "exemplar.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "exemplar.labels" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
