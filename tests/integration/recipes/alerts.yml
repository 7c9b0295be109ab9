# For `promtool test rules`. In each case all is well for the first hour, and not in the second.
rule_files: [../../../docs/examples/timerd-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'timerd_up{namespace="n"}', values: 1+0x60 0+0x60}
    alert_rule_test:
      - {alertname: TimerdDown, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdDown
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n"}
            exp_annotations:
              summary: timerd does not answer, or its metrics are not being collected
  - interval: 1m
    input_series:
      - {series: 'timerd_uptime_seconds{namespace="n"}', values: 0+60x60 4000+0x60}
    alert_rule_test:
      - {alertname: TimerdMetricsStale, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdMetricsStale
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n"}
            exp_annotations:
              summary: The metrics of n are no longer being written
  - interval: 1m
    input_series:
      - {series: 'timerd_store_ok{namespace="n"}', values: 1+0x60 0+0x60}
    alert_rule_test:
      - {alertname: TimerdStoreFailing, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdStoreFailing
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n"}
            exp_annotations:
              summary: timerd cannot save the timers of n
  - interval: 1m
    input_series:
      - {series: 'timerd_timer_failures{namespace="n",name="a"}', values: 0+0x60 1+0x60}
    alert_rule_test:
      - {alertname: TimerdTimerFailing, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdTimerFailing
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", name: a}
            exp_annotations:
              summary: The last run of a failed
  - interval: 1m
    input_series:
      - {series: 'timerd_timer_overdue{namespace="n",name="a"}', values: 0+0x60 1+0x60}
    alert_rule_test:
      - {alertname: TimerdTimerOverdue, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdTimerOverdue
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", name: a}
            exp_annotations:
              summary: a is overdue
  - interval: 1m
    input_series:
      - {series: 'timerd_timers_overdue{namespace="n"}', values: 0+0x60 1+0x60}
    alert_rule_test:
      - {alertname: TimerdOtherTimersOverdue, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdOtherTimersOverdue
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n"}
            exp_annotations:
              summary: Timers of n are overdue; see timerctl list --overdue
  - interval: 1m
    input_series:
      - {series: 'timerd_timer_not_started{namespace="n",name="a"}', values: 0+0x60 1+0x60}
    alert_rule_test:
      - {alertname: TimerdTimerNotStarted, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdTimerNotStarted
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", name: a}
            exp_annotations:
              summary: a was skipped, since no worker began it in time
  - interval: 1m
    input_series:
      - {series: 'timerd_queue_waiting{namespace="n",queue="a"}', values: 3+0x60 3+0x60}
      - {series: 'timerd_queue_workers{namespace="n",queue="a"}', values: 0+0x60 0+0x60}
      - {series: 'timerd_queue_paused{namespace="n",queue="a"}', values: 1+0x60 0+0x60}
    alert_rule_test:
      - {alertname: TimerdQueueUnserved, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdQueueUnserved
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", queue: a}
            exp_annotations:
              summary: The queue a has jobs and no worker
  - interval: 1m
    input_series:
      - {series: 'timerd_fleet_members{namespace="n"}', values: 2+0x60 2+0x60}
      - {series: 'timerd_fleet_members_ready{namespace="n"}', values: 2+0x60 1+0x60}
    alert_rule_test:
      - {alertname: TimerdMemberNotReady, eval_time: 59m, exp_alerts: []}
      - alertname: TimerdMemberNotReady
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n"}
            exp_annotations:
              summary: A host of n could not take over; see timerctl status
