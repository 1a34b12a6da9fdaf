apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "descgen.metadata" (list $ "pods") | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
automountServiceAccountToken: false
{{- range $name, $role := include "descgen.roles" . | fromJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "descgen.metadata" (list $ $name) | nindent 2 }}
spec:
  {{- if not $role.autoscaling.enabled }}
  replicas: {{ $role.replicas }}
  {{- end }}
  progressDeadlineSeconds: 3600 # a first start downloads the models
  {{- if has $name (list "pool" "writer") }}
  # Their work can wait, and a cluster may have no room for one more of this size.
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  {{- end }}
  selector:
    matchLabels: {{- include "descgen.selector" (list $ $name) | nindent 6 }}
  template: {{- include "descgen.pod" (list $ $name) | nindent 4 }}
{{- if $.Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "descgen.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "descgen.selector" (list $ $name) | nindent 6 }}
{{- end }}
{{- end }}
