# shellcheck shell=bash
# Timers that wake the machine, and timers that count from its boot.

# sleep_for_at_most SECONDS: suspends, and sets `slept` to how long that lasted.
sleep_for_at_most() {
    local before=$EPOCHSECONDS successes
    successes=$(</sys/power/suspend_stats/success)
    rtcwake --mode mem --seconds "$1"
    slept=$((EPOCHSECONDS - before))
    echo "slept for $slept s" >&2
    (($(</sys/power/suspend_stats/success) == successes + 1))
}

only_root_and_the_group_may_wake_the_machine() {
    exits 1 as bob timerctl set alarm 1d --wake 2>said
    grep timerd-wake said
    usermod --append --groups timerd-wake bob
    as bob timerctl set alarm 1d --wake
    as bob timerctl cancel alarm
}

a_timer_wakes_the_machine() {
    local slept
    timerctl set alarm 30s --wake
    sleep_for_at_most 120
    ((slept > 15 && slept < 60))
    eventually expect_firings alarm 'length == 1 and .[0].late < 15'
}

other_timers_neither_prevent_nor_end_a_suspend() {
    local slept
    timerctl set busy/alarm 1d --wake
    timerctl set busy/boottime --every 500ms
    timerctl set busy/realtime --cron '* * * * * *'
    sleep_for_at_most 15
    timerctl group delete busy
    ((slept >= 15))
}

# boot_timer_has_fired TIMES: and a restart of the daemon does not fire it again.
boot_timer_has_fired() {
    eventually expect_timer booted ".seq == $1"
    systemctl restart timerd.service
    timerctl set later 3s --wait
    expect_timer booted ".seq == $1"
}

a_boot_timer_ignores_the_boot_in_which_it_is_set() {
    timerctl set booted --boot 2s
    boot_timer_has_fired 0
}

a_boot_timer_fires_once_in_the_next_boot() {
    boot_timer_has_fired 1
}

a_boot_timer_fires_again_though_the_clock_is_behind() {
    boot_timer_has_fired 2
}
