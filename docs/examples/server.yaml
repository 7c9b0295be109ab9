# A server's jobs, with no wrapper scripts. Put it in /etc/timerd/schedules.d, or run:
#   timerctl apply server.yaml --prune
# The programs' names stand for your own.
group: server

x-holidays: &holidays ["*-01-01", "*-12-24..26", "*-12-31"]

defaults:
  tz: Europe/Berlin
  kill-after: 2h
  on-failure: page-admin "$TIMERD_NAME on $TIMERD_HOST" "$TIMERD_FAILURE"

timers:
  dump:
    description: Dump the shop's database
    cron: "0 2 * * *"
    # A failed dump fails the run, although the compressor succeeds.
    script: |
      dump-database shop | squeeze >shop.new
      mv shop.new shop.dump
    # Only root can read it, and timerd never stores what it holds.
    env-file: database.env
    lock: backup
    max-age: 50h

  copy:
    description: Copy each good dump off the site
    follows: server/dump
    command: [copy-offsite, shop.dump]
    # A file vanished meanwhile.
    ok-exit: 24
    lock: backup

  prune:
    description: Remove old dumps, but never during a dump or a copy
    cron: "0 2 * * sun"
    command: [prune-dumps, --keep, 30]
    lock: backup

  certificates:
    description: Renew certificates, at a time of this machine's own
    cron: "0 0 * * *"
    jitter: 12h
    fixed-jitter: true
    command: [renew-certificates]
    attempts: 3
    backoff: 10m

  index:
    description: Build the search index, without slowing the shop
    cron: "30 4 * * *"
    command: [build-index]
    nice: 19
    io-idle: true
    memory-max: 512M

  report:
    description: Send the report on the month's last working day
    rrule: FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17
    command: [send-report]

  sync:
    description: Copy photos to the outside disk, if it is there
    cron: "0 12 * * mon-fri"
    exclude: *holidays
    only-if: is-mounted /mnt/photos
    command: [sync-photos, /mnt/photos]

  probe:
    description: Alert at the third failure in a row, and when the shop is back
    every: 1m
    command: [probe-site]
    kill-after: 30s
    alert-after: 3
    alert-every: 1h
    on-recovery: page-admin "$TIMERD_NAME on $TIMERD_HOST" "is well again"
