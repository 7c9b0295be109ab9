# shellcheck shell=bash
# The package timerd-fleet and its units. A second process stands for another host.

check_fleet() {
    check a_fleet_starts_from_its_units
    check the_fleet_is_sandboxed
    check the_fleets_socket_is_for_root_until_a_group_is_given
    check the_fleets_runner_is_not_root
    check a_command_goes_on_when_the_active_host_is_killed
    check the_fleet_rides_through_a_restart_of_its_database
    check removing_the_fleet_stops_its_units
}

shop() {
    timerctl --fleet shop "$@"
}

fleet_pid() {
    systemctl show --value --property MainPID timerd-fleet@shop.service
}

active_host_is() {
    expect_all ".[0].fleet.active.pid == $1" shop call daemon.info
}

ticks() {
    wc -l </var/lib/timerd-run/ticks
}

ticks_exceed() {
    (($(ticks) > $1))
}

a_fleet_starts_from_its_units() {
    systemctl start postgresql@15-main
    runuser -u postgres -- env --chdir=/ psql -c "CREATE ROLE shop LOGIN PASSWORD 'secret'" \
        -c "CREATE DATABASE shop OWNER shop ENCODING 'UTF8' TEMPLATE template0"
    install -m 600 /dev/stdin /etc/timerd/fleet/shop.conf <<'END'
TIMERD_DATABASE=postgresql://shop:secret@localhost/shop
TIMERD_FLEET_OPTIONS=--takeover-after 30s
END
    systemctl enable --now timerd-fleet@shop.service
    systemctl is-enabled timerd-fleet@shop.socket
    eventually active_host_is "$(fleet_pid)"
    shop set tea 1s --wait
    exits 1 grep secret < <(journalctl --unit timerd-fleet@shop.service)
}

the_fleet_is_sandboxed() {
    local process
    process=/proc/$(fleet_pid)
    grep -P '^Uid:\t[1-9]' "$process/status"
    grep -P '^CapBnd:\t0+$' "$process/status"
    grep -P '^Seccomp:\t2$' "$process/status"
    systemd-analyze security --threshold=16 timerd-fleet@shop.service
}

the_fleets_socket_is_for_root_until_a_group_is_given() {
    groupadd shoppers
    useradd --create-home --groups shoppers dora
    exits 5 as dora timerctl --fleet shop list
    install -D /dev/stdin /etc/systemd/system/timerd-fleet@shop.socket.d/group.conf -m 644 \
        <<<$'[Socket]\nSocketGroup=shoppers'
    systemctl daemon-reload
    systemctl restart timerd-fleet@shop.socket timerd-fleet@shop.service
    eventually as dora timerctl --fleet shop set hers 1d
    shop get hers
}

the_fleets_runner_is_not_root() {
    systemctl enable --now timerd-fleet-runner@shop.service
    shop set tick --every 2s --chdir /var/lib/timerd-run --shell 'id -un >>ticks'
    eventually grep -x timerd-run /var/lib/timerd-run/ticks
}

a_command_goes_on_when_the_active_host_is_killed() {
    systemd-run --unit other-host --service-type notify \
        --property EnvironmentFile=/etc/timerd/fleet/shop.conf \
        timerd-fleet shop --socket /run/other-host.sock --takeover-after 30s
    kill -KILL "$(fleet_pid)"
    eventually active_host_is "$(systemctl show --value --property MainPID other-host)"
    eventually ticks_exceed $(($(ticks) + 1))
    systemctl stop other-host
    eventually active_host_is "$(fleet_pid)"
}

the_fleet_rides_through_a_restart_of_its_database() {
    local pid
    pid=$(fleet_pid)
    systemctl stop postgresql@15-main
    eventually exits 1 shop check
    systemctl start postgresql@15-main
    eventually active_host_is "$pid"
    eventually ticks_exceed $(($(ticks) + 1))
}

removing_the_fleet_stops_its_units() {
    dpkg --purge timerd-fleet
    [[ $(fleet_pid) == 0 ]]
    test ! -e /run/timerd/fleet/shop.sock
    test ! -e /etc/timerd/fleet
    systemctl stop postgresql@15-main
}
