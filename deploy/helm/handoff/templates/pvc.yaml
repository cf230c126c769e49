{{- if not (or .Values.database.existingSecret .Values.persistence.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "handoff.metadata" . | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep  # The store outlives an uninstall.
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.persistence.size | quote }}
{{- end }}
