# shellcheck shell=bash disable=SC2016  # a command's own shell expands its variables
# Commands under a runner's unit, which is alice's.

readonly RUNNER=timerd-runner@alice.service

# start_command NAME SCRIPT [FLAG...]: waits until it has begun.
start_command() {
    rm -f "/home/alice/$1.begun"
    as alice timerctl set "$1" 0s "${@:3}" --shell "touch $1.begun; $2"
    eventually test -e "/home/alice/$1.begun"
}

expect_command() {
    expect_all ".[0] | $2" as alice timerctl get "$1" --json
}

# expect_journal NAME PATTERNS: its entries, as "PRIORITY MESSAGE", match these patterns in turn.
expect_journal() {
    expect_all "map(.PRIORITY + \" \" + .MESSAGE) | length == ($2 | length) and
        ([., $2] | transpose | all(.[1] as \$pattern | .[0] | test(\$pattern)))" \
        as alice journalctl --quiet --output json "TIMERD_NAME=$1"
}

runner_property() {
    systemctl show --value --property "$1" "$RUNNER"
}

the_journal_has_whole_lines_under_their_timers() {
    start_command slow 'printf AAA; until [ -e quick.ended ]; do sleep 1; done; echo aaa'
    start_command quick 'echo BBB; echo "<0>x" >&2; touch quick.ended; exit 3'
    eventually expect_journal slow '["^6 slow: .*started", "^6 AAAaaa$", "^6 slow: .*succeeded"]'
    eventually expect_journal quick '["^6 .*started", "^6 BBB$", "^6 <0>x$", "^3 .*exit 3"]'
}

one_runs_output_is_read_back_from_the_journal() {
    as alice timerctl set counting --every 1d --script 'seq $((TIMERD_SEQ * 2000))'
    as alice timerctl run counting >/dev/null
    as alice timerctl run counting >/dev/null
    eventually expect_all 'map(.TIMERD_LINES) == ["2000", "4000"]' \
        journalctl --quiet --output json TIMERD_NAME=counting TIMERD_ENTRY=end
    as alice timerctl output counting --seq 1 | cmp - <(seq 2000)
    as alice timerctl output counting | cmp - <(seq 4000)
}

a_run_is_held_to_its_memory_and_the_runner_still_reloads_and_restarts() {
    local verb
    as alice timerctl set greedy --every 1d --memory-max 32M --shell 'head -c 200M /dev/zero | tail; true'
    as alice timerctl set modest --every 1d --memory-max 32M --shell 'head -c 1M /dev/zero | tail | wc -c'
    for verb in is-active reload restart; do
        systemctl "$verb" "$RUNNER"
        eventually as alice timerctl run modest
        exits 137 as alice timerctl run greedy
        expect_command greedy '.last_run.result.reason == "out_of_memory"'
    done
}

an_env_file_is_read_as_systemd_reads_it() {
    cat >/home/alice/vars <<'END'
# a comment
; another
V1=plain
  V2 = two words\ \x  
V3='single \n "quoted"
over two lines'
V4="double \" \$ \\ \` \n joined\
here"
V5='a' "b" c 'd'
V6=a#b # c $V1 "e"
V7=
V8=first
V8=last\
 line
END
    local show=(printenv V{1..8})
    as alice timerctl set vars --every 1d --env-file vars -- "${show[@]}"
    diff <(as alice timerctl run vars) <(in_service -p EnvironmentFile=/home/alice/vars "${show[@]}") >&2
    as alice timerctl run vars | grep -x 'last line'
}

an_expired_accounts_commands_stop() {
    trap 'chage --expiredate -1 alice' EXIT
    as alice timerctl set lapsed --every 1d -- true
    chage --expiredate 0 alice
    exits 126 as alice timerctl run lapsed
    expect_command lapsed '.last_run.result.output | test("alice has expired")'
    chage --expiredate 2999-01-01 alice
    as alice timerctl run lapsed
}

# The account is in no file of /etc/passwd's kind, so only NSS and PAM know of it.
a_directorys_expired_account_runs_nothing() {
    local record='userName: "ivy", uid: 5005, gid: 100, homeDirectory: "/", shell: "/bin/sh"'
    local run=(timerctl --namespace user:ivy run lapsed)
    trap 'systemctl disable --now timerd-runner@ivy.service' EXIT
    mkdir -p /etc/userdb
    jq -n "{$record}" >/etc/userdb/ivy.user
    ln -s ivy.user /etc/userdb/5005.user
    timerctl apply - <<<'{user: ivy, timers: {lapsed: {every: 1d, chdir: /, shell: id -un}}}'
    [[ $("${run[@]}") == ivy ]]
    jq -n "{$record, locked: true}" >/etc/userdb/ivy.user
    exits 126 "${run[@]}" >said
    grep 'ivy has expired' said
}

runs_a_deleted_library() {
    grep -q 'libjansson.*(deleted)' "/proc/$(runner_property MainPID)/maps"
}

