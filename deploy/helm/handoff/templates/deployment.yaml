{{- include "handoff.check" . }}
{{- $embedded := not .Values.database.existingSecret }}
{{- $configured := or .Values.settings .Values.existingConfigSecret -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "handoff.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    {{- if $embedded }}
    type: Recreate  # Two machines must never share the embedded store.
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "handoff.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "handoff.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ include "handoff.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "handoff.serviceAccount" . | quote }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35  # The pause below, and the 25 seconds that a stop may take.
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $name := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $name }}
      {{- dict $name . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "handoff.selector" . | nindent 14 }}
        {{- end }}
      containers:
        - name: handoff
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args: [serve]
          env:
            - {name: HANDOFF_HOME, value: /data}
            - {name: HANDOFF_HOST, value: {{ .Values.host | quote }}}
            - {name: HANDOFF_PORT, value: {{ .Values.port | quote }}}
            - {name: HANDOFF_WORKERS, value: {{ .Values.workers | quote }}}
            - {name: HANDOFF_ALLOWED_HOSTS, value: {{ include "handoff.allowedHosts" . | quote }}}
            # The image sets this variable, which would win over config.toml. An empty one counts as unset.
            - name: HANDOFF_LOG_FORMAT
              value: {{ if .Values.existingConfigSecret }}""{{ else }}{{ .Values.settings.log_format | default "json" | quote }}{{ end }}
            {{- with include "handoff.publicUrl" . }}
            - {name: HANDOFF_PUBLIC_URL, value: {{ quote . }}}
            {{- end }}
            {{- if .Values.grpc.enabled }}
            - {name: HANDOFF_GRPC_PORT, value: {{ .Values.grpc.port | quote }}}
            - name: HANDOFF_GRPC_PUBLIC_ADDRESS
              value: {{ .Values.grpc.publicAddress | default (printf "%s:%v" (include "handoff.serviceHost" .) .Values.grpc.port) | quote }}
            {{- end }}
            {{- $secrets := deepCopy .Values.secretSettings }}
            {{- range $name, $from := dict "encryption_key" .Values.encryptionKey "database_url" .Values.database }}
            {{- if $from.existingSecret }}
            {{- $_ := set $secrets $name (dict "name" $from.existingSecret "key" $from.key) }}
            {{- end }}
            {{- end }}
            {{- range $name, $from := $secrets }}
            - name: HANDOFF_{{ upper $name }}
              valueFrom:
                secretKeyRef: {{ toJson $from }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: {{ .Values.port }}}
            {{- if .Values.grpc.enabled }}
            - {name: grpc, containerPort: {{ .Values.grpc.port }}}
            {{- end }}
          {{- range $probe, $path := dict "startupProbe" "/health" "livenessProbe" "/health" "readinessProbe" "/ready" }}
          {{ $probe }}:
            {{- merge (dict "httpGet" (dict "path" $path "port" "http")) (get $.Values $probe | default dict) | toYaml | nindent 12 }}
          {{- end }}
          lifecycle:
            preStop:  # Requests still come until the Service has heard that the pod is going.
              exec: {command: [sleep, "5"]}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if $configured }}
            - {name: config, mountPath: /data/config.toml, subPath: config.toml, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: home
          {{- if $embedded }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "handoff.fullname" .) | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- if .Values.existingConfigSecret }}
        - name: config
          secret: {secretName: {{ .Values.existingConfigSecret | quote }}}
        {{- else if $configured }}
        - name: config
          configMap: {name: {{ include "handoff.fullname" . | quote }}}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
