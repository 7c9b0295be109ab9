# shellcheck shell=bash
# The package and its units.

installing_enables_the_socket() {
    groupadd team
    add_user alice --groups team
    add_user bob --groups team
    add_user carol

    dpkg --install timerd_*.deb libtimerd1_*.deb
    systemctl is-enabled timerd.socket
    systemctl is-active timerd.socket
    systemctl is-active timerd-schedules.service
    exits 1 systemctl --global is-enabled timerd.socket
}

two_users_activate_the_daemon_and_stay_apart() {
    eventually systemctl is-active timerd.service
    systemctl stop timerd.service
    as alice timerctl set tea 1s --wait
    systemctl is-active timerd.service

    as alice timerctl set note 1d --payload hers
    as bob timerctl set note 1d --payload his
    expect_all 'map(.payload) == ["hers"]' as alice timerctl list --json
    expect_all 'map(.payload) == ["his"]' as bob timerctl list --json
    expect_all 'length == 0' as bob timerctl log --json
    exits 1 as bob timerctl --namespace user:alice list
    expect_all 'map(.payload) == ["hers"]' timerctl --namespace user:alice list --json

    as alice timerctl --namespace group:team set meeting 1d
    as bob timerctl --namespace group:team get meeting
    exits 1 as carol timerctl --namespace group:team get meeting
}

the_daemon_is_sandboxed() {
    local process
    process=/proc/$(daemon_pid)
    grep -P '^Uid:\t[1-9]' "$process/status"
    grep -P '^CapBnd:\t0+800000000$' "$process/status" # CAP_WAKE_ALARM alone
    grep -P '^Seccomp:\t2$' "$process/status"
    [[ $(readlink "$process/ns/net") != "$(readlink /proc/1/ns/net)" ]]
    (($(prlimit --pid "$(daemon_pid)" --nofile --output SOFT --noheadings) >= 16 * 4096))
    test -s /var/lib/timerd/timerd.db
    exits 1 as alice test -r /var/lib/timerd/timerd.db
    systemd-analyze security --threshold=10 timerd.service
}

the_journal_gets_priorities() {
    journalctl --sync
    expect_all 'length > 0 and all(.PRIORITY == "6" and (.MESSAGE | startswith("<") | not))' \
        journalctl --identifier timerd --output json

    # Unmarked lines count as priority 6 too, so it takes an error to show a difference.
    exits 1 systemd-run --wait --unit second timerd --socket /run/second --state-dir /var/lib/timerd
    journalctl --sync
    expect_all 'any(.PRIORITY == "3")' journalctl --identifier timerd --output json
}

the_system_runner_runs_a_command_as_its_user() {
    systemctl enable --now timerd-runner@alice.service
    as alice timerctl set who 1s -- sh -c 'id -un >who'
    eventually expect_all '.[0].last_run.ok' as alice timerctl get who --json
    [[ $(</home/alice/who) == alice ]]
}

the_user_units_work() {
    loginctl enable-linger carol
    eventually as carol systemctl --user enable --now timerd.socket
    as carol timerctl set tea 1s --wait
    as carol timerctl set who 1s -- sh -c 'id -un >who'
    eventually expect_all '.[0].last_run.ok' as carol timerctl get who --json
    [[ $(</home/carol/who) == carol ]]

    as carol systemctl --user restart timerd.service
    as carol timerctl --user get who
    exits 3 as carol timerctl --system get who
    test -s /home/carol/.local/state/timerd/timerd.db
}

# waits_through COMMAND...: a client that waits before COMMAND replaces the daemon gets its firing
# afterwards, from the same timer.
waits_through() {
    local old id waiter
    timerctl set awaited 1d
    id=$(timer_field awaited id)
    old=$(daemon_pid)
    timerctl wait awaited --timeout 5m &
    waiter=$!
    eventually expect_all '.[0].connections == 2' timerctl call daemon.stats --json

    "$@"
    eventually daemon_is_no_longer "$old"
    kill -0 "$waiter"
    timerctl trigger awaited --id "$id"
    wait "$waiter"
}

a_client_and_a_command_ride_through_a_restart() {
    start_long_command alice
    waits_through systemctl restart timerd.service
    finish_long_command alice
}

a_client_and_the_timers_ride_through_a_reinstall() {
    local socket before
    socket=$(systemctl show --property InvocationID timerd.socket)
    before=$(as bob timerctl get note --json)
    waits_through dpkg --install timerd_*.deb

    expect_all ".[0] | .id == $before.id and .payload == \"his\" and (.due - $before.due | fabs) < 1" \
        as bob timerctl get note --json
    [[ $(systemctl show --property InvocationID timerd.socket) == "$socket" ]]
    systemctl is-active timerd-runner@alice.service
}

the_watchdog_replaces_a_stopped_daemon() {
    waits_through kill -STOP "$(daemon_pid)"
    eventually journalctl --unit timerd.service --grep 'Watchdog timeout'
}

a_change_of_zone_is_seen_from_the_sandbox() {
    timerctl set noon --cron '0 12 * * *'
    expect_timer noon ".due % $DAY == 12 * $HOUR"
    timedatectl set-timezone Asia/Tokyo
    eventually expect_timer noon ".due % $DAY == 3 * $HOUR"
    timedatectl set-timezone UTC
    eventually expect_timer noon ".due % $DAY == 12 * $HOUR"
}