a_librarys_upgrade_reloads_the_runner_and_needrestart_leaves_it_alone() {
    local library pid
    start_command lasting 'until [ -e lasted ]; do sleep 1; done'
    pid=$(runner_property MainPID)
    library=$(realpath /usr/lib/*/libjansson.so.4)
    cp "$library" /tmp/library && install -m 644 /tmp/library "$library"
    runs_a_deleted_library
    needrestart -r a -l -m a 2>&1 | tee said >&2
    sed -n '/being deferred/,$p' said | grep "$RUNNER"
    dpkg-trigger --by-package libjansson4 --no-await ldconfig
    dpkg --triggers-only --pending
    eventually exits 1 runs_a_deleted_library
    [[ $(runner_property MainPID) == "$pid" ]]
    touch /home/alice/lasted
    eventually expect_command lasting .last_run.ok
}

logs_again() {
    as alice timerctl run ebb && journalctl --quiet --grep heard TIMERD_NAME=ebb
}

commands_go_on_while_the_journal_is_stuck() {
    trap 'systemctl kill --signal CONT systemd-journald.service' EXIT
    systemctl kill --signal STOP systemd-journald.service
    # Long lines, since the guest's journal takes only a few hundred a second.
    start_command flood 'seq -f %04000g 3000'
    eventually expect_command flood '.last_run.ok and .last_run.result.unlogged > 0'

    systemctl kill --signal CONT systemd-journald.service
    as alice timerctl set ebb --every 1d -- echo heard
    eventually logs_again
}

# No signal from the runner can reach a process that has become root, as under sudo.
a_kill_ends_a_process_that_has_become_another_user() {
    local pid
    trap 'rm -f /usr/local/bin/become' EXIT
    install -m 4750 -g alice /usr/bin/setpriv /usr/local/bin/become
    start_command stubborn \
        'setsid become --reuid 0 sh -c "echo \$\$ >/run/stubborn; exec sleep 1000" & wait'
    eventually test -s /run/stubborn
    pid=$(</run/stubborn)
    grep -P '^Uid:\t0\t0\t0' "/proc/$pid/status"
    grep "/$RUNNER/run-" "/proc/$pid/cgroup"

    as alice timerctl kill stubborn
    test ! -e "/proc/$pid"
    expect_command stubborn '.last_run.failure == "aborted"'
}

a_run_that_exits_may_leave_a_process_but_no_cgroup() {
    start_command leaver '(until [ -e leave ]; do sleep 1; done; touch left) &'
    eventually expect_command leaver .last_run.ok
    exits 1 compgen -G "/sys/fs/cgroup/system.slice/*/$RUNNER/run-*"
    touch /home/alice/leave
    eventually test -e /home/alice/left
}

stopping_the_unit_gives_a_grace_and_records_the_outcome() {
    local asked
    trap 'systemctl start "$RUNNER"' EXIT
    start_command endless 'trap "echo tidied; exit 7" TERM; sleep 1000 & wait'
    asked=$EPOCHSECONDS
    systemctl stop "$RUNNER"
    [[ $(runner_property Result) == success ]]
    expect_command endless ".last_run.ended >= $asked + 5"
    expect_command endless '.last_run.result == {exit: 7, reason: "runner_stopped", output: "tidied\n"}'
}

a_killed_runner_comes_back_and_raises_the_alert() {
    start_command lost 'sleep 1000' --on-failure 'echo "$TIMERD_NAME: $TIMERD_FAILURE" >lost'
    systemctl kill --kill-who=main --signal KILL "$RUNNER"
    eventually grep -x 'lost: worker lost' /home/alice/lost
}

a_command_reaches_the_desktop_bus_of_a_later_login() {
    eventually is_logged_out alice
    as alice timerctl set desktop 1d -- \
        dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetId
    exits 1 as alice timerctl run desktop
    log_in alice timerctl run desktop
}

commands_are_running_at_the_power_cut() {
    start_command cut 'echo $TIMERD_ATTEMPT >>cut; sleep 1000'
    start_command watched 'sleep 1000' --on-failure 'echo "$TIMERD_FAILURE" >watched'
    eventually test -s /home/alice/cut
}

a_command_that_lost_power_has_failed_and_raises_its_alert() {
    eventually grep -x 'worker lost' /home/alice/watched
    eventually expect_command cut '.state == "failed"'
    [[ $(</home/alice/cut) == 1 ]]
}

a_command_is_running_at_the_shutdown() {
    start_command shut 'echo halfway; sleep 1000' \
        --on-failure '{ echo "$TIMERD_NAME: $TIMERD_FAILURE"; cat; } >shut'
}

the_shutdown_was_recorded_and_its_alert_runs() {
    expect_command shut '.last_run.result.signal == 15'
    eventually grep -x halfway /home/alice/shut
    grep -x 'shut: runner stopped, killed by SIGTERM' /home/alice/shut
}
