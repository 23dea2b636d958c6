# promtool tests for k8s/components/monitoring/alerts.yaml, run by AlertRulesIT. One sample a minute.
# Each test holds a lasting fault, which must fire after its delay, beside a passing one, which must not.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - series: 'confirmgate_messages_total{outcome="unroutable", reason="none", exchange="orders"}'
        values: 0+10x20
      - series: 'confirmgate_messages_total{outcome="unroutable", reason="none", exchange="one-burst"}'
        values: 0 0 50x18
      - series: 'confirmgate_messages_total{outcome="confirmed", reason="none", exchange="healthy"}'
        values: 0+10x20
    alert_rule_test:
      - {alertname: ConfirmgateUnroutableMessages, eval_time: 4m, exp_alerts: []}
      - alertname: ConfirmgateUnroutableMessages
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, exchange: orders}
            exp_annotations:
              summary: No queue matches some messages to orders (422).
              runbook: docs/runbook.md#confirmgateunroutablemessages

  - interval: 1m
    input_series:
      - series: 'confirmgate_messages_total{outcome="nacked", reason="none", exchange="orders"}'
        values: 0+10x20
      - series: 'confirmgate_messages_total{outcome="nacked", reason="none", exchange="one-burst"}'
        values: 0 0 50x18
      - series: 'confirmgate_messages_total{outcome="confirmed", reason="none", exchange="healthy"}'
        values: 0+10x20
    alert_rule_test:
      - {alertname: ConfirmgateNackedMessages, eval_time: 4m, exp_alerts: []}
      - alertname: ConfirmgateNackedMessages
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, exchange: orders}
            exp_annotations:
              summary: A queue behind orders keeps refusing messages (502).
              runbook: docs/runbook.md#confirmgatenackedmessages

  - interval: 1m
    input_series:
      - series: 'confirmgate_messages_total{outcome="unknown", reason="none", exchange="orders"}'
        values: 0+10x20
      - series: 'confirmgate_messages_total{outcome="unknown", reason="none", exchange="one-burst"}'
        values: 0 0 50x18
      - series: 'confirmgate_messages_total{outcome="confirmed", reason="none", exchange="healthy"}'
        values: 0+10x20
    alert_rule_test:
      - {alertname: ConfirmgateUnknownOutcomes, eval_time: 4m, exp_alerts: []}
      - alertname: ConfirmgateUnknownOutcomes
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, exchange: orders}
            exp_annotations:
              summary: Messages to orders get no confirm in time (504).
              runbook: docs/runbook.md#confirmgateunknownoutcomes

  - interval: 1m
    input_series:
      - series: 'confirmgate_messages_total{outcome="not-sent", reason="overloaded", exchange="orders"}'
        values: 0+10x20
      - series: 'confirmgate_messages_total{outcome="not-sent", reason="shutting-down", exchange="orders"}'
        values: 0 0 50x18
    alert_rule_test:
      - {alertname: ConfirmgateMessagesNotSent, eval_time: 4m, exp_alerts: []}
      - alertname: ConfirmgateMessagesNotSent
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, reason: overloaded}
            exp_annotations:
              summary: Messages are being turned away as overloaded (503).
              runbook: docs/runbook.md#confirmgatemessagesnotsent

  - interval: 1m
    input_series:
      - series: 'up{job="confirmgate", namespace="dead", instance="a"}'
        values: 0x20
      - series: 'up{job="confirmgate", namespace="half", instance="b"}'
        values: 0x20
      - series: 'up{job="confirmgate", namespace="half", instance="c"}'
        values: 1x20
    alert_rule_test:
      - {alertname: ConfirmgateDown, eval_time: 1m, exp_alerts: []}
      - alertname: ConfirmgateDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: dead}
            exp_annotations:
              summary: Prometheus reaches no replica of the gateway.
              runbook: docs/runbook.md#confirmgatedown

  - interval: 1m
    input_series:
      - series: 'confirmgate_broker_connected{broker="eu", instance="a"}'
        values: 0x20
      - series: 'confirmgate_broker_connected{broker="eu", instance="blip"}'
        values: 1 0 1x18
    alert_rule_test:
      - {alertname: ConfirmgateBrokerLost, eval_time: 0m, exp_alerts: []}
      - alertname: ConfirmgateBrokerLost
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, broker: eu, instance: a}
            exp_annotations:
              summary: a has no connection to the broker eu.
              runbook: docs/runbook.md#confirmgatebrokerlost

  - interval: 1m
    input_series:
      - series: 'confirmgate_broker_blocked{broker="eu", instance="a"}'
        values: 1x20
      - series: 'confirmgate_broker_blocked{broker="eu", instance="blip"}'
        values: 0 1 0x18
    alert_rule_test:
      - {alertname: ConfirmgateBrokerBlocked, eval_time: 0m, exp_alerts: []}
      - alertname: ConfirmgateBrokerBlocked
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, broker: eu, instance: a}
            exp_annotations:
              summary: A memory or disk alarm on the broker eu blocks a.
              runbook: docs/runbook.md#confirmgatebrokerblocked

  - interval: 1m
    input_series:
      - series: 'confirmgate_pending_messages{instance="a"}'
        values: 6000x20
      - series: 'confirmgate_pending_messages{instance="blip"}'
        values: 10 6000 10x18
      - series: 'confirmgate_queue_max_messages{instance="a"}'
        values: 10000x20
      - series: 'confirmgate_queue_max_messages{instance="blip"}'
        values: 10000x20
      - series: 'confirmgate_pending_bytes{instance="b"}'
        values: 600x20
      - series: 'confirmgate_queue_max_bytes{instance="b"}'
        values: 1000x20
    alert_rule_test:
      - {alertname: ConfirmgateQueueFilling, eval_time: 1m, exp_alerts: []}
      - alertname: ConfirmgateQueueFilling
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The queue of a is more than half full.
              runbook: docs/runbook.md#confirmgatequeuefilling
          - exp_labels: {severity: warning, instance: b}
            exp_annotations:
              summary: The queue of b is more than half full.
              runbook: docs/runbook.md#confirmgatequeuefilling

  - interval: 1m
    input_series:
      - series: 'confirmgate_topology_missing{kind="binding", instance="a"}'
        values: 1x20
      - series: 'confirmgate_topology_missing{kind="binding", instance="b"}'
        values: 1x20
      - series: 'confirmgate_topology_missing{kind="queue", instance="a"}'
        values: 0 1 0x18
    alert_rule_test:
      - {alertname: ConfirmgateTopologyMissing, eval_time: 0m, exp_alerts: []}
      - alertname: ConfirmgateTopologyMissing
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, kind: binding}
            exp_annotations:
              summary: The broker lacks at least one binding of the topology file.
              runbook: docs/runbook.md#confirmgatetopologymissing

  - interval: 1m
    input_series:
      - series: 'confirmgate_topology_last_success_timestamp_seconds{instance="a"}'
        values: 0x20
      - series: 'confirmgate_topology_last_success_timestamp_seconds{instance="b"}'
        values: 0+60x20
    alert_rule_test:
      - {alertname: ConfirmgateTopologyUnchecked, eval_time: 4m, exp_alerts: []}
      - alertname: ConfirmgateTopologyUnchecked
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a cannot check the topology.
              runbook: docs/runbook.md#confirmgatetopologyunchecked

  - interval: 1m
    input_series:
      - series: 'confirmgate_alternate_queue_messages{exchange="strays", queue="growing"}'
        values: 0+10x20
      - series: 'confirmgate_alternate_queue_messages{exchange="strays", queue="level"}'
        values: 50x20
    alert_rule_test:
      - {alertname: ConfirmgateAlternateQueueGrowing, eval_time: 4m, exp_alerts: []}
      - alertname: ConfirmgateAlternateQueueGrowing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, exchange: strays, queue: growing}
            exp_annotations:
              summary: Messages that matched no binding are piling up in growing.
              runbook: docs/runbook.md#confirmgatealternatequeuegrowing

  - interval: 1m
    input_series:
      - series: 'confirmgate_redis_up{instance="a"}'
        values: 0x20
      - series: 'confirmgate_redis_up{instance="blip"}'
        values: 1 0 1x18
    alert_rule_test:
      - {alertname: ConfirmgateRedisDown, eval_time: 4m, exp_alerts: []}
      - alertname: ConfirmgateRedisDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a cannot write to Redis, so retries may be published twice.
              runbook: docs/runbook.md#confirmgateredisdown

  - interval: 1m
    input_series:
      - series: 'confirmgate_messages_total{outcome="rate-limited", client="replay"}'
        values: 0+10x20
      - series: 'confirmgate_messages_total{outcome="rate-limited", client="one-burst"}'
        values: 0 0 50x18
    alert_rule_test:
      - {alertname: ConfirmgateClientRateLimited, eval_time: 14m, exp_alerts: []}
      - alertname: ConfirmgateClientRateLimited
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, client: replay}
            exp_annotations:
              summary: The client replay keeps going over its rate (429).
              runbook: docs/runbook.md#confirmgateclientratelimited

  - interval: 1m
    input_series:
      - series: 'confirmgate_settings_valid{instance="a"}'
        values: 0x20
      - series: 'confirmgate_settings_valid{instance="half-written"}'
        values: 1 0 1x18
    alert_rule_test:
      - {alertname: ConfirmgateSettingsInvalid, eval_time: 1m, exp_alerts: []}
      - alertname: ConfirmgateSettingsInvalid
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a has refused a change to its settings, and would not start with them.
              runbook: docs/runbook.md#confirmgatesettingsinvalid

  # With every pod gone there is no `up` series at all.
  - interval: 1m
    input_series: []
    alert_rule_test:
      - alertname: ConfirmgateDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: confirmgate}
            exp_annotations:
              summary: Prometheus reaches no replica of the gateway.
              runbook: docs/runbook.md#confirmgatedown
