#include "client/runner/ensure.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "client/common/json.h"
#include "client/common/output.h"
#include "client/enabler/account.h"
#include "client/enabler/unit.h"
#include "proto/command_payload.h"

#define ENABLER_PATIENCE_SECONDS 60
#define ATTACH_PATIENCE (10 * SECOND)
#define ATTACH_INTERVAL_MS 50
#define NO_RUNNER "warning: no runner is attached, so the command will not run until there is one"
#define OWN_UNIT "timerd-runner.service"
#define TURNED_OFF "timerd-enabler.socket is turned off"

static void note_runners(struct text queue, void *has_runner)
{
    if (field_is(queue, "name", RUN_QUEUE_NAME) && field_integer(queue, "workers") > 0)
        *(bool *)has_runner = true;
}

/* False too if the daemon cannot say. */
static bool lacks_runner(struct link *link)
{
    bool has_runner = false;
    return link_list(link, "queue.list", &(struct buffer){0}, "queues", note_runners,
                     &has_runner) == STATUS_DONE &&
           !has_runner;
}

static bool runner_attaches(struct link *link)
{
    const nanos deadline = moment_on(CLOCK_MONOTONIC) + ATTACH_PATIENCE;
    while (lacks_runner(link)) {
        if (moment_on(CLOCK_MONOTONIC) >= deadline)
            return false;
        poll(NULL, 0, ATTACH_INTERVAL_MS);
    }
    return true;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Not a socket of that name that was passed into a container, or made by hand. */
static bool is_systems_daemon(const struct link *link)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return sd_booted() > 0 && is_same_file(link->path, SYSTEM_SOCKET_PATH) &&
           getsockopt(timerd_fd(link->timerd), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.pid == 1;
}

/* Why the enabler did not enable the caller's runner; empty if it did. */
static struct phrase ask_enabler(void)
{
    const struct sockaddr_un address = {AF_UNIX, ENABLER_SOCKET_PATH};
    struct phrase answer = {TURNED_OFF};
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return answer;
    if (connect(fd, (const struct sockaddr *)&address, sizeof address) == 0) {
        answer = (struct phrase){""};
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, ENABLER_PATIENCE_SECONDS * 1000) <= 0 ||
            read(fd, answer.text, sizeof answer.text - 1) <= 0)
            answer = phrase_of("timerd-enabler did not answer");
        answer.text[strcspn(answer.text, "\n")] = '\0';
    }
    close(fd);
    return strcmp(answer.text, ENABLER_SUCCESS) == 0 ? (struct phrase){""} : answer;
}

/* As ask_enabler(), for any user. */
static struct phrase enable_as_root(const struct passwd *user)
{
    if (user->pw_uid != 0 && !account_is_for_login(user))
        return phrase_of("%s is not a login account", user->pw_name);
    const char *refusal = user->pw_uid != 0 ? account_cron_refusal("/etc", user->pw_name) : NULL;
    if (refusal)
        return phrase_of("%s", refusal);
    if (access(ENABLER_SOCKET_PATH, F_OK) != 0)
        return phrase_of(TURNED_OFF);
    return unit_enable("--system", unit_for(user).text)
               ? (struct phrase){""}
               : phrase_of("systemd would not start its unit");
}

static void advise_an_account(uid_t uid)
{
    complain(NO_RUNNER);
    hint("None was enabled, because uid %u has no lasting account, as with DynamicUser=.",
         (unsigned)uid);
    hint("Root can make one:  useradd --system NAME; systemctl enable --now timerd-runner@NAME");
    hint("Any process of NAME can then run commands as NAME, outside any sandbox that it is in.");
}

