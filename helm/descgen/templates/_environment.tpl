{{- /* A role's variables. Each role gets only the secrets that it uses. */}}
{{- define "descgen.environment" -}}
{{- $values := (first .).Values }}
{{- $name := last . }}
{{- $kafka := include "descgen.kafka" . | fromJson }}
{{- $plain := dict
  "DESCGEN_REPLICATED" true
  "DESCGEN_HTTP_HOST" "0.0.0.0"
  "DESCGEN_KAFKA_BOOTSTRAP_SERVERS" $values.kafka.bootstrapServers
  "DESCGEN_KAFKA_TLS" $kafka.tls
  "DESCGEN_TOPIC_PREFIX" $values.kafka.topicPrefix
  "DESCGEN_TOPIC_PARTITIONS" $values.kafka.partitions
  "DESCGEN_TOPIC_REPLICATION_FACTOR" $values.kafka.replicationFactor
  "DESCGEN_WRITER" $values.llm.writer
  "DESCGEN_LLM_BASE_URL" $values.llm.baseUrl
  "DESCGEN_LLM_MODEL" $values.llm.model
  "DESCGEN_SHUTDOWN_SECONDS" (get $values.roles $name | default dict).shutdownSeconds
}}
{{- $secrets := dict "DESCGEN_DATABASE_URL" (dict "name" $values.database.existingSecret "key" $values.database.key) }}

{{- with $kafka.sasl }}
{{- $_ := set $plain "DESCGEN_KAFKA_SASL_MECHANISM" $values.kafka.sasl.mechanism }}
{{- $_ := set $secrets "DESCGEN_KAFKA_USERNAME" (dict "name" . "key" "username") }}
{{- $_ := set $secrets "DESCGEN_KAFKA_PASSWORD" (dict "name" . "key" "password") }}
{{- end }}
{{- if $kafka.ca }}
{{- $_ := set $plain "DESCGEN_KAFKA_CA_FILE" "/kafka/ca/ca.crt" }}
{{- end }}
{{- if $kafka.client }}
{{- $_ := set $plain "DESCGEN_KAFKA_CERT_FILE" "/kafka/client/tls.crt" }}
{{- $_ := set $plain "DESCGEN_KAFKA_KEY_FILE" "/kafka/client/tls.key" }}
{{- end }}

{{- if and (eq $name "writer") $values.llm.existingSecret }}
{{- $_ := set $secrets "DESCGEN_LLM_API_KEY" (dict "name" $values.llm.existingSecret "key" "api-key") }}
{{- end }}

{{- if and (has $name (list "web" "publisher" "sources")) ($values.connectors).existingSecret }}
{{- $_ := set $plain "DESCGEN_CONNECTORS_FILE" "/shops/connectors.toml" }}
{{- end }}

{{- if eq $name "web" }}
{{- $dashboard := $values.dashboard }}
{{- $byIngress := $values.ingress.enabled | ternary (printf "https://%s" $values.ingress.host) "" }}
{{- $_ := set $plain "DESCGEN_PUBLIC_URL" ($dashboard.publicUrl | default $byIngress) }}
{{- $_ := set $plain "DESCGEN_ALLOWED_ORIGINS" (join "," $dashboard.allowedOrigins) }}
{{- $_ := set $plain "DESCGEN_JWKS_URL" $dashboard.jwksUrl }}
{{- if $dashboard.existingSecret }}
{{- range list "jwt-secret" "previous-jwt-secret" "platform-key" "previous-platform-key" }}
{{- $_ := set $secrets (printf "DESCGEN_%s" (replace "-" "_" . | upper)) (dict "name" $dashboard.existingSecret "key" . "optional" true) }}
{{- end }}
{{- end }}
{{- end }}

{{- $settings := omit $values.settings "DESCGEN_CLASSIFIER" }}
{{- if has $name (list "pool" "writer") }}
{{- $settings = $values.settings }}
{{- $_ := set $plain "HF_HOME" "/models" }}
{{- $_ := set $plain "HF_HUB_OFFLINE" $values.modelCache.offline }}
{{- if not (hasKey $values.settings "OMP_NUM_THREADS") }}
# Or the models would start a thread for each core of the node.
- {name: OMP_NUM_THREADS, valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}}
{{- end }}
{{- end }}

{{- range $variable, $value := mergeOverwrite $plain $settings }}
{{- $text := kindIs "string" $value | ternary $value (toJson $value) }}
{{- if not (has $text (list "" "null")) }}
- {name: {{ $variable }}, value: {{ replace "$(" "$$(" $text | quote }}}
{{- end }}
{{- end }}
{{- range $variable, $source := $secrets }}
- {name: {{ $variable }}, valueFrom: {secretKeyRef: {{ toJson $source }}}}
{{- end }}
{{- end }}
