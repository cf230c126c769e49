{{- define "handoff.name" -}}
{{- .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "handoff.fullname" -}}
{{- $name := include "handoff.name" . }}
{{- $usual := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) }}
{{- .Values.fullnameOverride | default $usual | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "handoff.selector" -}}
app.kubernetes.io/name: {{ include "handoff.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "handoff.labels" -}}
{{ include "handoff.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "handoff.metadata" -}}
name: {{ include "handoff.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "handoff.labels" . | nindent 2 }}
{{- end }}

{{- define "handoff.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "handoff.fullname" .) "default" .Values.serviceAccount.create) }}
{{- end }}

{{- define "handoff.serviceHost" -}}
{{ include "handoff.fullname" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "handoff.publicUrl" -}}
{{- .Values.publicUrl | default (ternary (printf "https://%s" .Values.ingress.host) "" .Values.ingress.enabled) }}
{{- end }}

{{- define "handoff.allowedHosts" -}}
{{- $name := include "handoff.fullname" . }}
{{- $service := include "handoff.serviceHost" . }}
{{- $own := list $name (printf "%s.%s" $name .Release.Namespace) $service (printf "%s.cluster.local" $service) }}
{{- concat $own (list .Values.ingress.host) .Values.allowedHosts | compact | join "," }}
{{- end }}

{{/* JSON's scalars and lists are TOML too. toToml could write 500 as 500.0. */}}
{{- define "handoff.config" -}}
{{- range $name, $value := omit .Values.settings "providers" }}
{{ $name }} = {{ toJson $value }}
{{- end }}
{{- range $provider, $table := .Values.settings.providers }}
[providers.{{ toJson $provider }}]
{{- range $name, $value := $table }}
{{ $name }} = {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* What the schema could refuse only without saying why. */}}
{{- define "handoff.check" -}}
{{- $values := .Values }}
{{- if not $values.image.repository }}
{{- fail "Set image.repository: build deploy/Dockerfile, and push the image to your registry." }}
{{- end }}
{{- if not $values.encryptionKey.existingSecret }}
{{- fail "Set encryptionKey.existingSecret to a Secret that holds the store's key. `openssl rand -hex 32` makes a key." }}
{{- end }}
{{- if and (gt (int $values.replicaCount) 1) (not $values.database.existingSecret) }}
{{- fail "Several replicas need PostgreSQL. Set database.existingSecret, or replicaCount to 1." }}
{{- end }}
{{- if and $values.ingress.enabled (not $values.ingress.host) }}
{{- fail "Set ingress.host to the name that clients use." }}
{{- end }}
{{- if and $values.serviceMonitor.enabled (not $values.serviceMonitor.token.existingSecret) }}
{{- fail "/metrics needs a token. Set serviceMonitor.token.existingSecret." }}
{{- end }}
{{- if and $values.grpc.enabled (has (int $values.grpc.port) (list (int $values.port) (int $values.service.port))) }}
{{- fail "grpc.port must differ from port and service.port." }}
{{- end }}
{{- if and $values.settings $values.existingConfigSecret }}
{{- fail "existingConfigSecret replaces settings. Move them into its config.toml." }}
{{- end }}
{{- $own := dict "database_url" "database" "encryption_key" "encryptionKey" "public_url" "publicUrl" "allowed_hosts" "allowedHosts" "host" "host" "port" "port" "workers" "workers" "grpc_port" "grpc" "grpc_public_address" "grpc" "home" "persistence" }}
{{- range $name := concat (keys $values.settings) (keys $values.secretSettings) }}
{{- if hasKey $own $name }}
{{- fail (printf "The chart sets %s itself. Use the value %s." $name (get $own $name)) }}
{{- end }}
{{- end }}
{{- range $name, $value := $values.settings }}
{{- if or (has $name (list "token" "reasoning_key")) (and (eq $name "outbound_proxy") (contains "@" (toString $value))) }}
{{- fail (printf "settings.%s holds a secret, which would be in a ConfigMap. Use secretSettings.%s." $name $name) }}
{{- end }}
{{- end }}
{{- range $name, $table := $values.settings.providers }}
{{- if hasKey $table "client_secret" }}
{{- fail (printf "The client_secret of %s would be in a ConfigMap. Use secretSettings.sso_client_secret." $name) }}
{{- end }}
{{- end }}
{{- if and (hasKey $values.secretSettings "sso_client_secret") (gt (len ($values.settings.providers | default dict)) 1) }}
{{- fail "secretSettings.sso_client_secret serves one provider. With several, use existingConfigSecret." }}
{{- end }}
{{- end }}
