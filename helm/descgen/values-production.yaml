# An example with everything on. Copy it, and replace the names.

image:
  repository: registry.example/descgen

database:
  existingSecret: descgen-database

kafka:
  bootstrapServers: kafka.streams.svc.cluster.local:9093
  replicationFactor: 3
  tls: {caSecret: kafka-ca}
  sasl: {existingSecret: descgen-kafka-operator}

llm:
  writer: openai
  baseUrl: https://llm.example/v1
  model: your-model
  existingSecret: descgen-llm

dashboard:
  allowedOrigins: [https://admin.example]
  existingSecret: descgen-dashboard

connectors:
  existingSecret: descgen-connectors

settings:
  DESCGEN_LLM_DAILY_TOKENS: 20000000
  DESCGEN_LLM_REQUESTS_PER_MINUTE: 120

roles:
  pool: {saslSecret: descgen-kafka-pool}
  writer: {saslSecret: descgen-kafka-writer}
  approval: {saslSecret: descgen-kafka-approval, autoscaling: {minReplicas: 2}}
  publisher: {saslSecret: descgen-kafka-publisher}
  sources: {saslSecret: descgen-kafka-sources}
  web: {saslSecret: descgen-kafka-web}

modelCache:
  existingClaim: descgen-models

ingress:
  enabled: true
  host: descgen.example
  tlsSecret: descgen-tls

networkPolicy:
  webFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}
  egress:
    - ports: [{port: 9093}, {port: 5432}, {port: 443}]

serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
