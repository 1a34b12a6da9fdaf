# docs/kubernetes.md explains these. Every Secret must exist already, in the release's namespace.

image:
  repository: "" # required: where you pushed deploy/Dockerfile's image
  tag: "" # default: the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

database:
  existingSecret: "" # required: a postgresql:// URL under `key`
  key: url

kafka:
  bootstrapServers: "" # required. KEDA connects too, so give full host names
  topicPrefix: descgen.
  partitions: 12
  replicationFactor: null # default: the broker's
  tls:
    enabled: null # default: on with a CA, a client certificate or SASL
    caSecret: "" # with ca.crt; default: the image's trusted CAs
    clientSecret: "" # with tls.crt and tls.key, for mutual TLS
  sasl:
    existingSecret: "" # with username and password
    mechanism: SCRAM-SHA-512

llm:
  writer: local
  baseUrl: ""
  model: ""
  existingSecret: "" # with api-key

dashboard:
  publicUrl: "" # default: the ingress's host
  allowedOrigins: []
  jwksUrl: ""
  existingSecret: "" # with any of jwt-secret, previous-jwt-secret, platform-key, previous-platform-key

connectors:
  existingSecret: "" # with connectors.toml. It starts the roles publisher and sources

# Any other setting that is no secret, for every role: DESCGEN_THRESHOLD: 20
settings: {}

# A role can have Kafka credentials of its own, as `saslSecret` or `clientSecret`, and its own
# `nodeSelector`, `tolerations` and `affinity`. `replicas` counts only without autoscaling.
roles:
  pool:
    replicas: 1
    metricsPort: 8001
    shutdownSeconds: 20
    resources:
      requests: {cpu: "1", memory: 3Gi}
      limits: {memory: 4Gi}
    autoscaling: {enabled: true, minReplicas: 1, maxReplicas: 12, backlog: 2000, cpuPercent: 70}
  writer:
    replicas: 1
    metricsPort: 8002
    shutdownSeconds: 150 # one request to a slow LLM, or several to a quicker one, and their checks
    resources: {} # over those of `writerResources`
    autoscaling: {enabled: true, minReplicas: 1, maxReplicas: 4, backlog: 10, cpuPercent: 70}
  approval:
    replicas: 1
    metricsPort: 8003
    shutdownSeconds: 20
    resources:
      requests: {cpu: 50m, memory: 256Mi}
      limits: {memory: 512Mi}
    autoscaling: {enabled: true, minReplicas: 1, maxReplicas: 3, backlog: 500, cpuPercent: 400}
  publisher:
    replicas: 1
    metricsPort: 8005
    shutdownSeconds: 45 # two calls to a slow shop
    resources:
      requests: {cpu: 50m, memory: 256Mi}
      limits: {memory: 512Mi}
    autoscaling: {enabled: false, minReplicas: 1, maxReplicas: 3, cpuPercent: 200}
  sources:
    replicas: 1
    metricsPort: 8006
    shutdownSeconds: 45 # two calls to a slow shop
    resources:
      requests: {cpu: 250m, memory: 256Mi}
      limits: {memory: 512Mi}
    autoscaling: {enabled: false, minReplicas: 1, maxReplicas: 3, cpuPercent: 200}
  web:
    replicas: 2
    port: 8000
    metricsPort: 8004
    shutdownSeconds: 20
    resources:
      requests: {cpu: 250m, memory: 256Mi}
      limits: {memory: 1Gi}
    autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 6, cpuPercent: 200}

writerResources:
  local:
    requests: {cpu: "2", memory: 10Gi}
    limits: {memory: 12Gi}
  other:
    requests: {cpu: "1", memory: 5Gi}
    limits: {memory: 7Gi}

setup: # also takes `nodeSelector`, `tolerations` and `affinity`
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 512Mi}

modelCache:
  existingClaim: "" # ReadWriteMany; default: each pod downloads to a volume of its own
  sizeLimit: 12Gi
  offline: false # never ask the hub; the claim must hold the models

keda:
  enabled: null # default: if the cluster has it. Without it, an HPA scales on CPU

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: true
  webFrom: [] # default: anywhere
  metricsFrom:
    - namespaceSelector:
        matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [monitoring, keda]}]
    - {namespaceSelector: {}, podSelector: {matchLabels: {app: keda-operator}}}
  egress: [] # default: anywhere. With any rule, only these and DNS

podDisruptionBudget:
  enabled: true

serviceMonitor:
  enabled: false
  labels: {}

prometheusRule:
  enabled: false
  labels: {}

serviceAccountAnnotations: {}
podAnnotations: {}
