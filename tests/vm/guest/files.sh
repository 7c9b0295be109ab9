# shellcheck shell=bash
# /etc/timerd/schedules.d, and moving a crontab from Debian's cron.

readonly DROPS=/etc/timerd/schedules.d

# Root has other problems by now, which other checks have made.
check_says() {
    [[ $(timerctl check || true) == *"$1"* ]]
}

no_file_is_at_fault() {
    ! check_says 'not applied'
}

a_dropped_file_is_applied_and_a_removed_one_is_pruned() {
    add_user gina
    echo '{user: gina, timers: {dropped: {every: 1d, shell: id -un}}}' >$DROPS/gina.yaml
    eventually as gina timerctl get dropped
    eventually has_runner gina
    [[ $(as gina timerctl run dropped) == gina ]]
    rm $DROPS/gina.yaml
    eventually exits 3 as gina timerctl get dropped
}

a_file_at_fault_keeps_its_timers_and_fails_roots_check() {
    echo 'timers: {drop/a: {every: 1d}}' >$DROPS/a.yaml
    eventually timerctl get drop/a

    exec 7>$DROPS/a.yaml
    echo 'timers: {}' >&7
    echo 'timers: {drop/b: {every: 1d}}' >$DROPS/b.yml
    eventually check_says 'a.yaml is still open for writing'
    timerctl get drop/b
    timerctl get drop/a

    chown alice $DROPS/a.yaml
    exec 7>&-
    eventually check_says "must be root's"
    timerctl get drop/a

    chown root $DROPS/a.yaml
    eventually exits 3 timerctl get drop/a
    eventually no_file_is_at_fault
}

a_file_is_changed_while_nothing_watches() {
    systemctl stop timerd-schedules.service
    rm $DROPS/b.yml
    echo 'timers: {drop/c: {every: 1d}}' >$DROPS/c.yaml
    sync
}

the_folder_is_applied_at_boot() {
    eventually timerctl get drop/c
    eventually exits 3 timerctl get drop/b
    rm $DROPS/c.yaml
    eventually exits 3 timerctl get drop/c
}

has_run_under() {
    grep -q " $1" /home/hal/minutes
}

# Each run notes its minute, and who started it.
adopt_moves_a_job_from_cron_and_no_minute_is_doubled_or_lost() {
    trap 'rm -f /usr/local/bin/crontab' EXIT
    systemctl start cron.service
    add_user hal
    # shellcheck disable=SC2016  # for cron's shell
    echo '* * * * * echo $(($(date +\%s) / 60)) ${TIMERD_NAME:-cron} >>minutes' | crontab -u hal -
    eventually has_run_under 'cron$'

    # Under su, no runner can be enabled.
    exits 1 as hal timerctl adopt
    crontab -u hal -l | grep '^\* '

    # It is killed just after the real crontab has installed the new text.
    # shellcheck disable=SC2016  # for the stand-in's shell
    printf '%s\n' '#!/bin/sh' '/usr/bin/crontab "$@" || exit' '[ "$1" = -l ] || kill -KILL $PPID' \
        >/usr/local/bin/crontab
    chmod +x /usr/local/bin/crontab
    exits 137 log_in hal sh -c 'timerctl adopt; exit'
    rm /usr/local/bin/crontab
    hash -r
    [[ $(as hal timerctl check || true) == *'timerctl adopt'* ]]

    log_in hal timerctl adopt
    as hal timerctl check
    systemctl is-enabled timerd-runner@hal.service
    crontab -u hal -l | grep '^#timerd '
    eventually has_run_under crontab/
    # Cron starts its jobs a second or so after timerd does.
    sleep 10
    cat /home/hal/minutes >&2
    # A minute that fell between the two runs of adopt is on record as a skip.
    local skipped
    skipped=$(as hal timerctl runs 'crontab/*' --json --skips | jq -s 'map(select(.reason == "paused").count) | add // 0')
    awk -v skipped="$skipped" 'seen[$1]++ { twice = 1 } NR == 1 { first = $1 } { last = $1 }
        END { exit twice || last - first + 1 > NR + skipped }' /home/hal/minutes
    as hal timerctl cancel 'crontab/*'
}
