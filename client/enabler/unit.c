#include "client/enabler/unit.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct unit_name unit_for(const struct passwd *user)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    const char *name = user->pw_name;
    const size_t length = strlen(name);
    struct unit_name unit;
    /* systemd would take a name that is all digits for another user's uid. */
    if (length <= 64 && strspn(name, plain) == length && strspn(name, "0123456789") < length)
        snprintf(unit.text, sizeof unit.text, "timerd-runner@%.64s.service", name);
    else
        snprintf(unit.text, sizeof unit.text, "timerd-runner@%u.service", (unsigned)user->pw_uid);
    return unit;
}

static bool systemctl(const char *scope, const char *verb, const char *unit)
{
    const char *const argv[] = {"systemctl", scope, "--quiet", "--no-ask-password", verb, unit, 0};
    pid_t pid;
    int status;
    signal(SIGCHLD, SIG_DFL);
    return posix_spawnp(&pid, argv[0], NULL, NULL, (char *const *)argv, environ) == 0 &&
           waitpid(pid, &status, 0) == pid && status == 0;
}

bool unit_is_enabled(const char *scope, const char *unit)
{
    return systemctl(scope, "is-enabled", unit);
}

bool unit_enable(const char *scope, const char *unit)
{
    /* Enabling makes systemd reload all units, which nobody should be able to cause at will. */
    return (unit_is_enabled(scope, unit) || systemctl(scope, "enable", unit)) &&
           systemctl(scope, "start", unit);
}
