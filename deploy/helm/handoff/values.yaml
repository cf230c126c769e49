# docs/operate/deploy.md says how to install this. The chart makes no Secret: each is named here, and must exist in the
# namespace. After changing one, run `kubectl rollout restart`.

image:
  repository: ""  # Required: where you pushed the image of deploy/Dockerfile.
  tag: ""  # By default the chart's appVersion.
  digest: ""  # sha256:..., in place of the tag.
  pullPolicy: IfNotPresent
imagePullSecrets: []
nameOverride: ""
fullnameOverride: ""

# Required. 64 hex digits, or a passphrase. A lost key cannot be recovered.
encryptionKey:
  existingSecret: ""
  key: encryption-key

# A postgresql:// URL. Without one, a single replica keeps the embedded store on a volume.
# With one, upgrades roll, and old pods fail from when a new one has migrated the store until they are replaced.
# The first pod's /data/owner-token then goes with that pod, but stays valid until `handoff token revoke`.
database:
  existingSecret: ""
  key: database-url
persistence:  # The claim outlives `helm uninstall`.
  size: 10Gi
  storageClass: ""  # Block storage: SQLite is not safe on a network file system.
  existingClaim: ""

replicaCount: 1
workers: 1  # Processes in each pod. Give each a core and 512 MB.

publicUrl: ""  # By default https:// and the ingress's host.
allowedHosts: []  # Names to answer to, beside that URL's, the ingress's and the Service's.
host: 0.0.0.0  # "::" in an IPv6 cluster.
port: 8470

# Settings as in docs/reference/generated/settings.md, which become config.toml. For example:
#   trusted_proxies: [10.244.0.0/16]
#   providers: {okta: {issuer: "https://example.okta.com", client_id: handoff}}
# Behind a company proxy, add svc.cluster.local to outbound_direct.
settings: {}  # A change restarts the pods, and an unknown name stops their start.
# In place of `settings`: a Secret whose key config.toml is the whole file. Several providers with secrets need it.
existingConfigSecret: ""
# Settings that are secret, each from a Secret's key. For example:
#   sso_client_secret: {name: handoff, key: sso-client-secret}
secretSettings: {}

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""  # Empty if TLS ends before the ingress, or it has a default certificate.
  annotations: {}  # Have it leave streams unbuffered, and allow long requests and 4 MiB bodies.

grpc:  # A2A over gRPC on the Service, without TLS. To offer it outside, route it yourself.
  enabled: false
  port: 8471
  publicAddress: ""  # The host:port that Agent Cards give. By default the Service's.

serviceMonitor:  # Needs the Prometheus Operator.
  enabled: false
  token:  # Made with `handoff token create --subject metrics --scope handoff:read`.
    existingSecret: ""
    key: metrics-token
  interval: 30s
  labels: {}

serviceAccount:
  create: true
  name: ""
  annotations: {}

podDisruptionBudget:  # Only with several replicas.
  enabled: true
  maxUnavailable: 1

resources:
  requests: {cpu: 250m, memory: 512Mi}
  limits: {memory: 1Gi}

# The port opens only after the store is migrated. A database outage makes pods unready, and restarts none.
startupProbe: {periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 300}
livenessProbe: {periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
readinessProbe: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

extraEnv: []  # Such as OTEL_EXPORTER_OTLP_ENDPOINT, SSL_CERT_FILE or PGPASSWORD.
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []  # By default replicas prefer different nodes.
