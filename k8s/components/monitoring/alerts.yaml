# The only copy of the rules. Below `spec:` it is a plain Prometheus rule file, which compose.yaml cuts out,
# so `spec` stays the last key. Tests: src/test/resources/alerts-test.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: confirmgate
spec:
  groups:
    - name: confirmgate
      # Each rate window is shorter than its `for`, so one burst of failures fires nothing.
      rules:
        - alert: ConfirmgateUnroutableMessages
          expr: sum by (namespace, broker, exchange) (rate(confirmgate_messages_total{outcome="unroutable"}[2m])) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "No queue matches some messages to {{ $labels.exchange }} (422)."
            runbook: docs/runbook.md#confirmgateunroutablemessages
        - alert: ConfirmgateNackedMessages
          expr: sum by (namespace, broker, exchange) (rate(confirmgate_messages_total{outcome="nacked"}[2m])) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "A queue behind {{ $labels.exchange }} keeps refusing messages (502)."
            runbook: docs/runbook.md#confirmgatenackedmessages
        - alert: ConfirmgateUnknownOutcomes
          expr: sum by (namespace, broker, exchange) (rate(confirmgate_messages_total{outcome="unknown"}[2m])) > 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: "Messages to {{ $labels.exchange }} get no confirm in time (504)."
            runbook: docs/runbook.md#confirmgateunknownoutcomes
        - alert: ConfirmgateMessagesNotSent
          expr: sum by (namespace, broker, reason) (rate(confirmgate_messages_total{outcome="not-sent"}[2m])) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "Messages are being turned away as {{ $labels.reason }} (503)."
            runbook: docs/runbook.md#confirmgatemessagesnotsent
        - alert: ConfirmgateDown
          expr: sum by (namespace) (up{job="confirmgate"}) == 0 or absent(up{job="confirmgate"})
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: "Prometheus reaches no replica of the gateway."
            runbook: docs/runbook.md#confirmgatedown
        - alert: ConfirmgateBrokerLost
          expr: confirmgate_broker_connected == 0
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.instance }} has no connection to the broker {{ $labels.broker }}."
            runbook: docs/runbook.md#confirmgatebrokerlost
        - alert: ConfirmgateBrokerBlocked
          expr: confirmgate_broker_blocked == 1
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: "A memory or disk alarm on the broker {{ $labels.broker }} blocks {{ $labels.instance }}."
            runbook: docs/runbook.md#confirmgatebrokerblocked
        - alert: ConfirmgateQueueFilling
          expr: >-
            confirmgate_pending_messages / confirmgate_queue_max_messages > 0.5
            or confirmgate_pending_bytes / confirmgate_queue_max_bytes > 0.5
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: "The queue of {{ $labels.instance }} is more than half full."
            runbook: docs/runbook.md#confirmgatequeuefilling
        - alert: ConfirmgateTopologyMissing
          expr: max by (namespace, broker, kind) (confirmgate_topology_missing) > 0
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: "The broker lacks at least one {{ $labels.kind }} of the topology file."
            runbook: docs/runbook.md#confirmgatetopologymissing
        - alert: ConfirmgateTopologyUnchecked
          expr: time() - confirmgate_topology_last_success_timestamp_seconds > 120
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.instance }} cannot check the topology."
            runbook: docs/runbook.md#confirmgatetopologyunchecked
        - alert: ConfirmgateAlternateQueueGrowing
          expr: max by (namespace, broker, exchange, queue) (delta(confirmgate_alternate_queue_messages[2m])) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "Messages that matched no binding are piling up in {{ $labels.queue }}."
            runbook: docs/runbook.md#confirmgatealternatequeuegrowing
        - alert: ConfirmgateRedisDown
          expr: confirmgate_redis_up == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.instance }} cannot write to Redis, so retries may be published twice."
            runbook: docs/runbook.md#confirmgateredisdown
        - alert: ConfirmgateClientRateLimited
          expr: sum by (namespace, client) (rate(confirmgate_messages_total{outcome="rate-limited"}[2m])) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: "The client {{ $labels.client }} keeps going over its rate (429)."
            runbook: docs/runbook.md#confirmgateclientratelimited
        - alert: ConfirmgateSettingsInvalid
          expr: confirmgate_settings_valid == 0
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.instance }} has refused a change to its settings, and would not start with them."
            runbook: docs/runbook.md#confirmgatesettingsinvalid
