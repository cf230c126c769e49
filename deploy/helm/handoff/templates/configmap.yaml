{{- if .Values.settings -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "handoff.metadata" . | nindent 2 }}
data:
  config.toml: |
    {{- include "handoff.config" . | trim | nindent 4 }}
{{- end }}
