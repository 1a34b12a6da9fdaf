{{- $present := .Capabilities.APIVersions.Has "keda.sh/v1alpha1" }}
{{- $keda := kindIs "bool" .Values.keda.enabled | ternary .Values.keda.enabled $present }}
{{- $prefix := .Values.kafka.topicPrefix }}
{{- /* For each consumer role, its topics and their groups. */}}
{{- $reads := dict "pool" (dict "products" "pool" "reviews" "pool" "imports" "imports") "approval" (dict "decisions" "approval") }}
{{- range $name, $role := include "descgen.roles" . | fromJson }}
{{- with $role.autoscaling }}
{{- if .enabled }}
{{- $target := printf "%s-%s" (include "descgen.name" $) $name }}
{{- $most := hasKey $reads $name | ternary (min .maxReplicas $.Values.kafka.partitions) .maxReplicas }}
{{- $kafka := include "descgen.kafka" (list $ $name) | fromJson }}
{{- $credentials := and (hasKey $reads $name) (or $kafka.sasl $kafka.ca $kafka.client) }}
---
{{- if and $keda (has $name (list "pool" "writer" "approval")) }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "descgen.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ $target }}}
  minReplicaCount: {{ min .minReplicas $most }}
  maxReplicaCount: {{ $most }}
  triggers:
    {{- range $topic, $group := get $reads $name | default dict }}
    - type: kafka
      metadata:
        bootstrapServers: {{ nospace $.Values.kafka.bootstrapServers | quote }}
        topic: "{{ $prefix }}{{ $topic }}"
        consumerGroup: "{{ $prefix }}{{ $group }}"
        lagThreshold: "{{ int $role.autoscaling.backlog }}"
        offsetResetPolicy: earliest # so the whole topic is lag for a group with no offset yet
        version: "2.1.0" # the oldest protocol that Kafka 4 speaks
        tls: {{ $kafka.tls | ternary "enable" "disable" }}
        {{- if $kafka.sasl }}
        sasl: {{ get (dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") $.Values.kafka.sasl.mechanism }}
        {{- end }}
      {{- if $credentials }}
      authenticationRef: {name: {{ $target }}}
      {{- end }}
    {{- else }}
    - type: metrics-api
      metadata:
        url: http://{{ include "descgen.name" $ }}-backlog.{{ $.Release.Namespace }}.svc/backlog
        valueLocation: jobs_due
        targetValue: "{{ int .backlog }}"
    {{- end }}
{{- if $credentials }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {{- include "descgen.metadata" (list $ $name) | nindent 2 }}
spec:
  secretTargetRef:
    {{- with $kafka.sasl }}
    - {parameter: username, name: {{ quote . }}, key: username}
    - {parameter: password, name: {{ quote . }}, key: password}
    {{- end }}
    {{- with $kafka.ca }}
    - {parameter: ca, name: {{ quote . }}, key: ca.crt}
    {{- end }}
    {{- with $kafka.client }}
    - {parameter: cert, name: {{ quote . }}, key: tls.crt}
    - {parameter: key, name: {{ quote . }}, key: tls.key}
    {{- end }}
{{- end }}
{{- else }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "descgen.metadata" (list $ $name) | nindent 2 }}
  # Helm makes a ScaledObject before it deletes the HPA that it replaces, which KEDA would refuse.
  annotations: {validations.keda.sh/hpa-ownership: "false"}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $target }}}
  minReplicas: {{ min .minReplicas $most }}
  maxReplicas: {{ $most }}
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: {{ .cpuPercent }}}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
