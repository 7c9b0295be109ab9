#include "client/enabler/account.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* systemd's dynamic users come first in a reserved range, which ends with nobody. */
#define FIRST_RESERVED_UID 61184
#define LAST_DYNAMIC_UID 65519
#define LAST_RESERVED_UID 65535

static unsigned long first_login_uid(void)
{
    unsigned long first = 1000;
    FILE *file = fopen("/etc/login.defs", "re");
    for (char line[256], value[32]; file && fgets(line, sizeof line, file);)
        if (sscanf(line, " UID_MIN %31s", value) == 1)
            first = strtoul(value, NULL, 0);
    if (file)
        fclose(file);
    return first;
}

static bool is_login_shell(const char *shell)
{
    const char *listed;
    setusershell();
    while ((listed = getusershell()) && strcmp(listed, shell) != 0)
        continue;
    const bool is_listed = listed != NULL;
    endusershell();
    /* Some systems list nologin, for the sake of FTP. */
    return is_listed && !strstr(shell, "/nologin");
}

bool account_is_for_login(const struct passwd *user)
{
    const uid_t uid = user->pw_uid;
    return uid != 0 && uid >= first_login_uid() &&
           (uid < FIRST_RESERVED_UID || uid > LAST_RESERVED_UID) &&
           is_login_shell(*user->pw_shell ? user->pw_shell : "/bin/sh");
}

bool account_is_dynamic(uid_t uid)
{
    return uid >= FIRST_RESERVED_UID && uid <= LAST_DYNAMIC_UID;
}

enum listing {
    LIST_ABSENT,
    LIST_UNREADABLE,
    LIST_HAS_NAME,
    LIST_LACKS_NAME,
};

static enum listing look_up(const char *folder, const char *list, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, list);
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? LIST_ABSENT : LIST_UNREADABLE;
    bool found = false;
    for (char word[257]; !found && fscanf(file, " %256s%*[^\n]", word) == 1;)
        found = strcmp(word, name) == 0;
    const bool failed = ferror(file);
    fclose(file);
    return failed ? LIST_UNREADABLE : found ? LIST_HAS_NAME : LIST_LACKS_NAME;
}

const char *account_cron_refusal(const char *folder, const char *name)
{
    const enum listing allowed = look_up(folder, "cron.allow", name);
    if (allowed == LIST_UNREADABLE)
        return "cron.allow cannot be read";
    if (allowed != LIST_ABSENT)
        return allowed == LIST_HAS_NAME ? NULL : "cron.allow does not list the account";
    const enum listing denied = look_up(folder, "cron.deny", name);
    if (denied == LIST_UNREADABLE)
        return "cron.deny cannot be read";
    return denied == LIST_HAS_NAME ? "cron.deny lists the account" : NULL;
}
