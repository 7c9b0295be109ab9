# shellcheck shell=bash
# What the checks share. A check is a function, and fails at its first command that does.

export MINUTE=60 HOUR=3600 DAY=86400

# A line for the host.
report() {
    echo "$*" >&3
}

check() {
    (
        set -eE -o pipefail
        trap 'echo "failed at line $LINENO (called from ${BASH_LINENO[*]}): $BASH_COMMAND" >&2' ERR
        "$1"
    ) >/run/check.out 2>/run/check.err
    # Testing the subshell directly would switch `set -e` off inside it.
    local status=$?
    if ((status == 0)); then
        report ok "${1//_/ }"
    else
        report FAILED "${1//_/ }"
        { tail -n 15 /run/check.err && journalctl -q -n 10 -o cat -u 'timerd*'; } | sed 's/^/| /' >&3
    fi
}

# expect_all CONDITION COMMAND...: the command's JSON output, as an array, meets jq's CONDITION.
expect_all() {
    local condition=$1 output
    shift
    output=$("$@") || return
    jq --exit-status --slurp "$condition" <<<"$output" >/dev/null && return
    echo "$* gave ${output:0:1000}, not: $condition" >&2
    return 1
}

expect_timer() {
    expect_all ".[0] | $2" timerctl get "$1" --json
}

expect_firings() {
    expect_all "$2" timerctl log "$1" --json
}

# exits STATUS COMMAND...
exits() {
    local status=0
    "${@:2}" || status=$?
    ((status == $1))
}

# Tries for two minutes or more, by a count, since the checks move the clock.
eventually() {
    local tries
    for ((tries = 0; tries < 240; tries++)); do
        if "$@" 2>/dev/null; then return; fi
        sleep 0.5
    done
    "$@"
}

timer_field() {
    timerctl get "$1" --json | jq ".$2"
}

# The instant that many seconds from now.
from_now() {
    date -u -d "@$((EPOCHSECONDS + $1))" +%FT%TZ
}

step_clock() {
    date -s "$(from_now "$1")"
}

# as USER COMMAND...
as() {
    setpriv --reuid "$1" --regid "$1" --init-groups env --chdir "/home/$1" HOME="/home/$1" \
        XDG_RUNTIME_DIR="/run/user/$(id -u "$1")" "${@:2}"
}

# add_user NAME [OPTION...]: one whom log_in can reach.
add_user() {
    useradd --create-home --shell /bin/bash "${@:2}" "$1"
    [[ -e /root/.ssh/id_ed25519 ]] || ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519
    install -D -m 644 /root/.ssh/id_ed25519.pub "/home/$1/.ssh/authorized_keys"
}

# log_in USER COMMAND...: unlike `as`, this is a real login, which ends with the command.
log_in() {
    local words=("${@:2}")
    ssh -n -o BatchMode=yes -o StrictHostKeyChecking=no -o LogLevel=error \
        -o KexAlgorithms=curve25519-sha256 "$1@127.0.0.1" "${words[*]@Q}"
}

is_logged_out() {
    [[ $(systemctl is-active "user@$(id -u "$1").service") == inactive ]]
}

daemon_pid() {
    systemctl show --value --property MainPID timerd.service
}

daemon_is_no_longer() {
    systemctl --quiet is-active timerd.service && [[ $(daemon_pid) != "$1" ]]
}
