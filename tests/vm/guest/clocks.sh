# shellcheck shell=bash
# Steps of the wall clock and suspend, against the protocol's table of clocks.

set_duration_timers() {
    timerctl set "$1/boottime" 1h
    timerctl set "$1/monotonic" 1h --clock monotonic
}

expect_duration_timers_unmoved() {
    expect_timer "$1/boottime" ".seq == 0 and .remaining > 55 * $MINUTE and .remaining < $HOUR"
    expect_timer "$1/monotonic" ".seq == 0 and .remaining > 55 * $MINUTE and .remaining < $HOUR"
}

the_clock_is_stepped_forward() {
    set_duration_timers forward
    timerctl set forward/once --at "$(from_now $((30 * MINUTE)))"
    timerctl set forward/skip --at "$(from_now $((30 * MINUTE)))" --missed skip
    timerctl set forward/coalesce --at "$(from_now $((30 * MINUTE)))" --every 1h
    timerctl set forward/all --at "$(from_now $((30 * MINUTE)))" --every 1h --missed all
    timerctl set forward/cron --cron '*/10 * * * *'

    # The waiting client sends nothing, so only the kernel can wake the daemon.
    timerctl wait forward/once --timeout 1d &
    eventually expect_all '.[0].connections == 2' timerctl call daemon.stats --json
    step_clock $((2 * HOUR))
    timeout 10 tail --pid $! -f /dev/null
    wait $!

    expect_firings forward/once "length == 1 and .[0].late >= 90 * $MINUTE"
    expect_firings forward/coalesce 'map(.count) == [2]'
    expect_firings forward/all 'map(.count) == [1, 1]'
    expect_firings forward/cron 'map(.count) | max == 12'
    expect_firings forward/skip 'length == 0'
    exits 3 timerctl get forward/skip
    expect_duration_timers_unmoved forward
    timerctl group delete forward
}

the_machine_is_suspended() {
    local daemon
    daemon=$(daemon_pid)
    set_duration_timers sleep
    timerctl set sleep/pulse --every 5s
    timerctl set sleep/awake 40s --clock monotonic
    timerctl set sleep/date --at "$(from_now 40)"
    timerctl set sleep/egg 40s

    rtcwake --mode mem --seconds 60

    expect_firings sleep/awake 'length == 0'
    expect_firings sleep/egg 'length == 1 and .[0].late > 15'
    expect_firings sleep/date 'length == 1 and .[0].late > 15'
    expect_firings sleep/pulse 'map(.count) | max >= 11'
    expect_timer sleep/monotonic ".remaining - $(timer_field sleep/boottime remaining) > 50"
    timerctl wait sleep/awake --timeout 1m
    # Asleep for longer than the watchdog's period, it was not taken for hung.
    [[ $(daemon_pid) == "$daemon" ]]
    timerctl group delete sleep
}

the_clock_is_stepped_back() {
    # Any earlier, a clock behind the last saved time would count as unset.
    local uptime seq date
    uptime=$(cut -d. -f1 /proc/uptime)
    sleep $((uptime < 605 ? 605 - uptime : 0))

    set_duration_timers back
    timerctl set back/date --at "$(from_now "$HOUR")"
    date=$(timer_field back/date due)
    timerctl set back/pulse --cron '*/2 * * * * *'
    timerctl wait back/pulse --timeout 1m

    # Up to three hours: the schedule waits for the clock, while a new date fires.
    step_clock $((-HOUR))
    seq=$(timer_field back/pulse seq)
    timerctl set back/new --at "$(from_now 15)" --wait --timeout 1m
    expect_timer back/pulse ".seq == $seq and .remaining > 55 * $MINUTE"
    step_clock "$HOUR"
    eventually expect_timer back/pulse ".seq > $seq"
    expect_firings back/pulse 'map(.due) | . == unique'

    # Further: it goes on from the new time.
    step_clock $((-DAY))
    timerctl wait back/pulse --timeout 1m
    expect_firings back/pulse "last | .count == 1 and .due < $EPOCHSECONDS + $MINUTE"
    expect_timer back/date ".due == $date and .remaining > $DAY"
    expect_duration_timers_unmoved back

    timerctl group delete back
    step_clock "$DAY"
}
