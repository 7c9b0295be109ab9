# shellcheck shell=bash
# A power cut with five hours of downtime, then a boot with the clock two days behind.

timers_are_set_before_the_power_cut() {
    timerctl set cut/boottime 7d
    timerctl set cut/monotonic 7d --clock monotonic
    timerctl set cut/realtime --at "$(from_now $((7 * DAY)))"
    timerctl set cut/overdue 1h
    timerctl set cut/hourly --every 1h --clock realtime
    timerctl set cut/memory 7d --lifetime memory
    timerctl set cut/cancelled 7d
    timerctl cancel cut/cancelled
    as alice timerctl set missed 1h -- sh -c 'echo run >>missed'

    timer_field cut/boottime due >boottime.due
    timer_field cut/realtime due >realtime.due
    timer_field cut/overdue due >overdue.due
    sync
}

# Each timer is reported only once the daemon has confirmed it, and the cut comes in the midst.
cut_power_while_writing() {
    local number
    for ((number = 1; number <= 1000; number++)); do
        timerctl set "load/$number" 7d >/dev/null && report confirmed "$number"
        ((number != 20)) || report cut "$EPOCHSECONDS"
    done
}

nothing_confirmed_is_lost() {
    # Nothing has connected as root yet, and the service came up by itself.
    systemctl is-active timerd.service
    ((CONFIRMED >= 20))
    expect_all "[range(1; $CONFIRMED + 1) | \"load/\\(.)\"] - map(.name) == []" \
        timerctl list 'load/*' --json
    exits 3 timerctl get cut/cancelled
    exits 3 timerctl get cut/memory
    expect_all '.[0].store == "ok"' timerctl call daemon.stats --json
}

downtime_counts_as_each_clock_says() {
    expect_timer cut/boottime "(.due - $(<boottime.due) | fabs) < 2"
    expect_timer cut/boottime ".remaining < 7 * $DAY - 5 * $HOUR"
    expect_timer cut/monotonic ".remaining > 7 * $DAY - 20 * $MINUTE and .remaining < 7 * $DAY"
    expect_timer cut/realtime ".due == $(<realtime.due)"
    expect_firings cut/overdue "length == 1 and (.[0].due - $(<overdue.due) | fabs) < 2"
    expect_firings cut/hourly 'map(.count) == [5]'
    eventually expect_all '.[0].last_run.ok' as alice timerctl get missed --json
    [[ $(</home/alice/missed) == run ]]
}

timers_are_set_before_the_shutdown() {
    timerctl set behind/pulse --cron '* * * * * *'
    timerctl set behind/boottime 1d
    echo "$EPOCHSECONDS" >shutdown.time
}

realtime_timers_hold_until_the_clock_is_right() {
    local seq
    ((EPOCHSECONDS < $(<shutdown.time) - DAY))
    seq=$(timer_field behind/pulse seq)
    timerctl set tea 3s --wait
    expect_timer behind/pulse ".seq == $seq"
    expect_firings behind/pulse 'length == 0'
    # Downtime that seems negative counts as none.
    expect_timer behind/boottime ".remaining > $DAY - 20 * $MINUTE and .remaining < $DAY"

    date -s "@$(($(<shutdown.time) + 10 * MINUTE))"
    eventually expect_timer behind/pulse ".seq > $seq"
    expect_timer behind/boottime ".seq == 0 and .remaining > $DAY - $HOUR"
}

removing_keeps_the_store_and_purging_deletes_it() {
    dpkg --remove timerd
    exits 3 systemctl is-active timerd.socket timerd.service timerd-enabler.socket \
        timerd-runner@alice.service
    dpkg --install timerd_*.deb
    timerctl get cut/realtime

    dpkg --purge timerd
    test ! -e /var/lib/private/timerd
}
