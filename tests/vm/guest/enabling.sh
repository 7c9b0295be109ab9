# shellcheck shell=bash
# Who gets a runner with no set-up, and who does not.

has_runner() {
    expect_all '.[0].queues | any(.name == "run" and .workers == 1)' \
        as "$1" timerctl call queue.list --json
}

has_no_runner() {
    exits 1 systemctl --quiet is-enabled "timerd-runner@$1.service"
    exits 3 systemctl --quiet is-active "timerd-runner@$1.service"
}

# is_refused USER REASON COMMAND...: COMMAND sets a command, warns, and says what root can type.
is_refused() {
    local said
    said=$("${@:3}" 2>&1)
    echo "$said" >&2
    [[ $said == *"$2"* && $said == *"systemctl enable --now timerd-runner@$1.service"* ]]
    has_no_runner "$1"
}

in_service() {
    systemd-run --quiet --wait --pipe --collect "$@"
}

services_and_sandboxes_get_no_runner() {
    local set=(timerctl set refused 1d -- true)
    is_refused bob 'not part of your own login' in_service --uid bob "${set[@]}"
    is_refused bob 'not part of your own login' log_in bob systemd-run --user --quiet --wait --pipe "${set[@]}"
    is_refused bob 'in a sandbox' log_in bob setpriv --no-new-privs "${set[@]}"
    is_refused bob 'in a sandbox' log_in bob unshare --user --map-current-user "${set[@]}"
    is_refused www-data 'not a login account' in_service --uid www-data "${set[@]}"
    in_service -p DynamicUser=yes -p User=passing "${set[@]}" 2>said
    grep 'useradd --system NAME; systemctl enable' said
    has_no_runner passing
    is_refused www-data 'not a login account' timerctl apply - \
        <<<'{user: www-data, timers: {refused: {every: 1d, shell: id}}}'
}

cron_allow_and_cron_deny_are_honoured() {
    trap 'rm -f /etc/cron.allow /etc/cron.deny' EXIT
    echo bob >/etc/cron.deny
    is_refused bob 'cron.deny lists the account' log_in bob timerctl set refused 1d -- true
    is_refused bob 'cron.deny lists the account' timerctl apply - \
        <<<'{user: bob, timers: {refused: {every: 1d, shell: id}}}'
    echo alice >/etc/cron.allow
    is_refused bob 'cron.allow does not list the account' log_in bob timerctl set refused 1d -- true
}

the_administrator_can_turn_enabling_off() {
    trap 'systemctl enable --now timerd-enabler.socket' EXIT
    systemctl disable --now timerd-enabler.socket
    dpkg --install timerd_*.deb
    is_refused bob 'turned off' log_in bob timerctl set refused 1d -- true
    is_refused root 'turned off' timerctl set refused 1d -- true
    timerctl cancel refused
}

a_users_first_command_runs_after_logout() {
    log_in bob timerctl set first --every 1d --shell 'id -un >>first' 2>said
    grep 'enabled timerd-runner@bob.service' said
    systemctl is-enabled timerd-runner@bob.service
    eventually is_logged_out bob
    as bob timerctl run first
    [[ $(</home/bob/first) == bob ]]

    log_in bob timerctl set second 1d -- true 2>said
    test ! -s said
}

roots_first_command_runs() {
    timerctl set first 0s --shell 'id -un'
    eventually expect_timer first '.last_run.result.output == "root\n"'
    systemctl is-enabled timerd-runner@root.service
    # Other checks count root's connections. The next boot starts it again.
    systemctl stop timerd-runner@root.service
}

a_desktops_terminal_gets_a_runner() {
    add_user frank
    log_in frank systemd-run --user --quiet --scope timerctl set first 1d -- true
    systemctl is-enabled timerd-runner@frank.service
    systemctl disable --now timerd-runner@frank.service
}

a_file_that_root_applies_enables_its_users_runner() {
    add_user erin
    timerctl apply - <<<'{user: erin, timers: {who: {every: 1d, shell: id -un}}}'
    [[ $(as erin timerctl run who) == erin ]]
}

enabled_runners_are_back_after_a_reboot() {
    eventually has_runner bob
    as bob timerctl run first
    systemctl is-active timerd-runner@root.service
}

a_users_own_daemon_gets_a_runner_that_logging_out_stops_cleanly() {
    add_user dave
    log_in dave sh -c 'systemctl --user enable --now timerd.socket &&
        timerctl set long 0s --shell "touch begun; sleep 1000" &&
        until [ -e begun ]; do sleep 1; done' 2>said
    grep 'enabled timerd-runner.service' said
    grep 'loginctl enable-linger' said
    has_no_runner dave
    eventually is_logged_out dave
    expect_all '.[0].last_run.result.signal == 15' log_in dave timerctl --user get long --json
}

a_new_owner_of_a_uid_gets_nothing_of_the_old_ones() {
    local uid
    add_user leaver
    uid=$(id -u leaver)
    timerctl apply - <<<'{user: leaver, timers: {secret: {every: 1s, chdir: /, shell: id -un}}}'
    eventually expect_all '.[0].last_run.ok' as leaver timerctl get secret --json
    userdel --force leaver
    eventually journalctl --quiet --grep 'leaver has been deleted' TIMERD_NAME=secret
    add_user comer --uid "$uid"
    exits 1 as comer timerctl get secret
    sleep 5
    exits 1 grep -x comer < <(journalctl --quiet --output cat TIMERD_NAME=secret)
    systemctl disable --now timerd-runner@leaver.service
    timerctl --namespace user:comer release --discard
    exits 3 as comer timerctl get secret
}
