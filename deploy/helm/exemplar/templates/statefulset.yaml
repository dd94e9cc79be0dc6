{{- $secret := required "set secretName to a Secret with database-url and api-keys" .Values.secretName -}}
# A StatefulSet, so that runs in a replica's spool outlive its pod.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "exemplar.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  serviceName: {{ include "exemplar.name" . }}
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "exemplar.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "exemplar.labels" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      # They would add variables that start with EXEMPLAR_, as the flags' do.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.shutdownSeconds 15 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "exemplar.labels" . | nindent 14 }}
      containers:
        - name: exemplar
          image: {{ required "set image to one built from the Dockerfile" .Values.image | quote }}
          args:
            - serve
            - --api-keys-file=/secrets/api-keys
            - --spool-size={{ .Values.spool.size }}
            - --shutdown-timeout={{ .Values.shutdownSeconds }}s
            {{- with .Values.modelURL }}
            - {{ printf "--model-url=%s" . | quote }}
            {{- end }}
            {{- with .Values.tokenizer }}
            - {{ printf "--tokenizer=%s" . | quote }}
            {{- end }}
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: EXEMPLAR_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: database-url}
            - name: EXEMPLAR_MODEL_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: model-key, optional: true}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          # /healthz answers during a download too, so no startup probe is needed.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Traffic still comes for a moment after a pod is told to stop.
            preStop:
              sleep: {seconds: 5}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: spool, mountPath: /data}
            - {name: downloads, mountPath: /cache}
            - {name: tmp, mountPath: /tmp}
            - {name: keys, mountPath: /secrets, readOnly: true}
      volumes:
        - {name: downloads, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: keys
          secret:
            secretName: {{ quote $secret }}
            items: [{key: api-keys, path: api-keys}]
  volumeClaimTemplates:
    - metadata: {name: spool}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.spool.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.spool.volumeSize }}}
