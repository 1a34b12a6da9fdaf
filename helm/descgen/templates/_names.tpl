{{- define "descgen.name" -}}
{{ (hasPrefix "descgen" .Release.Name | ternary .Release.Name (print "descgen-" .Release.Name)) | replace "." "-" | trunc 45 | trimSuffix "-" }}
{{- end }}

{{- define "descgen.release" -}}
app.kubernetes.io/name: descgen
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- /* These take a list: the chart's root, and a role's name. */}}

{{- define "descgen.selector" -}}
{{ include "descgen.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "descgen.metadata" -}}
{{- $root := first . -}}
name: {{ include "descgen.name" $root }}-{{ last . }}
namespace: {{ quote $root.Release.Namespace }}
labels:
  {{- include "descgen.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- /* How a role reaches Kafka, as JSON: its own Secrets, else the common ones. */}}
{{- define "descgen.kafka" -}}
{{- $values := (first .).Values }}
{{- $role := get $values.roles (last .) | default dict }}
{{- $tls := $values.kafka.tls }}
{{- $sasl := $role.saslSecret | default $values.kafka.sasl.existingSecret }}
{{- $client := $role.clientSecret | default $tls.clientSecret }}
{{- $on := kindIs "bool" $tls.enabled | ternary $tls.enabled (not (empty (or $sasl $client $tls.caSecret))) }}
{{- dict "sasl" $sasl "client" $client "ca" $tls.caSecret "tls" $on | toJson }}
{{- end }}

{{- /* The roles that run, as JSON. Takes the chart's root. */}}
{{- define "descgen.roles" -}}
{{- (.Values.connectors).existingSecret | empty | ternary (omit .Values.roles "publisher" "sources") .Values.roles | toJson }}
{{- end }}
