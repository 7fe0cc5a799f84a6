# Prometheus rules for the starter's meters. runbook.md says what to do for each.
groups:
  - name: asyncapi-kafka
    rules:
      - alert: ListenerStopped
        expr: max by (job, operation) (asyncapi_kafka_listener_stopped) > 0
        for: 10m
        labels: { severity: page }
        annotations: { summary: The listener is not running on some instance }
      - alert: ListenerStalled
        expr: max by (job, operation) (asyncapi_kafka_listener_stalled) > 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: Records wait and none is settled }
      - alert: ForwardingFails
        expr: max by (job, operation) (asyncapi_kafka_forward_failing) > 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: Failed records hold up their partition }
      - alert: Outage
        expr: max by (job, operation) (asyncapi_kafka_outage) > 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: The operation waits for something that is unavailable }
      - alert: RecordsUnavailable
        expr: sum by (job, operation) (asyncapi_kafka_unavailable_records) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: Records keep waiting for a dependency }
      - alert: Unhealthy
        expr: max by (job) (asyncapi_kafka_health_problems) > 0
        for: 10m
        labels: { severity: page }
        annotations: { summary: The asyncapi health indicator is DOWN }
      - alert: RetriesOverdue
        expr: max by (job, operation, topic) (asyncapi_kafka_retry_overdue_seconds) > 300
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: A retry is long past its time }
      - alert: RetriesPilingUp
        expr: max by (job, operation, topic) (asyncapi_kafka_retry_waiting) > 10000
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: Many records wait for a retry }
      - alert: KeysBlocked
        expr: sum by (job, operation) (asyncapi_kafka_blocked_keys) > 200 or sum by (job, operation) (asyncapi_kafka_blocked_records) > 50000
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: Many keys or records wait behind a retry }
      - alert: PauseForgotten
        expr: max by (job, operation) (asyncapi_kafka_pause_age_seconds) > 3600
        labels: { severity: page }
        annotations: { summary: An operator paused the operation an hour ago }
      - alert: ThrottleForgotten
        expr: max by (job, operation) (asyncapi_kafka_throttle_age_seconds) > 86400
        labels: { severity: ticket }
        annotations: { summary: An operator throttled the operation a day ago }
      - alert: DeadLettersArriving
        expr: sum by (job, operation) (increase(asyncapi_kafka_dead_lettered_total[10m])) > 100
        labels: { severity: page }
        annotations: { summary: Many records fail every attempt }
      - alert: DeadLettersWaiting
        expr: max by (job, operation) (asyncapi_kafka_dead_letters_oldest_age_seconds) > 3600
        labels: { severity: ticket }
        annotations: { summary: Dead letters have waited for an hour }
      - alert: DeadLettersExpired
        expr: max by (job, operation) (increase(asyncapi_kafka_dead_letters_expired_total[1h])) > 0
        labels: { severity: ticket }
        annotations: { summary: Retention has deleted pending dead letters }
      - alert: DeadLettersUnknown
        # Only NaN differs from itself
        expr: asyncapi_kafka_dead_letters_pending != asyncapi_kafka_dead_letters_pending
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: The DLQ cannot be counted }
      - alert: ReplayFailed
        expr: sum by (job, operation) (increase(asyncapi_kafka_replay_outcomes_total{outcome="failed"}[1h])) > 0
        labels: { severity: ticket }
        annotations: { summary: Replayed records have failed again }
      - alert: ManyDiscarded
        expr: sum by (job, operation) (increase(asyncapi_kafka_discarded_total[1h])) > 1000
        labels: { severity: ticket }
        annotations: { summary: Many dead letters were discarded }
      - alert: TopicsDrifted
        expr: max by (job) (asyncapi_kafka_drift) > 0
        for: 20m
        labels: { severity: ticket }
        annotations: { summary: A topic differs from the document }
