# Prometheus alert rules for the metrics of `timerctl status --prometheus`.
groups:
  - name: timerd
    rules:
      - alert: TimerdDown
        expr: timerd_up == 0 or absent(timerd_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: timerd does not answer, or its metrics are not being collected

      # A file that is no longer rewritten would go on saying that all is well.
      - alert: TimerdMetricsStale
        expr: changes(timerd_uptime_seconds[15m]) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "The metrics of {{ $labels.namespace }} are no longer being written"

      - alert: TimerdStoreFailing
        expr: timerd_store_ok == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "timerd cannot save the timers of {{ $labels.namespace }}"

      - alert: TimerdTimerFailing
        expr: timerd_timer_failures > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The last run of {{ $labels.name }} failed"

      - alert: TimerdTimerOverdue
        expr: timerd_timer_overdue == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} is overdue"

      # Only a timer with a history has metrics of its own.
      - alert: TimerdOtherTimersOverdue
        expr: timerd_timers_overdue > 0 unless on (instance, namespace) timerd_timer_overdue == 1
        labels: {severity: warning}
        annotations:
          summary: "Timers of {{ $labels.namespace }} are overdue; see timerctl list --overdue"

      - alert: TimerdTimerNotStarted
        expr: timerd_timer_not_started == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} was skipped, since no worker began it in time"

      - alert: TimerdQueueUnserved
        expr: timerd_queue_waiting > 0 and timerd_queue_workers == 0 and timerd_queue_paused == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The queue {{ $labels.queue }} has jobs and no worker"

      - alert: TimerdMemberNotReady
        expr: timerd_fleet_members_ready < timerd_fleet_members
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A host of {{ $labels.namespace }} could not take over; see timerctl status"
