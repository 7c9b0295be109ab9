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

/* 1 if the list has the name, 0 if it lacks it, and otherwise minus an errno. */
static int look_up(const char *folder, const char *list, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, list);
    FILE *file = fopen(path, "re");
    if (!file)
        return -errno;
    bool found = false;
    for (char word[257]; !found && fscanf(file, " %256s%*[^\n]", word) == 1;)
        found = strcmp(word, name) == 0;
    const int answer = ferror(file) ? -EIO : found;
    fclose(file);
    return answer;
}

const char *account_cron_refusal(const char *folder, const char *name)
{
    const int allowed = look_up(folder, "cron.allow", name);
    if (allowed >= 0)
        return allowed ? NULL : "cron.allow does not list the account";
    if (allowed != -ENOENT)
        return "cron.allow cannot be read";
    const int denied = look_up(folder, "cron.deny", name);
    if (denied >= 0)
        return denied ? "cron.deny lists the account" : NULL;
    return denied == -ENOENT ? NULL : "cron.deny cannot be read";
}