static bool ensure_system_runner(struct link *link, const struct passwd *user)
{
    const struct unit_name unit = unit_for(user);
    const struct phrase refusal = geteuid() == 0 ? enable_as_root(user) : ask_enabler();
    if (refusal.text[0]) {
        complain(NO_RUNNER);
        hint("None was enabled, because %s.", refusal.text);
        hint("Root can enable one:  systemctl enable --now %s", unit.text);
        hint("Any process of %s can then run commands as %s, outside any sandbox that it is in.",
             user->pw_name, user->pw_name);
    } else if (runner_attaches(link)) {
        complain("enabled %s, which runs the commands of %s from now on", unit.text, user->pw_name);
        return true;
    } else {
        complain(NO_RUNNER);
        hint("One was enabled, but has not come. See why:  systemctl status %s", unit.text);
    }
    return false;
}

static bool lingers(const struct passwd *user)
{
    return access(phrase_of("/var/lib/systemd/linger/%s", user->pw_name).text, F_OK) == 0;
}

/* If so, it points systemctl to the user's manager, which it would not find under cron or su. */
static bool is_own_daemon(const struct link *link)
{
    const struct phrase folder = phrase_of("/run/user/%u", (unsigned)geteuid());
    return sd_booted() > 0 && !link->namespace_key &&
           is_same_file(link->path, phrase_of("%s/" USER_SOCKET_NAME, folder.text).text) &&
           setenv("XDG_RUNTIME_DIR", folder.text, 1) == 0;
}

static bool ensure_own_runner(struct link *link, const struct passwd *user)
{
    if (!unit_enable("--user", OWN_UNIT) || !runner_attaches(link)) {
        complain(NO_RUNNER);
        hint(OWN_UNIT " did not start, or still serves the system's daemon.");
        hint("Try:  systemctl --user restart timerd-runner");
        return false;
    }
    complain("enabled " OWN_UNIT ", which runs your commands from now on");
    if (!lingers(user))
        hint("It and your daemon stop when you log out, unless you run:  loginctl enable-linger");
    return true;
}

static void advise(const struct link *link, const struct passwd *user)
{
    complain(NO_RUNNER);
    if (link->namespace_key && !user) {
        hint("A runner serves only the namespace of its own user.");
        return;
    }
    const char *fleet = link->choice.fleet;
    if (fleet) {
        hint("Start one on any host:  systemctl enable --now timerd-fleet-runner@%s", fleet);
        return;
    }
    hint("Start one%s:  timerctl runner --socket %s",
         link->namespace_key ? phrase_of(" as %s", user->pw_name).text : "", link->path);
    hint("A fleet's needs --shared. The timerd-runner units serve only daemons under systemd.");
}

void ensure_runner(struct link *link)
{
    if (!lacks_runner(link))
        return;
    const bool is_group = link->namespace_key && strcmp(link->namespace_key, "gid") == 0;
    const uid_t uid = link->namespace_key ? (uid_t)link->namespace_id : geteuid();
    const struct passwd *user = is_group ? NULL : getpwuid(uid);
    const bool is_systems = !is_group && is_systems_daemon(link);
    if (is_systems && (!user || account_is_dynamic(uid)))
        advise_an_account(uid);
    else if (is_systems)
        ensure_system_runner(link, user);
    else if (user && is_own_daemon(link))
        ensure_own_runner(link, user);
    else
        advise(link, user);
}

bool ensure_runner_at_boot(struct link *link, bool is_dry)
{
    if (link_connect(link) != STATUS_DONE)
        return false;
    const struct passwd *user = link->namespace_key ? NULL : getpwuid(geteuid());
    const bool is_systems = is_systems_daemon(link);
    if (!user || account_is_dynamic(user->pw_uid) || (!is_systems && !is_own_daemon(link)))
        return FAIL(false, "no runner would start at boot: that needs your own namespace, on the "
                           "system's daemon or your own, under systemd");
    if (!is_systems && !lingers(user))
        return FAIL(false, "your daemon and runner would stop when you log out; first run: "
                           "loginctl enable-linger");
    if (is_dry || (unit_is_enabled(is_systems ? "--system" : "--user",
                                   is_systems ? unit_for(user).text : OWN_UNIT) &&
                   !lacks_runner(link)))
        return true;
    return is_systems ? ensure_system_runner(link, user) : ensure_own_runner(link, user);
}
