# shellcheck shell=bash
# Upgrades under running commands: alice has the system's daemon, and carol one of her own.

# runs_installed_program USER
runs_installed_program() {
    local show=(show --value --property MainPID) pid
    if [[ $1 == carol ]]; then
        pid=$(as carol systemctl --user "${show[@]}" timerd-runner.service)
    else
        pid=$(systemctl "${show[@]}" "timerd-runner@$1.service")
    fi
    [[ /proc/$pid/exe -ef /usr/bin/timerctl ]]
}

start_long_command() {
    rm -f "/home/$1"/{runs,finish}
    as "$1" timerctl set long 0s -- sh -c 'echo run >>runs; until [ -e finish ]; do sleep 1; done'
    eventually test -s "/home/$1/runs"
}

finish_long_command() {
    touch "/home/$1/finish"
    eventually expect_all '.[0].last_run.ok' as "$1" timerctl get long --json
    [[ $(<"/home/$1/runs") == run ]]
}

a_short_command_runs() {
    as "$1" timerctl set short 0s -- echo short
    eventually expect_all '.[0].last_run.result.output == "short\n"' as "$1" timerctl get short --json
}

the_release_is_installed_and_at_work() {
    add_user alice
    add_user carol
    dpkg --install released-timerd.deb
    systemctl enable --now timerd-runner@alice.service
    loginctl enable-linger carol
    eventually as carol systemctl --user enable --now timerd.socket timerd-runner.service
    as alice timerctl set kept 7d --payload hers
    start_long_command alice
    start_long_command carol
}

an_upgrade_moves_every_daemon_and_runner_and_their_commands_go_on() {
    local user
    dpkg --install timerd_*.deb libtimerd1_*.deb
    expect_all '.[0].payload == "hers"' as alice timerctl get kept --json
    for user in alice carol; do
        eventually runs_installed_program "$user"
        a_short_command_runs "$user"
        finish_long_command "$user"
    done
    [[ /proc/$(as carol systemctl --user show --value --property MainPID timerd.service)/exe -ef \
        /usr/bin/timerd ]]
}

todays_runners_move_at_once_and_their_commands_go_on() {
    local user
    start_long_command alice
    start_long_command carol
    dpkg --install timerd_*.deb
    for user in alice carol; do
        eventually runs_installed_program "$user"
        a_short_command_runs "$user"
        finish_long_command "$user"
    done
}

the_fleets_package_installs() {
    dpkg --install timerd-fleet_*.deb
}
