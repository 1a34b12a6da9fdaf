{{- /* The pod of a role, of `setup` or of `shell`. Takes a list: the chart's root, and that name. */}}
{{- define "descgen.pod" -}}
{{- $root := first . }}
{{- $name := last . }}
{{- $values := $root.Values }}
{{- $role := get $values.roles $name | default $values.setup }}
{{- $kafka := include "descgen.kafka" . | fromJson }}
{{- $models := has $name (list "pool" "writer") }}
{{- $writer := eq $values.llm.writer "local" | ternary $values.writerResources.local $values.writerResources.other }}
{{- $resources := mergeOverwrite (deepCopy (eq $name "writer" | ternary $writer dict)) ($role.resources | default dict) }}
{{- if and $models (not $values.modelCache.existingClaim) }}
{{- $disk := and (eq $name "writer") (eq $values.llm.writer "local") | ternary "9Gi" "2Gi" }}
{{- $resources = merge $resources (dict "requests" (dict "ephemeral-storage" $disk)) }}
{{- end }}
{{- $connectors := and (has $name (list "web" "publisher" "sources")) ($values.connectors).existingSecret }}
{{- $isRole := hasKey $values.roles $name -}}
metadata:
  labels: {{- include "descgen.selector" . | nindent 4 }}
  {{- with $values.podAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  serviceAccountName: {{ include "descgen.name" $root }}-pods
  automountServiceAccountToken: false
  enableServiceLinks: false # they would be DESCGEN_* variables
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets: [{{ range . }}{name: {{ quote . }}}, {{ end }}]
  {{- end }}
  {{- range $field, $value := pick $role "nodeSelector" "tolerations" "affinity" }}
  {{ $field }}: {{ toJson $value }}
  {{- end }}
  {{- if eq $name "setup" }}
  restartPolicy: Never # so that a failed try keeps its log
  {{- else if $isRole }}
  terminationGracePeriodSeconds: {{ add $role.shutdownSeconds 25 }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "descgen.selector" . | nindent 10 }}
  {{- end }}
  containers:
    - name: {{ $name }}
      image: "{{ $values.image.repository }}:{{ $values.image.tag | default $root.Chart.AppVersion }}"
      imagePullPolicy: {{ $values.image.pullPolicy }}
      command: [{{ eq $name "shell" | ternary "sleep" "descgen" }}]
      {{- if eq $name "setup" }}
      args: [setup]
      {{- else if eq $name "shell" }}
      args: [infinity]
      {{- else if eq $name "web" }}
      args: [web, --port, "{{ $role.port }}", --metrics-port, "{{ $role.metricsPort }}"]
      lifecycle:
        preStop: {sleep: {seconds: 5}} # until the ingress has stopped sending
      {{- else }}
      args: [worker, {{ $name }}, --port, "{{ $role.metricsPort }}"]
      {{- end }}
      {{- if $isRole }}
      ports:
        - {name: metrics, containerPort: {{ $role.metricsPort }}}
        {{- if eq $name "web" }}
        - {name: http, containerPort: {{ $role.port }}}
        {{- end }}
      # /healthz passes while models download and outages last, and fails once a loop stops turning.
      startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 90}
      livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
      readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 5, timeoutSeconds: 5}
      {{- end }}
      resources: {{ toJson $resources }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      env: {{- include "descgen.environment" . | trim | nindent 8 }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if $models }}
        - {name: models, mountPath: /models}
        {{- end }}
        {{- if $connectors }}
        - {name: connectors, mountPath: /shops, readOnly: true}
        {{- end }}
        {{- if $kafka.ca }}
        - {name: kafka-ca, mountPath: /kafka/ca, readOnly: true}
        {{- end }}
        {{- if $kafka.client }}
        - {name: kafka-client, mountPath: /kafka/client, readOnly: true}
        {{- end }}
  volumes:
    - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
    {{- if and $models $values.modelCache.existingClaim }}
    - {name: models, persistentVolumeClaim: {claimName: {{ quote $values.modelCache.existingClaim }}}}
    {{- else if $models }}
    - {name: models, emptyDir: {sizeLimit: {{ quote $values.modelCache.sizeLimit }}}}
    {{- end }}
    {{- with $connectors }}
    - {name: connectors, secret: {secretName: {{ quote . }}, defaultMode: 288}}
    {{- end }}
    {{- with $kafka.ca }}
    - {name: kafka-ca, secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}}
    {{- end }}
    {{- with $kafka.client }}
    - {name: kafka-client, secret: {secretName: {{ quote . }}, defaultMode: 288}}
    {{- end }}
{{- end }}
